package moves

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// This file holds what the AWS provider's upgrade guide and code say of objects in a move, beyond their schema.

// kubeletAnnotation holds the settings that 1.0 keeps for a pool that was written as v1beta1. The controller looks for it on
// every pool, whoever's it is, each time that it starts.
const (
	kubeletAnnotation = "compatibility.karpenter.sh/v1beta1-kubelet-conversion"
	moveKubelet       = "Copy its settings to spec.kubelet of the pool's class, and then remove the annotation."
)

func hasKubeletAnnotation(o *model.Object) bool {
	_, isAnnotated := o.Annotations[kubeletAnnotation]
	return o.Pool != nil && isAnnotated
}

func checkFatalAnnotation(p *rule.Pass, m *objectMove) {
	if hasKubeletAnnotation(p.Object) && m.To.Has(release.ExitsOnKubeletAnnotation) {
		p.Report(rule.Fault{Field: annotationField(kubeletAnnotation), Cause: m.To.Name + " exits at start while any pool has the annotation " + kubeletAnnotation, Remedy: moveKubelet})
	}
}

func checkIgnoredAnnotation(p *rule.Pass, m *objectMove) {
	wasRead := m.From == nil || m.From.Has(release.ReadsKubeletAnnotation)
	if hasKubeletAnnotation(p.Object) && wasRead && !m.To.Has(release.ReadsKubeletAnnotation) && !m.To.Has(release.ExitsOnKubeletAnnotation) {
		p.Report(rule.Fault{
			Field: annotationField(kubeletAnnotation), Cause: m.To.Name + " ignores the annotation " + kubeletAnnotation,
			Consequence: rule.Effect("new nodes lose the kubelet settings in it"), Remedy: moveKubelet,
		})
	}
}

func checkAcceleratorNames(p *rule.Pass, m *objectMove) {
	for _, entry := range p.Object.Entries {
		namesOldOnly := slices.Contains(entry.Values, "inferentia") && !slices.Contains(entry.Values, "inferentia2") && !slices.Contains(entry.Values, "trainium")
		if namesOldOnly && entry.Key == m.owner.Traits().Hardware.AcceleratorName && m.gains(release.NamesAccelerators) {
			p.Report(rule.Fault{
				Field: entry.Field, Cause: "inferentia means every Neuron device today, and under " + m.To.Name + " only the first generation",
				Remedy: "To select the same instance types, list inferentia2 and trainium too.",
			})
		}
	}
}

// checkUbuntuFamily is about a class that leaves the choice of an Ubuntu image to Karpenter. As v1, it has an annotation.
func checkUbuntuFamily(p *rule.Pass, m *objectMove) {
	const annotation = "compatibility.karpenter.k8s.aws/v1beta1-ubuntu"
	class := p.Object
	f := rule.Fault{
		Cause: m.To.Name + " no longer finds Ubuntu images by itself", Consequence: rule.Effect("the class is not Ready and its pools launch nothing"),
		Remedy: "Select the images in amiSelectorTerms before the upgrade.",
	}
	switch {
	case class.Class == nil || m.owner != provider.AWS || m.To.Has(release.FindsUbuntuImages) || m.HasVersions() && !m.From.Has(release.FindsUbuntuImages):
		return
	case class.Class.ImageFamily == "ubuntu" && len(class.Class.Images) == 0:
		f.Field = "spec.amiFamily"
	case slices.Contains(strings.Split(class.Annotations[annotation], ","), "incompatible"):
		f.Field = annotationField(annotation)
	default:
		return
	}
	p.Report(f)
}

// checkBottlerocketRAID is about instanceStorePolicy, which takes effect on Bottlerocket through settings that old images
// refuse. It reports only the faults of one severity, since each has its rule.
func checkBottlerocketRAID(p *rule.Pass, m *objectMove, severity finding.Severity) {
	class := p.Object.Class
	if class == nil || class.ImageFamily != "bottlerocket" || !class.Storage.RAID0 {
		return
	}
	f := rule.Fault{
		Severity: finding.Warning, Field: "spec.instanceStorePolicy", Remedy: "Select Bottlerocket 1.22.0 or later before the upgrade.",
		Cause: m.To.Name + " sets up RAID0 on Bottlerocket, which needs Bottlerocket 1.22.0",
	}
	pinned := ""
	if len(class.Images) > 0 {
		_, pinned, _ = strings.Cut(class.Images[0].Alias, "@")
	}
	image, err := version.ParseGeneric(pinned)
	switch {
	case m.loses(release.SetsUpBottlerocketRAID):
		f.Cause, f.Consequence = m.To.Name+" does not set up RAID0 on Bottlerocket", rule.Effect("new nodes do not use their instance store for pods")
		f.Remedy = "Remove instanceStorePolicy before downgrading, or set up the disks in userData."
	case !m.gains(release.SetsUpBottlerocketRAID) || pinned == "latest":
		return
	case err != nil:
		f.Consequence = rule.Effect("nodes fail to join if this class selects an older image")
	case image.LessThan(version.MajorMinor(1, 22)):
		f.Severity, f.Consequence = finding.Error, rule.Effect("its nodes fail to join")
		f.Cause += ", and this class is pinned to " + image.String()
	default:
		return
	}
	if f.Severity == severity {
		p.Report(f)
	}
}

// checkIgnoredReservations warns even where the gate is set, since the chart writes its own default into the Deployment.
func checkIgnoredReservations(p *rule.Pass, m *objectMove) {
	onByDefault, hasGate := m.To.Behaviour.FeatureGates[controller.ReservedCapacity]
	wasOnByDefault := m.From != nil && m.From.Behaviour.FeatureGates[controller.ReservedCapacity]
	isOn, isSet := p.Before.Facts().SetGates[controller.ReservedCapacity]
	if class := p.Object.Class; class != nil && class.SelectsReservations && hasGate && !onByDefault && wasOnByDefault && (!isSet || isOn) {
		p.Report(rule.Fault{
			Field: "spec.capacityReservationSelectorTerms", Cause: m.To.Name + " has the feature gate ReservedCapacity off by default, and then ignores these reservations",
			Remedy: "Set settings.featureGates.reservedCapacity=true in Karpenter's chart.",
		})
	}
}

// checkMoveToV1 says what the migration from v1beta1 asks of an object.
func checkMoveToV1(p *rule.Pass, m *objectMove) {
	if m.owner != provider.AWS || !m.loses(release.ReadsRetiredAnnotations) || !strings.HasSuffix(p.Object.APIVersion, "/v1beta1") {
		return
	}
	spec := classdrift.SpecOf(p.Object)
	switch {
	case p.Object.Pool != nil && classdrift.Child(classdrift.Child(spec, "template"), "spec")["kubelet"] != nil:
		p.Report(rule.Fault{
			Field: p.Object.NodeField("kubelet"), Cause: "v1 has the kubelet's settings in the class, and " + m.To.Name + " keeps these only in an annotation",
			Consequence: rule.Effect("they are lost when the pool is rewritten, and block the move to 1.1"),
			Remedy:      "After the upgrade, move them to spec.kubelet of the class. Pools with different settings need a class each.",
		})
	case p.Object.Class != nil && classdrift.Child(spec, "metadataOptions")["httpPutResponseHopLimit"] == nil:
		p.Report(rule.Fault{
			Field: "spec.metadataOptions", Cause: "the default of httpPutResponseHopLimit goes from 2 to 1 in v1",
			Consequence: rule.Effect("once this class is applied as v1, pods can lose the node's role"),
			Remedy:      "If pods use that role, set httpPutResponseHopLimit: 2. Otherwise set it to 1.",
		})
	}
}
