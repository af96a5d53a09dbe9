package classes

import (
	"cmp"
	"fmt"
	"math"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var volumePerformance = &rule.Rule{
	Name: "volume-performance", Severity: finding.Error, Kinds: rule.Classes,
	Summary:   "A volume sets IOPS or throughput that its type does not take. A figure outside its limits is a warning, since AWS changes those.",
	Karpenter: "EC2 refuses every launch with the class.",
	Example:   example.Replacing("gp2", "gp3", example.Class("blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi, volumeType: gp2, iops: 3000}}]")),
	Run: func(p *rule.Pass) {
		for i, volume := range p.Object.Class.Storage.Volumes {
			limits, isKnown := volumeLimitsOf(volume.EBS.Type)
			if isKnown {
				check := volumeCheck{pass: p, index: i, BlockDevice: volume, volumeLimits: limits}
				check.iops()
				check.throughput()
			}
		}
	},
}

// volumeLimits are zero for a setting that the type does not take.
type volumeLimits struct {
	mostIOPS, iopsPerGiB, mostThroughput float64
	// freeIOPS come with every volume of the type, whatever its size. A type that takes IOPS and has none must be given some.
	freeIOPS float64
}

const (
	leastIOPS       = 100
	leastThroughput = 125
	// iopsPerMiB is how many IOPS each MiB/s of throughput needs.
	iopsPerMiB = 4
)

func volumeLimitsOf(volumeType string) (volumeLimits, bool) {
	switch volumeType {
	case "gp3":
		return volumeLimits{mostIOPS: 80_000, iopsPerGiB: 500, mostThroughput: 2000, freeIOPS: 3000}, true
	case "io1":
		return volumeLimits{mostIOPS: 64_000, iopsPerGiB: 50}, true
	case "io2":
		return volumeLimits{mostIOPS: 256_000, iopsPerGiB: 1000}, true
	case "gp2", "st1", "sc1", "standard":
		return volumeLimits{}, true
	default:
		return volumeLimits{}, false
	}
}

type volumeCheck struct {
	model.BlockDevice
	volumeLimits
	pass  *rule.Pass
	index int
}

func (c volumeCheck) report(severity finding.Severity, setting, cause, remedy string) {
	c.pass.Report(rule.Fault{
		Severity: severity, Field: volumeField(c.index, "ebs."+setting), Subject: rule.OnField(volumesField + "[" + c.Device + "]." + setting),
		Cause: cause, Consequence: rule.NoLaunch("EC2 refuses every launch with this class"), Remedy: remedy,
	})
}

func (c volumeCheck) iops() {
	iops, _ := c.EBS.IOPS.Value()
	gib := math.Ceil(float64(aws.Size(c.BlockDevice).Most) / float64(allocatable.Gi))
	switch {
	case c.EBS.IOPS == "" && c.mostIOPS > 0 && c.freeIOPS == 0:
		c.report(finding.Warning, "iops", "a volume of type "+c.EBS.Type+" needs iops", "Set iops, or use the type gp3.")
	case iops <= 0: // Karpenter does not send a zero
	case c.mostIOPS == 0:
		c.report(finding.Error, "iops", "a volume of type "+c.EBS.Type+" takes no iops", "Remove iops, or use the type gp3.")
	case iops > c.mostIOPS:
		c.report(finding.Warning, "iops", fmt.Sprintf("a volume of type %s takes at most %.0f iops", c.EBS.Type, c.mostIOPS), "Lower iops.")
	case iops < leastIOPS && c.freeIOPS == 0:
		c.report(finding.Warning, "iops", fmt.Sprintf("a volume of type %s takes at least %d iops", c.EBS.Type, leastIOPS), "Raise iops.")
	case iops > c.freeIOPS && iops > gib*c.iopsPerGiB:
		cause := fmt.Sprintf("a volume of type %s takes at most %.0f iops for each GiB", c.EBS.Type, c.iopsPerGiB)
		c.report(finding.Warning, "iops", cause, fmt.Sprintf("Lower iops, or raise volumeSize to %.0fGi.", math.Ceil(iops/c.iopsPerGiB)))
	}
}

func (c volumeCheck) throughput() {
	throughput, _ := c.EBS.Throughput.Value()
	iops, isKnown := cmp.Or(c.EBS.IOPS, "0").Value()
	iops = max(iops, c.freeIOPS)
	switch {
	case throughput <= 0:
	case c.mostThroughput == 0:
		c.report(finding.Error, "throughput", "a volume of type "+c.EBS.Type+" takes no throughput", "Remove throughput, or use the type gp3.")
	case throughput > c.mostThroughput:
		cause := fmt.Sprintf("a volume of type %s takes a throughput of at most %.0f MiB/s", c.EBS.Type, c.mostThroughput)
		c.report(finding.Warning, "throughput", cause, "Lower throughput.")
	case throughput < leastThroughput:
		cause := fmt.Sprintf("a volume of type %s takes a throughput of at least %d MiB/s", c.EBS.Type, leastThroughput)
		c.report(finding.Warning, "throughput", cause, "Raise throughput, or leave it out.")
	case isKnown && throughput*iopsPerMiB > iops:
		cause := fmt.Sprintf("with %.0f iops, a volume takes a throughput of at most %.0f MiB/s", iops, math.Floor(iops/iopsPerMiB))
		c.report(finding.Warning, "throughput", cause, fmt.Sprintf("Lower throughput, or set iops to %.0f.", throughput*iopsPerMiB))
	}
}
