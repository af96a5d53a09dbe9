package mutate_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
)

const (
	flexKey   = "karpenter.k8s.aws/instance-capability-flex"
	flexLabel = "labels: {" + flexKey + ": 'true', team: a}"
)

// storedUnderOldCRD returns the pool as a cluster with the CRDs of 1.6 stores it.
func storedUnderOldCRD(t *testing.T, parts ...string) *model.Object {
	o := Decode(t, Pool("web", parts...))
	return apply(t, o, mutate.Plan(mutate.Input{Object: o, Installed: known(t, "aws/1.6.3").Schema}))
}

func recordPart(record string) string {
	return "own annotations: {plumbline/stripped: '" + record + "'}"
}

func TestAStrippedLabelAfterTheCRDAllowsIt(t *testing.T) {
	stripped := storedUnderOldCRD(t, flexLabel)
	record := recordPart(stripped.Annotations[model.StrippedAnnotation])
	older := known(t, "aws/1.6.3")
	for name, c := range map[string]struct {
		in      mutate.Input
		returns bool
	}{
		"stays out of a sync":               {in: mutate.Input{Object: Decode(t, Pool("web", flexLabel, record)), Stored: stripped}},
		"stays out of a replace":            {in: mutate.Input{Object: Decode(t, Pool("web", flexLabel)), Stored: stripped}},
		"stays out under a milder mode":     {in: mutate.Input{Object: Decode(t, Pool("web", flexLabel)), Stored: stripped, Mode: mutate.Lossless, Target: &older}},
		"returns with the annotation off":   {in: mutate.Input{Object: Decode(t, Pool("web", flexLabel, "own annotations: {plumbline/strip: 'off'}")), Stored: stripped}, returns: true},
		"returns where stripping is off":    {in: mutate.Input{Object: Decode(t, Pool("web", flexLabel, record)), Stored: stripped, Mode: mutate.Off}, returns: true},
		"is in a new pool":                  {in: mutate.Input{Object: Decode(t, Pool("web", flexLabel, record))}, returns: true},
		"is new where it was never removed": {in: mutate.Input{Object: Decode(t, Pool("web", flexLabel)), Stored: Decode(t, Pool("web"))}, returns: true},
		"stays once it is back":             {in: mutate.Input{Object: Decode(t, Pool("web", flexLabel, record, "weight: 2")), Stored: Decode(t, Pool("web", flexLabel, record))}, returns: true},
	} {
		t.Run(name, func(t *testing.T) {
			c.in.Installed = known(t, "aws/1.14.1").Schema
			plan := mutate.Plan(c.in)
			result := c.in.Object
			if plan.Patch != nil {
				result = apply(t, result, plan)
			}
			_, hasLabel := result.Pool.TemplateLabels[flexKey]
			_, hasRecord := result.Annotations[model.StrippedAnnotation]
			if hasLabel != c.returns || hasRecord == c.returns || (len(plan.Findings) == 0) != c.returns {
				t.Errorf("has the label: %t; has a record: %t; findings: %v", hasLabel, hasRecord, plan.Findings)
			}
		})
	}
}

func TestOnlyStrippableLabelsStayStripped(t *testing.T) {
	forged := recordPart(`{"version":1,"changes":[{"from":"labels","key":"team","operator":"In","values":["a"]}]}`)
	for name, in := range map[string]mutate.Input{
		"NotIn returns, since a node without the label fits it": {Object: Decode(t, Pool("web", flexKey+" NotIn true")), Stored: storedUnderOldCRD(t, flexKey+" NotIn true")},
		"a custom label in a forged record":                     {Object: Decode(t, Pool("web", "labels: {team: a}")), Stored: Decode(t, Pool("web", forged))},
	} {
		t.Run(name, func(t *testing.T) {
			in.Installed = known(t, "aws/1.14.1").Schema
			if changes := mutate.Plan(in).Changes; changes != nil {
				t.Errorf("got %+v", changes)
			}
		})
	}
}

func TestReadingTheRecord(t *testing.T) {
	written := []string{flexLabel, "aws:cpu Gte 4"}
	stripped := storedUnderOldCRD(t, written...)
	record := recordPart(stripped.Annotations[model.StrippedAnnotation])
	for name, c := range map[string]struct {
		stored  *model.Object
		removed int
		untrue  bool
	}{
		"as it was stripped":             {stored: stripped, removed: 1},
		"after a sync that we missed":    {stored: Decode(t, Pool("web", append(written, record)...)), untrue: true},
		"with only the bound back":       {stored: Decode(t, Pool("web", "aws:cpu Gte 4", record)), removed: 1, untrue: true},
		"with another bound on the key":  {stored: Decode(t, Pool("web", "aws:cpu Gte 0", record)), removed: 1},
		"with no record":                 {stored: Decode(t, Pool("web", written...))},
		"with a record that is not JSON": {stored: Decode(t, Pool("web", recordPart("{")))},
	} {
		t.Run(name, func(t *testing.T) {
			removed := mutate.Removed(c.stored)
			findings := mutate.CheckRecord(c.stored)
			if len(removed) != c.removed || (findings != nil) != c.untrue {
				t.Errorf("removed: %v; findings: %v", removed, findings)
			}
		})
	}
}

func TestRecordMessages(t *testing.T) {
	stripped := storedUnderOldCRD(t, flexLabel, "aws:cpu Gte 4")
	synced := Decode(t, Pool("web", flexLabel, "aws:cpu Gte 4", recordPart(stripped.Annotations[model.StrippedAnnotation])))
	plan := mutate.Plan(mutate.Input{Object: synced, Stored: stripped, Installed: known(t, "aws/1.14.1").Schema})
	var messages strings.Builder
	for _, f := range append(plan.Findings, mutate.CheckRecord(synced)...) {
		fmt.Fprintf(&messages, "%s: %s\n", f.Severity, f)
	}
	golden.Check(t, "record.txt", messages.String())
}
