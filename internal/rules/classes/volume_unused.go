package classes

import (
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/userdata"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var volumeUnused = &rule.Rule{
	Name: "volume-unused", Severity: finding.Warning, Kinds: rule.Classes,
	Summary:   "A volume is enlarged on a device that the AMI family does not use for pods.",
	Karpenter: "The volume is made and paid for. Pods and their images stay on the smaller one, and are evicted when that fills.",
	Example: example.Replacing("/dev/xvda", "/dev/xvdb",
		exampleClassOf("alias: bottlerocket@v1.50.0", "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}]")),
	Run: func(p *rule.Pass) {
		class := p.Object.Class
		family, _ := aws.FamilyOf(class)
		if family.PodDevice == "" || class.Storage.Hidden {
			return
		}
		podDisk := family.DeviceSize(class.Storage.Volumes)
		for i, volume := range class.Storage.Volumes {
			size := aws.Size(volume)
			if volume.Device != "" && size.Least > podDisk.Most && size.Least > family.DefaultDisk && isMeantForPods(p.Object, family, volume, podDisk.Most) {
				p.Report(unusedVolume(class, family, i, podDisk.Most))
			}
		}
	},
}

// isMeantForPods tells a mistaken device from a second disk that has a use of its own.
func isMeantForPods(o *model.Object, family aws.Family, volume model.BlockDevice, podDisk int64) bool {
	if volume.Device == family.SystemDevice {
		return true
	}
	// A small first disk beside a large second one is Bottlerocket's layout, left over from a change of family.
	isSizedOnPurpose := slices.ContainsFunc(o.Class.Storage.Volumes, func(other model.BlockDevice) bool {
		return other.Root || other.Device == family.PodDevice && podDisk >= family.DefaultDisk
	})
	return !isSizedOnPurpose && volume.EBS.Snapshot == "" && !userdata.MayUseDisks(o)
}

func unusedVolume(class *model.Class, family aws.Family, index int, podDisk int64) rule.Fault {
	volume := class.Storage.Volumes[index]
	f := rule.Fault{
		Severity: finding.Warning, Field: volumeField(index, "deviceName"), Subject: rule.OnField(volumesField + "[" + volume.Device + "]"),
		Cause: fmt.Sprintf("%s keeps pods and images on %s, and the volume of %s is on %s",
			familyTitle(class.ImageFamily), family.PodDevice, volume.EBS.Size, text.Quote(volume.Device)),
		Consequence: rule.Effect("pods get a disk of " + formatBytes(podDisk)),
		Remedy:      fmt.Sprintf("Give that size to %s.", family.PodDevice),
	}
	hasOwnImage := !slices.ContainsFunc(class.Images, func(term model.ImageTerm) bool {
		return term.Alias != "" || aws.PublishedFamily(term.Name+term.SSMParameter) != ""
	})
	// An image of the user's own may well start from that device.
	if hasOwnImage && family.SystemDevice == "" {
		f.Severity = finding.Note
		f.Consequence = rule.Effect("Karpenter counts a disk of " + formatBytes(podDisk))
		f.Remedy += " If your image keeps them on this device, set rootVolume: true."
	}
	return f
}

const volumesField = "spec.blockDeviceMappings"

func volumeField(index int, name string) string {
	return fmt.Sprintf("%s[%d].%s", volumesField, index, name)
}
