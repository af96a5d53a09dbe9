package aws

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/kubelet"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/crash"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Crashes lists what the provider dereferences or parses in a class without a check.
func Crashes(class *model.Object, running release.Release) []crash.Cause {
	var causes []crash.Cause
	family, isKnown := FamilyOf(class.Class)
	volumes := class.Class.Storage.Volumes
	fatal := family.firstDereferenced(volumes, isKnown)
	for i, volume := range volumes {
		at := field.Path{"spec", "blockDeviceMappings"}.Index(i)
		cause := crash.Cause{Field: fmt.Sprintf("spec.blockDeviceMappings[%d]", i)}
		if i == fatal {
			cause.Reach = crash.Listing
		}
		switch {
		case volume.Device == "" && i == fatal && !volume.LacksEBS:
			cause.Problem, cause.Remedy = "this mapping has no deviceName", "Add deviceName: "+family.PodDevice+"."
		case volume.LacksEBS && !class.MayHave(at.Child("ebs")):
			cause.Problem, cause.Remedy = "this mapping has no ebs", "Add ebs with a volumeSize, or remove the mapping."
		case volume.Device == "":
			cause.Problem, cause.Remedy, cause.IsLikely = "this mapping names no device", "Add a deviceName.", true
		default:
			continue
		}
		causes = append(causes, cause)
	}
	if running.Has(release.ChecksKubelet) {
		return causes
	}
	return append(causes, kubelet.Crashes(class, running.Has(release.ReservesSoftEviction) && isKnown && !family.ignoresSoftEviction)...)
}

// firstDereferenced returns the index of the mapping on which the search for the pods' disk fails, or -1. RAID0 does not
// help, since the types without disks of their own are listed too.
func (f Family) firstDereferenced(volumes []model.BlockDevice, isKnown bool) int {
	root := slices.IndexFunc(volumes, func(v model.BlockDevice) bool { return v.Root })
	switch {
	case root >= 0 && volumes[root].LacksEBS:
		return root
	case root >= 0 && volumes[root].EBS.Size != "" || !isKnown || len(volumes) == 0:
		return -1
	case f.PodDevice == "" && volumes[len(volumes)-1].LacksEBS:
		return len(volumes) - 1
	case f.PodDevice == "":
		return -1
	}
	for i, volume := range volumes {
		switch {
		case volume.Device == "" && volume.LacksDevice || volume.Device == f.PodDevice && volume.LacksEBS:
			return i
		case volume.Device == f.PodDevice || text.HasPlaceholder(volume.Device):
			return -1
		}
	}
	return -1
}
