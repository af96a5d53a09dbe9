package kubelet_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/kubelet"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func class(t *testing.T, family, settings string) *model.Object {
	t.Helper()
	const written = `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: main}, spec: {amiSelectorTerms: [{alias: %s@latest}], kubelet: {%s}}}`
	o, err := model.DecodeManifest(fixture.JSON(t, fmt.Sprintf(written, family, settings)))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ name, family, refused, nearMiss, field string }{
		{"a misspelt setting", "al2023", "maxPod: 5", "maxOpenFiles: 5", "maxPod"},
		{"a setting that no kubelet has", "al2023", "parallelPulls: 5", "maxParallelImagePulls: 5", "parallelPulls"},
		{"a negative count", "al2023", "maxPods: -1", "maxPods: vcpus - 1", "maxPods"},
		{"a quoted number", "al2023", "podsPerCore: '2'", "podsPerCore: '${PODS}'", "podsPerCore"},
		{"an unquoted quantity", "al2023", "kubeReserved: {cpu: 1}", "kubeReserved: {cpu: '1'}", "kubeReserved"},
		{"a resource", "al2023", "systemReserved: {disk: 1Gi}", "systemReserved: {pid: '100'}", "systemReserved[disk]"},
		{"a threshold", "al2023", "evictionHard: {pid.available: 101%}", "evictionHard: {pid.available: 100%}", "evictionHard[pid.available]"},
		{
			"a soft threshold without a period", "al2023", "evictionSoft: {pid.available: 5%}",
			"evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {pid.available: 1m}", "evictionSoft[pid.available]",
		},
		{
			"thresholds out of order", "al2023", "imageGCHighThresholdPercent: 50, imageGCLowThresholdPercent: 50",
			"imageGCHighThresholdPercent: 51, imageGCLowThresholdPercent: 50", "imageGCHighThresholdPercent",
		},
		{"a setting that the family drops", "al2", "maxOpenFiles: 5", "podsPerCore: 2", "maxOpenFiles"},
		{"settings that are not known yet", "al2", "maxOpenFiles: 5", "'${more}': '${more}'", "maxOpenFiles"},
		{
			"periods that are not known yet", "al2023", "evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {}",
			"evictionSoft: {pid.available: 5%}, evictionSoftGracePeriod: {'${more}': '${more}'}", "evictionSoft[pid.available]",
		},
		{"pods per core", "bottlerocket", "podsPerCore: 2", "podsPerCore: null", "podsPerCore"},
		{"two name servers", "windows2022", "clusterDNS: [10.0.0.1, 10.0.0.2]", "clusterDNS: [10.0.0.1]", "clusterDNS"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := kubelet.Refusals(class(t, c.family, c.refused))
			if len(got) != 1 || got[0].Field != "spec.kubelet."+c.field {
				t.Errorf("got %+v, want one at %s", got, c.field)
			}
			got = kubelet.Refusals(class(t, c.family, c.nearMiss))
			if got != nil {
				t.Errorf("the near miss gets %+v", got)
			}
		})
	}
}

func TestExpressions(t *testing.T) {
	got := kubelet.Expressions(class(t, "al2023", "maxPods: vcpus * 8, kubeReserved: {cpu: vcpus * 10, memory: 1Gi, pid: '${PIDS}'}"))
	if !slices.Equal(got, []kubelet.Expression{{Field: "spec.kubelet.maxPods", Value: "vcpus * 8"}, {Field: "spec.kubelet.kubeReserved[cpu]", Value: "vcpus * 10"}}) {
		t.Errorf("got %v", got)
	}
}

func TestUnknownVariable(t *testing.T) {
	for expression, want := range map[string]string{
		"cores * 8":                                 "cores",
		"min(110, vcpus * eni_count)":               "eni_count",
		"max (60, memory_mib / 0x10)":               "",
		"instance_type.startsWith('m5') ? 1e2 : 50": "",
		"instance_type in ['a', 'b'] ? 1 : 2":       "",
		"[1, 2].exists(n, n == vcpus) ? 10 : 20":    "",
	} {
		if got := (kubelet.Expression{Value: expression}).UnknownVariable(); got != want {
			t.Errorf("%s: got %q, want %q", expression, got, want)
		}
	}
}
