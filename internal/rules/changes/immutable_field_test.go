package changes_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestFixedFieldsOfAClass(t *testing.T) {
	const refused, replaced = "error immutable-field", "warning nodes-replaced"
	const fixing, free = "aws/1.6.8", "aws/1.7.4"
	with := func(fields string) []string { return list(strings.Replace(fixture.Class, "role: node", fields, 1)) }
	var messages strings.Builder
	for _, c := range []struct{ name, release, before, after, want string }{
		{"another role", fixing, "role: a", "role: b", refused},
		{"another role, from 1.7", free, "role: a", "role: b", replaced},
		{"a profile for the role", fixing, "role: a", "instanceProfile: a", refused},
		{"a role for the profile", fixing, "instanceProfile: a", "role: a", refused},
		{"a profile for the role, from 1.7", free, "role: a", "instanceProfile: a", replaced},
		{"another profile", fixing, "instanceProfile: a", "instanceProfile: b", replaced},
		{"another field", fixing, "role: a", "role: a, detailedMonitoring: true", replaced},
		{"a role that is filled in later", fixing, "role: a", "role: '${ROLE}'", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			change, running := changeOfFiles(t, with(c.before), with(c.after)), fixture.Release(t, c.release)
			change.Written[0] = validate.Input{Object: change.Written[0].Object, Release: running, Schema: running.Schema, SchemaName: c.release}
			findings := ruletest.Engine(t, validate.Options{}).Compare(change, validate.Circumstances{Occasion: validate.InChange}).Findings
			if got := ruletest.Verdicts(findings); got != c.want {
				t.Errorf("got %q, want %q:\n%v", got, c.want, findings)
			}
			for _, f := range findings {
				fmt.Fprintln(&messages, f)
			}
		})
	}
	golden.Check(t, "fixed-fields.txt", messages.String())
}
