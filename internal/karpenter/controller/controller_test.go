package controller_test

import (
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

func deployed(t *testing.T, container string) model.Controller {
	return *controller.FromDeployment(JSON(t, "{metadata: {labels: {app.kubernetes.io/name: karpenter}}, spec: {template: {spec: {containers: [{"+container+"}]}}}}"))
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
			facts := model.Facts{Controller: deployed(t, c.container)}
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
		facts := model.Facts{Controller: deployed(t, "image: 'k:"+version+"', env: [{name: FEATURE_GATES, value: NodeRepair=true}]")}
		if controller.RepairsWithinBudgets(facts) != want {
			t.Errorf("%s: want %t", version, want)
		}
	}
}

func TestRunning(t *testing.T) {
	installed := new(model.CRDsOf(Release(t, "aws/1.2.1")))
	for name, c := range map[string]struct {
		facts     model.Facts
		want      string
		isCertain bool
	}{
		"configured":       {model.Facts{Release: release.ID{Major: 1, Minor: 9}, Controller: deployed(t, "image: 'k:1.8.6'"), CRDs: installed}, "aws/1.9.0", true},
		"the controller's": {model.Facts{Controller: deployed(t, "image: 'k:1.8.6'"), CRDs: installed}, "aws/1.8.6", true},
		"an unknown minor": {model.Facts{Controller: deployed(t, "image: 'k:1.99.0'"), CRDs: installed}, "aws/1.99.0", false},
		"by its CRDs":      {model.Facts{CRDs: installed}, "aws/1.", false},
	} {
		t.Run(name, func(t *testing.T) {
			got := model.NewWorld(nil, c.facts).Release(provider.AWS)
			isCertain := got.Schema != nil && !got.IsAssumed
			if !strings.HasPrefix(got.ID.String(), c.want) || isCertain != c.isCertain || !got.Has(release.KnowsReserved) {
				t.Errorf("got %s, certain: %t", got.ID, isCertain)
			}
		})
	}
}
