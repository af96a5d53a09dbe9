package azure

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/crash"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Crashes lists what the provider parses in a class although the CRD takes any text there.
func Crashes(class *model.Object, _ release.Release) []crash.Cause {
	period, isSet := classdrift.Child(classdrift.SpecOf(class), "kubelet")["cpuCFSQuotaPeriod"].(string)
	if !isSet {
		return nil
	}
	return crash.OfDuration(class, "spec.kubelet.cpuCFSQuotaPeriod", period)
}
