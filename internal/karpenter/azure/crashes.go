package azure

import (
	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/crash"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Crashes lists what the provider parses in a class although the CRD takes any text there.
func Crashes(class *model.Object, _ release.Release) []crash.Cause {
	if kinds.SpecOf(class) == nil && (class.Source == nil || !class.Source.IsPartial) && !class.MayHave(field.Path{"spec"}) {
		return []crash.Cause{{Field: "spec", Problem: "without a spec the class gets no default for osDiskSizeGB", Remedy: "Add spec: {}.", IsLikely: true}}
	}
	period, isSet := classdrift.Child(classdrift.SpecOf(class), "kubelet")["cpuCFSQuotaPeriod"].(string)
	if !isSet {
		return nil
	}
	return crash.OfDuration(class, "spec.kubelet.cpuCFSQuotaPeriod", period)
}
