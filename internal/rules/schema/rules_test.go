package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func class(alias string, fields ...string) string {
	const written = "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: main}, spec: {role: node, " +
		"amiSelectorTerms: [{alias: %q}], subnetSelectorTerms: [{id: subnet-1}], securityGroupSelectorTerms: [{id: sg-1}], %s}}"
	return fmt.Sprintf(written, alias, strings.Join(fields, ", "))
}

const (
	al2023       = "al2023@v20260101"
	bottlerocket = "bottlerocket@v1.50.0"
)

// inFile is what check gives the engine for an object in a file.
func inFile(t *testing.T, name, object string) validate.Input {
	t.Helper()
	o, err := model.DecodeManifest(fixture.JSON(t, object))
	if err != nil {
		t.Fatal(err)
	}
	r := fixture.Release(t, name)
	return validate.Input{Object: o, Release: r, Schema: r.Schema, SchemaName: name, Violations: model.CRDsOf(r).Violations(o)}
}

func TestViolations(t *testing.T) {
	var messages strings.Builder
	for _, c := range []struct{ name, release, object, want string }{
		{"a valid class", "aws/1.14.1", class(al2023), ""},
		{"a class's type", "aws/1.14.1", class(al2023, "tags: {site: true}"), "error schema-violation"},
		{"a class's pattern", "aws/1.14.1", class(al2023, "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 20GB}}]"), "error schema-violation"},
		{"a class's CEL rule", "aws/1.14.1", class(al2023, "instanceProfile: node"), "error schema-violation"},
		{"one of two that may be left empty", "aws/1.14.1", class(al2023, "instanceProfile: '${PROFILE}'"), ""},
		{"an alias of a later release", "aws/1.8.6", class("windows2025@latest"), "error schema-violation"},
		{"an alias without a version", "aws/1.14.1", class("al2023"), "error schema-violation"},
		{"an alias that is filled in later", "aws/1.14.1", class("${ALIAS}", "amiFamily: AL2"), ""},
		{"keys that are filled in later", "aws/1.14.1", class(al2023, "kubelet: {evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {'${KEY}': 1m}}"), ""},
		{"a class's unknown field", "aws/1.14.1", class(al2023, "detailedMonitorng: true"), "warning unknown-field"},
		{"a class of v1beta1", "aws/1.14.1", strings.Replace(class(al2023), "/v1,", "/v1beta1,", 1), "error api-not-served"},
		{"a type that a later release takes", "aws/1.14.1", class(al2023, "kubelet: {maxPods: vcpus * 8}"), "error schema-violation"},
		{"a pool's type", "aws/1.14.1", fixture.Pool("web", "weight: '5'"), "error schema-violation"},
		{"a pool's unknown field", "aws/1.15.3", fixture.Pool("web", "expiresAfter: 1h"), "error unknown-field"},
		{"a key that no release has", "aws/1.15.3", fixture.Pool("web", "aws:quantum In a"), "error key-not-allowed"},
		{"a choice of a later release", "aws/1.13.0", fixture.Pool("web", "disruption: {consolidateAfter: 1m, consolidationPolicy: Balanced}"), "error schema-violation"},
		{"a kind of a later release", "aws/1.6.3", fixture.Overlay("deal", "price: '1'"), "error api-not-served"},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := ruletest.Engine(t, validate.Options{}).Check(inFile(t, c.release, c.object)).Findings
			if got := ruletest.Verdicts(findings); got != c.want {
				t.Errorf("got %q, want %q:\n%v", got, c.want, findings)
			}
			for _, f := range findings {
				fmt.Fprintf(&messages, "%s: %s\n", f.Severity, f)
			}
		})
	}
	golden.Check(t, "violations.txt", messages.String())
}

func TestRealCRDsNeedNoOtherRelease(t *testing.T) {
	in := inFile(t, "aws/1.15.3", fixture.Pool("web", "expiresAfter: 1h"))
	in.Schema = release.NewSchema(in.Schema.Kinds()...)
	findings := ruletest.Engine(t, validate.Options{}).Check(in).Findings
	if len(findings) != 1 || strings.Contains(findings[0].Remedy, "--crds") {
		t.Errorf("got %v", findings)
	}
}

func TestKubeletInvalid(t *testing.T) {
	gate := func(on bool) model.Facts {
		return model.Facts{Controller: model.Controller{FeatureGates: map[string]bool{"NodeClassCEL": on}}}
	}
	expression := class(al2023, "kubelet: {maxPods: vcpus * 8}")
	ruletest.Run(t, "kubelet.txt",
		ruletest.Create("no grace period", "error kubelet-invalid", class(al2023, "kubelet: {evictionSoft: {pid.available: 5%}}")),
		ruletest.Create("left to an older CRD", "", class(al2023, "kubelet: {evictionSoft: {pid.available: 5%}}")).Under("aws/1.14.1"),
		ruletest.Create("a setting that is passed on", "", class(al2023, "kubelet: {serializeImagePulls: false}")),
		ruletest.Create("a family that cannot pass it on", "error kubelet-invalid", class(bottlerocket, "kubelet: {serializeImagePulls: false}")),
		ruletest.Create("once ignored", "warning kubelet-invalid", class(bottlerocket, "kubelet: {podsPerCore: 2}")),
		ruletest.Create("an expression", "note kubelet-invalid", expression),
		ruletest.Create("an expression with the gate on", "", expression).Beside(gate(true)),
		ruletest.Create("an expression with the gate off", "warning kubelet-invalid", expression).Beside(gate(false)),
		ruletest.Create("an expression by accident", "warning kubelet-invalid", class(al2023, "kubelet: {kubeReserved: {memory: 1GB}}")),
		ruletest.Create("an unknown variable", "warning kubelet-invalid", class(al2023, "kubelet: {maxPods: cores * 8}")),
		ruletest.Create("an unknown setting", "warning kubelet-invalid", class(al2023, "kubelet: {serialiseImagePulls: false}")),
		ruletest.Create("taints", "error kubelet-invalid", class(al2023, "kubelet: {registerWithTaints: []}")),
	)
}
