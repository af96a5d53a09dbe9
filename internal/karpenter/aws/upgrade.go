package aws

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// UpgradeSteps lists what the provider's upgrade guide asks for outside of Karpenter's objects. A step that turns on the
// classes names them.
func UpgradeSteps(from, to release.ID, world *model.World) []string {
	custom := classesThat(world, func(class *model.Class) bool { return class.ImageFamily == "custom" })
	selecting := classesThat(world, func(class *model.Class) bool { return class.SelectsReservations })
	unselecting := classesThat(world, func(class *model.Class) bool { return !class.SelectsReservations })
	var steps []string
	for _, step := range []struct {
		minor   int
		applies bool
		text    string
	}{
		{0, true, "Replace the annotations karpenter.sh/do-not-evict and do-not-consolidate with karpenter.sh/do-not-disrupt."},
		{0, true, "Check each pool's expireAfter: an expired node is now drained at once, without waiting for its replacement."},
		{0, custom != "", "With amiFamily Custom, userData must add the taint karpenter.sh/unregistered:NoExecute: check " + custom + "."},
		{6, unselecting != "" && !world.Facts().SetGates["ReservedCapacity"], "If the account has open capacity reservations, select them in " + unselecting + ", or they go unused."},
		{7, true, "Grant the controller iam:ListInstanceProfiles."},
		{10, selecting != "", "If the reservations of " + selecting + " are interruptible, add their EventBridge rule."},
		{11, true, "Grant the controller ec2:DescribePlacementGroups."},
		{12, true, "Grant the controller ec2:DescribeInstanceStatus."},
	} {
		if step.applies && !from.AtLeast(1, step.minor) && to.AtLeast(1, step.minor) {
			steps = append(steps, step.text)
		}
	}
	return steps
}

// classesThat names the EC2NodeClasses of which something holds, or returns "". Files with no class leave it open.
func classesThat(world *model.World, holds func(*model.Class) bool) string {
	classes := slices.DeleteFunc(world.Objects(), func(o *model.Object) bool { return o.Class == nil || o.Provider != provider.AWS })
	if len(classes) == 0 && !world.IsLive() {
		return "your classes"
	}
	var names []string
	for _, o := range classes {
		if holds(o.Class) {
			names = append(names, text.Quote(o.Name))
		}
	}
	if len(names) == 0 {
		return ""
	}
	return text.Plural(len(names), "the class ", "the classes ") + text.And(names)
}
