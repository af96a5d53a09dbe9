// Package cloud is the one list of the providers whose controllers are modelled. Each has a folder beside this one.
package cloud

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/azure"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/crash"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Cloud is what one provider's controller does. Where a function is missing, the answer is unknown.
type Cloud struct {
	sizer func(allocatable.Input) allocatable.Sizer
	drift func(*classdrift.Edit) []classdrift.Change
	// foresee carries over those parts of a class's status that an edit leaves true.
	foresee func(*classdrift.Edit)
	// Crashes lists what the controller cannot take in a class.
	Crashes func(*model.Object, release.Release) []crash.Cause
	// UpgradeSteps lists what a move needs outside of Karpenter's objects.
	UpgradeSteps func(from, to release.ID, world *model.World) []string
	// DiskSettings names the fields of a class that give a node more disk.
	DiskSettings string
}

// Of returns a provider's Cloud.
func Of(id provider.ID) Cloud {
	switch id {
	case provider.AWS:
		return Cloud{
			sizer: aws.Sizer, drift: aws.Drift, foresee: aws.ForeseeStatus, UpgradeSteps: aws.UpgradeSteps, Crashes: aws.Crashes,
			DiskSettings: "blockDeviceMappings or instanceStorePolicy: RAID0",
		}
	case provider.Azure:
		return Cloud{sizer: azure.Sizer, drift: azure.Drift, Crashes: azure.Crashes, DiskSettings: "osDiskSizeGB"}
	case provider.AutoMode:
		return Cloud{sizer: aws.AutoModeSizer, foresee: aws.ForeseeStatus, DiskSettings: "ephemeralStorage.size"}
	default:
		return Cloud{}
	}
}

// Sizer returns the provider's arithmetic for a node's resources.
func (c Cloud) Sizer(in allocatable.Input) allocatable.Sizer {
	if c.sizer == nil {
		return allocatable.StatedSizes{Catalog: in.Catalog}
	}
	return c.sizer(in)
}

// KnowsDrift reports whether it is known which edits of a class replace nodes.
func (c Cloud) KnowsDrift() bool { return c.drift != nil }

// ClassChanges lists the fields that differ between two versions of a class, gravest first. A zero release is the newest.
// It returns nothing for a provider whose drift is not known.
func ClassChanges(stored, edited *model.Object, id release.ID) []classdrift.Change {
	c := Of(edited.Provider)
	if stored.Class == nil || edited.Class == nil || stored.Provider != edited.Provider || !c.KnowsDrift() {
		return nil
	}
	if id.IsZero() {
		id = release.Assumed(edited.Provider).ID
	}
	return classdrift.NewEdit(stored, edited, id).Judged(c.drift)
}

// ForeseeStatus gives an edited class the status that it will have once the provider has seen it, as far as that follows
// from the stored one's. The rest is left unknown. A manifest has no status, and a write still has the old one.
func ForeseeStatus(stored, edited *model.Object) {
	if stored.Class == nil || edited.Class == nil {
		return
	}
	c := Of(edited.Provider)
	edit := classdrift.NewEdit(stored, edited, release.ID{})
	if c.foresee != nil {
		c.foresee(edit)
	}
	// Any edit might repair the class.
	isUnchanged := len(edit.DifferingKeys(edit.Before, edit.After)) == 0 || c.KnowsDrift() && len(ClassChanges(stored, edited, release.ID{})) == 0
	edited.Class.NotReady = ""
	if isUnchanged {
		edited.Class.NotReady = stored.Class.NotReady
	}
}
