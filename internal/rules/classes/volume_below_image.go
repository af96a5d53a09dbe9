package classes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var volumeBelowImage = &rule.Rule{
	Name: "volume-below-image", Severity: finding.Warning, Kinds: rule.Classes,
	Summary:   "The first volume is smaller than the snapshot of AWS's AL2023 image. It is a warning, since that size is AWS's to change.",
	Karpenter: "EC2 refuses every launch with InvalidBlockDeviceMapping.",
	Example:   example.Replacing("10Gi", "20Gi", example.Class("blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 10Gi}}]")),
	Run: func(p *rule.Pass) {
		const snapshot = 20 * allocatable.Gi
		class := p.Object.Class
		if !isEC2Class(p.Object) || class.ImageFamily != "al2023" || !aws.HasPublishedImages(class) {
			return
		}
		family, _ := aws.FamilyOf(class)
		for i, volume := range class.Storage.Volumes {
			// Karpenter rounds a size up to whole GiB.
			if volume.Device == family.PodDevice && volume.EBS.Snapshot == "" && aws.Size(volume).Most <= snapshot-allocatable.Gi {
				p.Report(rule.Fault{
					Field: volumeField(i, "ebs.volumeSize"), Cause: fmt.Sprintf("%s is less than the 20Gi of the AL2023 image", volume.EBS.Size),
					Consequence: rule.NoLaunch("EC2 refuses every launch with this class"), Remedy: "Write 20Gi or more.",
					Follows: []rule.Subject{anyInstanceType},
				})
			}
		}
	},
}
