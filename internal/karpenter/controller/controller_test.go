package controller_test

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

func deployed(t *testing.T, container string) *controller.Controller {
	return controller.FromDeployment(JSON(t, "{metadata: {labels: {app.kubernetes.io/name: karpenter}}, spec: {template: {spec: {containers: [{"+container+"}]}}}}"))
}

func TestSettings(t *testing.T) {
	for name, c := range map[string]struct {
		container, gate, want string
	}{
		"defaults":                     {"image: 'k:1.6.0@sha256:0'", "ReservedCapacity", "on Strict"},
		"an earlier default":           {"image: 'k:1.5.0'", "ReservedCapacity", "off Strict"},
		"an unknown release":           {"image: 'k:1.99.0'", "ReservedCapacity", "unknown Strict"},
		"variables":                    {"env: [{name: FEATURE_GATES, value: 'A=false, NodeOverlay = true'}, {name: MIN_VALUES_POLICY, value: BestEffort}]", "NodeOverlay", "on BestEffort"},
		"a release without the policy": {"image: 'k:1.5.8', env: [{name: MIN_VALUES_POLICY, value: BestEffort}]", "ReservedCapacity", "off Strict"},
		"flags go before variables":    {"args: [--feature-gates, NodeOverlay=false, --min-values-policy=BestEffort], env: [{name: FEATURE_GATES, value: NodeOverlay=true}]", "NodeOverlay", "off BestEffort"},
		"a ConfigMap may set both":     {"image: 'k:1.14.1', envFrom: [{}]", "NodeOverlay", "unknown Hidden"},
		"values that are not at hand":  {"image: 'k:1.14.1', env: [{name: FEATURE_GATES, value: '${GATES}'}, {name: MIN_VALUES_POLICY, valueFrom: {}}]", "NodeOverlay", "unknown Hidden"},
		"a gate of the provider":       {"image: 'k:1.15.3', env: [{name: AWS_FEATURE_GATES, value: NodeClassCEL=true}]", "NodeClassCEL", "on Strict"},
		"its default":                  {"image: 'k:1.15.3'", "NodeClassCEL", "off Strict"},
	} {
		t.Run(name, func(t *testing.T) {
			facts := deployed(t, c.container).Describe(model.Facts{})
			state := "unknown"
			if controller.IsOn(facts, c.gate) {
				state = "on"
			} else if controller.IsOff(facts, c.gate) {
				state = "off"
			}
			if got := state + " " + string(facts.MinValuesPolicy); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestRepairUsesBudgetsFromOneRelease(t *testing.T) {
	for version, want := range map[string]bool{"1.14.1": false, "1.15.3": true} {
		facts := deployed(t, "image: 'k:"+version+"', env: [{name: FEATURE_GATES, value: NodeRepair=true}]").Describe(model.Facts{})
		if facts.RepairsWithinBudgets != want {
			t.Errorf("%s: want %t", version, want)
		}
	}
}

func TestRunning(t *testing.T) {
	installed := Release(t, "aws/1.2.1").Schema
	for name, c := range map[string]struct {
		setup     controller.Setup
		want      string
		isCertain bool
	}{
		"configured":       {controller.Setup{Configured: release.ID{Major: 1, Minor: 9}, Controller: deployed(t, "image: 'k:1.8.6'"), Installed: installed}, "aws/1.9.0", true},
		"the controller's": {controller.Setup{Controller: deployed(t, "image: 'k:1.8.6'"), Installed: installed}, "aws/1.8.6", true},
		"an unknown minor": {controller.Setup{Controller: deployed(t, "image: 'k:1.99.0'"), Installed: installed}, "aws/1.99.0", false},
		"by its CRDs":      {controller.Setup{Installed: installed}, "aws/1.", false},
	} {
		t.Run(name, func(t *testing.T) {
			got := c.setup.Running()
			if !strings.HasPrefix(got.ID.String(), c.want) || (got.Schema != nil) != c.isCertain || !got.Has(release.KnowsReserved) {
				t.Errorf("got %s, with a schema: %t", got.ID, got.Schema != nil)
			}
		})
	}
}
