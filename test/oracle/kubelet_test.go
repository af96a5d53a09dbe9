package oracle

import (
	"strings"
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"pgregory.net/rapid"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/kubelet"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

var kubeletSettings = vocabulary{
	"maxPods":                     {"110", "-1", "vcpus * 8", "1.5", "true"},
	"maxPod":                      {"110"},
	"podsPerCore":                 {"2", "0", "-1", "'2'"},
	"cpuCFSQuota":                 {"true", "'true'"},
	"clusterDNS":                  {"[10.0.0.1]", "10.0.0.1"},
	"imageGCHighThresholdPercent": {"50", "100", "101"},
	"imageGCLowThresholdPercent":  {"-1", "49", "50"},
	"kubeReserved":                {"{cpu: 100m}", "{cpu: vcpus * 2}", "{cpu: '-1'}", "{disk: 1Gi}", "{cpu: 1}"},
	"evictionHard":                {"{memory.available: 5.123%}", "{memory.available: 1Gi}", "{memory.available: 1GB}", "{memory: 5%}", "{pid.available: '-1'}"},
	"evictionMinimumReclaim":      {"{memory.available: 1Gi}", "{memory: 1Gi}"},
	"evictionSoft":                {"{memory.available: 5%}", "{pid.available: 5%}", "{}"},
	"evictionSoftGracePeriod":     {"{memory.available: 1m}", "{memory.available: '60'}", "{memory.available: -1s}"},
	"serializeImagePulls":         {"false"},
	"registerWithTaints":          {"[]"},
}

func TestKubeletValidation(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		var settings []string
		for _, name := range rapid.SliceOfNDistinct(rapid.Custom(kubeletSettings.key), 1, 3, rapid.ID).Draw(r, "settings") {
			settings = append(settings, name+": "+pick(r, kubeletSettings[name]...))
		}
		written := "{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: main}, spec: {amiFamily: AL2023, kubelet: {" + strings.Join(settings, ", ") + "}}}"
		config := typed[awsv1.EC2NodeClass](t, written).Spec.Kubelet
		theirs := awsv1.ValidateKubeletConfig(config)
		class := fixture.Decode(t, written)
		ours := kubelet.Refusals(class)
		if (len(ours) > 0) != (len(theirs) > 0) {
			r.Fatalf("%v: we predict %v, and Karpenter says %v", settings, ours, theirs)
		}
		if len(theirs) == 0 && (len(kubelet.Expressions(class)) > 0) != config.HasExpressions() {
			r.Fatalf("%v: we see expressions at %v", settings, kubelet.Expressions(class))
		}
	})
}
