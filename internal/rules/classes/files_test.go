package classes_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// checkFiles checks every object of a set of files.
func checkFiles(t *testing.T, manifests []string) []finding.Finding {
	t.Helper()
	var objects []*model.Object
	for _, manifest := range manifests {
		o, err := model.DecodeManifest(JSON(t, manifest))
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, o)
	}
	change := validate.Change{After: model.NewWorld(objects, model.Facts{}), OnlyWritten: true}
	for _, o := range objects {
		change.Written = append(change.Written, validate.Input{Object: o})
	}
	return ruletest.Engine(t, validate.Options{}).Judge(t.Context(), change, validate.Circumstances{Occasion: validate.InFiles}).Findings
}

func TestInFiles(t *testing.T) {
	autoMode := func(fields string) string {
		return "{apiVersion: eks.amazonaws.com/v1, kind: NodeClass, metadata: {name: main}, spec: {" + fields + "}}"
	}
	files := func(manifests ...string) []string { return manifests }
	var messages strings.Builder
	for _, c := range []struct {
		name, want string
		manifests  []string
	}{
		{"30 days", "error auto-mode-lifetime", files(Web(AutoModeRef, "expireAfter: 720h"))},
		{"21 days with the default grace", "", files(Web(AutoModeRef, "expireAfter: 480h"))},
		{"a longer grace", "error auto-mode-lifetime", files(Web(AutoModeRef, "expireAfter: 480h", "terminationGracePeriod: 48h"))},
		{"a grace that the default expiry leaves no room for", "warning auto-mode-lifetime", files(Web(AutoModeRef, "terminationGracePeriod: 169h"))},
		{"a grace that it does", "", files(Web(AutoModeRef, "terminationGracePeriod: 168h"))},
		{"Windows on Auto Mode, without the class", "warning nodeclass-mismatch", files(Web(AutoModeRef, "@os In windows"))},
		{"Windows on Azure, without the class", "warning nodeclass-mismatch", files(Web(AzureRef, "@os In windows"))},
		{"either system on Azure", "", files(Web(AzureRef, "@os In linux,windows"))},
		{"a reserved tag", "warning auto-mode-field", files(autoMode("tags: {kubernetes.io/cluster/demo: owned}"))},
		{"a tag of one's own", "", files(autoMode("tags: {karpenter.sh/discovery: demo}"))},
		{"never", "warning auto-mode-lifetime", files(Web(AutoModeRef, "expireAfter: Never"))},
		{"a placeholder for the grace", "", files(Web(AutoModeRef, "expireAfter: 500h", "terminationGracePeriod: '${GRACE}'"))},
		{"an export from a cluster", "", files(strings.Replace(Web(AutoModeRef, "expireAfter: 720h"), "metadata: {", "metadata: {uid: a, ", 1))},
		{"documented fields", "", files(autoMode("snatPolicy: Random, ephemeralStorage: {size: 80Gi, iops: '${IOPS}'}, advancedNetworking: {any: 1}"))},
		{"a misspelt field", "warning auto-mode-field", files(autoMode("subnetSelectorTerms: [{tag: {a: b}}]"))},
		{"an EC2NodeClass's field", "warning auto-mode-field", files(autoMode("userData: hunter2"))},
		{"an undocumented value", "warning auto-mode-field", files(autoMode("ephemeralStorage: {iops: 100}"))},
		{"the built-in class", "", files(autoMode(""), Web("nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: default}"))},
		{"another missing class", "warning nodeclass-missing", files(autoMode(""), Web("nodeClassRef: {group: eks.amazonaws.com, kind: NodeClass, name: other}"))},
		{"a fault of two is said once", "warning nodeclass-mismatch", files(spec(al2023), Web("@os In windows"))},
		{"a useless class is said once", "error no-room-for-pods", files(spec(al2023, "kubelet: {maxPods: 0}"), Web(), Pool("b"))},
		{"a placeholder in userData", "", files(spec(bottlerocket, "userData: '${SETTINGS}'"))},
		{"a placeholder for the version", "", files(spec("amiFamily: AL2023", "amiSelectorTerms: [{name: 'amazon-eks-node-al2023-*-${VERSION}-*'}]"))},
	} {
		findings := checkFiles(t, c.manifests)
		for _, f := range findings {
			fmt.Fprintf(&messages, "%s: %s\n", f.Severity, f)
		}
		t.Run(c.name, func(t *testing.T) {
			if got := ruletest.Verdicts(findings); got != c.want {
				t.Errorf("got %q, want %q:\n%v", got, c.want, findings)
			}
		})
	}
	golden.Check(t, "files.txt", messages.String())
}
