package classes

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const noRoomName = "no-room-for-pods"

var noRoomForPods = &rule.Rule{
	Name: noRoomName, Severity: finding.Error, Kinds: poolsClaimsAndClasses,
	Summary: "A class's reservations, eviction thresholds and volumes leave instance types no room for any pod. " +
		"It is an error where that holds whatever the type.",
	Karpenter: "It passes over such a type for every pod. The class and the pool stay Ready.",
	Example:   example.Replacing("ephemeral-storage: 20Gi", "ephemeral-storage: 2Gi", example.Class("kubelet: {systemReserved: {ephemeral-storage: 20Gi}}")),
	Run: func(p *rule.Pass) {
		if p.Catalog == nil || p.Object.Class != nil && reportUselessClass(p) {
			return
		}
		for _, u := range usesOf(p, noRoomName) {
			if u.typesAreKnown() {
				checkRoom(u)
			}
		}
	},
}

// shortType is an instance type that has no room.
type shortType struct {
	allocatable.Shortage
	name string
}

// leastShort returns the type that comes nearest to having room, or false if one has room or there is none.
func leastShort(p *rule.Pass, room allocatable.Room, types catalog.Types) (shortType, bool) {
	var nearest shortType
	for index := range types.Indexes() {
		shortage, isShort := room.Shortage(index)
		if !isShort {
			return shortType{}, false
		}
		isNearer := shortage.Resource == nearest.Resource && shortage.Capacity > nearest.Capacity
		if nearest.name == "" || isNearer {
			nearest = shortType{shortage, p.Catalog.Name(index)}
		}
	}
	return nearest, nearest.name != ""
}

// reportUselessClass reports a class under review that leaves no known type any room.
func reportUselessClass(p *rule.Pass) bool {
	class := p.Object.Class
	nearest, noRoom := leastShort(p, roomUnder(p, class), p.Catalog.All())
	if !noRoom {
		return false
	}
	f := rule.Fault{
		Severity: finding.Warning, Field: nearest.field(class), Subject: anyInstanceType,
		Cause:       nearest.cause(class, p.Name(p.Object)),
		Consequence: rule.NoLaunch("no pod fits, and no node is launched with it"), Remedy: nearest.remedy(),
	}
	if nearest.holdsForEveryType(class) {
		f.Severity = finding.Error
	}
	p.Report(f)
	return true
}

func checkRoom(u use) {
	class := u.class.Class
	room := roomUnder(u.Pass, class)
	types := u.types()
	nearest, noRoom := leastShort(u.Pass, room, types)
	if !noRoom {
		checkListedRoom(u, room, types)
		return
	}
	if !u.reviewsClass() && u.AlsoChecked(u.class) {
		if _, classIsTold := leastShort(u.Pass, room, u.Catalog.All()); classIsTold {
			return
		}
	}
	f := rule.Fault{
		Severity: finding.Warning, Field: u.user.NodeField("nodeClassRef.name"), Subject: anyInstanceType,
		Cause:       nearest.cause(class, u.Name(u.class)),
		Consequence: u.neverWorks(), Remedy: nearest.remedy(),
	}
	if !nearest.holdsForEveryType(class) {
		if types.Len() > 1 {
			f.Cause += ", and no other allowed type has room either"
		}
		f.Remedy += " Or allow larger instance types."
	}
	u.report(f, nearest.field(class))
}

// checkListedRoom reports the types that a pool names and cannot use, beside others that it can.
func checkListedRoom(u use, room allocatable.Room, types catalog.Types) {
	listed, field := listedTypes(u.Pass, u.user, types)
	short := listed.Filter(func(index int) bool {
		_, isShort := room.Shortage(index)
		return isShort
	})
	nearest, found := leastShort(u.Pass, room, short)
	if !found {
		return
	}
	u.report(rule.Fault{
		Severity: finding.Warning, Field: field, Subject: listedInstanceTypes,
		Cause:       nearest.cause(u.class.Class, u.Name(u.class)),
		Consequence: rule.Effect(fmt.Sprintf("%s never uses %s", u.Name(u.user), text.Some(short.Names()))),
		Remedy:      nearest.remedy() + " Or list only larger types.",
	}, nearest.field(u.class.Class))
}

func (s shortType) holdsForEveryType(class *model.Class) bool {
	return s.Resource == allocatable.Storage && !class.Storage.RAID0 || s.Resource == allocatable.Pods && class.Kubelet.MaxPods == "0"
}

func (s shortType) cause(class *model.Class, className string) string {
	if s.Resource == allocatable.Pods {
		return className + " allows no pods on a node"
	}
	format := formatBytes
	if s.Resource == allocatable.CPU {
		format = formatCPU
	}
	owner := s.name
	if s.holdsForEveryType(class) {
		owner = "the disk"
	}
	return fmt.Sprintf("%s holds back %s of %s where %s has %s", className, format(s.HeldBack), s.Resource, owner, format(s.Capacity))
}

func (s shortType) remedy() string {
	switch s.Resource {
	case allocatable.Pods:
		return "Raise maxPods, or leave it out."
	case allocatable.Storage:
		return "Enlarge the volume, or lower kubeReserved, systemReserved or the threshold nodefs.available."
	case allocatable.Memory:
		return "Lower kubeReserved (by default 255Mi and 11Mi a pod), systemReserved or the threshold memory.available."
	default:
		return "Lower kubeReserved or systemReserved. A cpu without the suffix m is whole cores."
	}
}

// field points at the setting that is likeliest to be wrong.
func (s shortType) field(class *model.Class) string {
	family, _ := aws.FamilyOf(class)
	at, hasVolume := family.PodVolume(class.Storage.Volumes)
	if s.Resource == allocatable.Storage && hasVolume && s.Capacity < family.DefaultDisk {
		return volumeField(at, "ebs.volumeSize")
	}
	return "spec.kubelet"
}
