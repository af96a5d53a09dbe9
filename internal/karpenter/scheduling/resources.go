package scheduling

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
)

// resourcesInPlay names what must have room. A type that is short of what the pod does not request is no use either.
func (t *trial) resourcesInPlay() []string {
	names := slices.Concat([]string{allocatable.CPU, allocatable.Memory, allocatable.Storage}, t.need.resources, t.daemonResources)
	slices.Sort(names)
	return slices.Compact(names)
}

// checkResources keeps the types that have room for all that the pod requests.
func (t *trial) checkResources() {
	among := t.possible
	left := among
	var binding []string
	isShort := false
	names := t.resourcesInPlay()
	for _, name := range names {
		if t.room(name).most.allHave(t.need.requests[name]) {
			continue
		}
		roomy := t.withRoom(among, name)
		if roomy.Empty() {
			isShort = true
			t.add(t.tooSmall(among, name))
		}
		if roomy.Len() < among.Len() {
			binding = append(binding, name)
		}
		left = left.Intersect(roomy)
	}
	switch {
	case isShort:
	case left.Empty():
		t.add(t.noneHasAll(among, binding))
	default:
		t.possible = left
		t.doubtRoom(names)
	}
}

// withRoom returns the types that may have room for the pod's request.
func (t *trial) withRoom(among catalog.Types, name string) catalog.Types {
	return among.Intersect(t.room(name).most.atLeast(t.need.requests[name]))
}

func (t *trial) withRoomForAll(among catalog.Types, names []string) catalog.Types {
	for _, name := range names {
		among = t.withRoom(among, name)
	}
	return among
}

func (t *trial) doubtRoom(names []string) {
	t.keepSure(t.sure.Intersect(t.possible), func() Reason {
		return doubt("the only instance types that may have room for the pod are not known to have the labels that it needs")
	})
	for _, name := range names {
		if room := t.room(name); room.least != room.most {
			t.keepSure(t.sure.Intersect(room.least.atLeast(t.need.requests[name])), func() Reason { return t.unknownRoom(name) })
		}
	}
}

func (t *trial) unknownRoom(name string) Reason {
	return Reason{Kind: Doubt, Subject: name, tell: func() wording {
		lacks := cmp.Or(t.machines.Resource(name).Lacks(), "an overlay or a DaemonSet holds a placeholder")
		need := t.writeNeed(name)
		if name == allocatable.Pods {
			need = "one more pod on a node"
		}
		return wording{cause: fmt.Sprintf("it is not known whether the pool has room for %s, since %s", need, lacks)}
	}}
}

func (t *trial) writeNeed(name string) string {
	need := t.need.requests[name]
	switch {
	case name == allocatable.Pods:
		return "a place among the node's pods"
	case need == 0:
		return "the DaemonSets' " + name
	default:
		return named(name, writeNeed(name, need))
	}
}

// roomiest returns the index of the type that leaves the most of a resource.
func (t *trial) roomiest(among catalog.Types, name string) int {
	room := t.room(name).of
	return slices.MaxFunc(slices.Collect(among.Indexes()), func(a, b int) int { return cmp.Compare(room[a].Most, room[b].Most) })
}

// fitsRealNode reports whether a node of one of the types may hold the pod's memory, although Karpenter's estimate does not.
func (t *trial) fitsRealNode(among catalog.Types) bool {
	need := t.need.requests[allocatable.Memory]
	room := t.room(allocatable.Memory).of
	estimate := t.machines.Resource(allocatable.Memory)
	for index := range among.Indexes() {
		if need <= room[index].Most+t.machines.RealMemory(index)-estimate.Allocatable(index).Most {
			return true
		}
	}
	return false
}

func (t *trial) tooSmall(among catalog.Types, name string) Reason {
	reason := Reason{Kind: Resources, Subject: name, PodField: "spec.containers", tell: func() wording { return t.tellTooSmall(among, name) }}
	// Once a node of a type has run, Karpenter goes by its real memory.
	if name == allocatable.Memory && t.need.workload.PodsOn(t.pool.Name) > 0 && t.fitsRealNode(among) {
		reason.Kind = Doubt
	}
	return reason
}

func (t *trial) tellTooSmall(among catalog.Types, name string) wording {
	best := t.roomiest(among, name)
	room := t.room(name).of[best].Most
	taken := t.takenByDaemons(name, best)
	largest := t.nameLargest(among, name, best)

	var told wording
	inPod := "Request at most " + named(name, writeRoom(name, room))
	switch {
	case name == allocatable.Pods:
		told.cause = fmt.Sprintf("%s has room for at most %s pods, and DaemonSets take %s", largest, writeRoom(name, room+taken), writeNeed(name, taken))
		inPod = "Keep a DaemonSet off these nodes"
	case room < 0 && taken > 0:
		told.cause = fmt.Sprintf("DaemonSets alone need %s, and %s leaves %s", named(name, writeNeed(name, taken)), largest, writeRoom(name, room+taken))
		inPod = "Lower what the DaemonSets request"
	case room < 0:
		told.cause = fmt.Sprintf("the NodeClass reserves more %s than %s has", name, largest)
		inPod = "Reserve less"
	case room+taken == 0 && among.Len() < t.launchable.Len():
		told.cause = fmt.Sprintf("the pod needs %s, and none of the pool's instance types that it accepts has any", t.writeNeed(name))
		inPod = "Remove the request"
	case room+taken == 0:
		told.cause = fmt.Sprintf("the pod needs %s, and none of the pool's instance types has any", t.writeNeed(name))
		inPod = "Remove the request"
	case taken > 0:
		told.cause = fmt.Sprintf("the pod needs %s, and %s leaves %s after DaemonSets take %s", t.writeNeed(name), largest, writeRoom(name, room), writeNeed(name, taken))
	default:
		told.cause = fmt.Sprintf("the pod needs %s, and %s leaves %s", t.writeNeed(name), largest, writeRoom(name, room))
	}
	if pages := t.hugePagesOn(best); name == allocatable.Memory && pages > 0 {
		told.cause += ", with " + WriteAmount(name, pages) + " set aside for huge pages"
	}
	if name == allocatable.Memory && room > 0 && t.fitsRealNode(among) {
		told.cause += " (Karpenter's estimate, which holds until a node of the type has run; the real node may have room)"
	}
	told.poolField, told.remedy = t.makeRoom(name, inPod)
	if fitsAlone := t.need.requests[name] <= room+taken; fitsAlone && taken > 0 && name != allocatable.Pods {
		greediest := t.greediestDaemon(name, best)
		told.remedy += fmt.Sprintf(" Of the DaemonSets, %s takes the most: %s.", text.Quote(greediest.Name), Describe(name, greediest.requests[name]))
	}
	return told
}

// nameLargest names the type at the index, which has the most room among the types.
func (t *trial) nameLargest(among catalog.Types, name string, index int) string {
	room := t.room(name)
	switch {
	case among.Len() == 1:
		return t.reader.catalog.Name(index)
	case among.Without(room.most.atLeast(room.of[index].Most)).Empty():
		return "each instance type"
	case among.Len() < t.launchable.Len():
		return fmt.Sprintf("the largest type that it accepts (%s)", t.reader.catalog.Name(index))
	default:
		return fmt.Sprintf("the largest type (%s)", t.reader.catalog.Name(index))
	}
}

// makeRoom words the change that gives a pool more of a resource, after the change to the pod.
func (t *trial) makeRoom(name, inPod string) (poolField, remedy string) {
	class := "the NodeClass"
	if t.class != nil {
		class = nameOf(t.class)
	}
	classRef := t.pool.NodeField(classRefField)
	if name == allocatable.Storage {
		return classRef, fmt.Sprintf("%s, or give the nodes a larger disk in %s%s.", inPod, class, t.diskSettings())
	}
	wanted := t.reader.catalog.Matching(t.hardwareWants())
	suited := t.withRoomForAll(wanted, t.resourcesInPlay())
	if suited.Empty() {
		suited = t.withRoom(wanted, name)
	}
	switch {
	case !suited.Empty():
		return t.widen(suited, inPod)
	case !t.withRoom(t.reader.catalog.All(), name).Empty():
		return "", inPod + ", or let the pod accept other instance types."
	case name == allocatable.Pods:
		return classRef, fmt.Sprintf("%s, or raise maxPods in %s.", inPod, class)
	case t.isUnheardOf(name):
		return "", inPod + ", or " + t.overlayFor(name) + "."
	default:
		return "", inPod + ": no known instance type has more."
	}
}

func (t *trial) isUnheardOf(name string) bool {
	provided := t.machines.Resource(name)
	return t.reader.catalog.All().Filter(func(index int) bool { return provided.Capacity(index).Most > 0 }).Empty()
}

// noneHasAll is for resources that each fit some type, but never the same one.
func (t *trial) noneHasAll(among catalog.Types, names []string) Reason {
	return Reason{Kind: Resources, PodField: "spec.containers", tell: func() wording {
		for i := len(names) - 1; i >= 0; i-- {
			rest := slices.Delete(slices.Clone(names), i, i+1)
			if t.withRoomForAll(among, rest).Empty() {
				names = rest
			}
		}
		var needs []string
		for _, name := range names {
			needs = append(needs, t.writeNeed(name))
		}
		short := names[len(names)-1]
		best := t.roomiest(t.withRoomForAll(among, names[:len(names)-1]), short)
		room := writeRoom(short, t.room(short).of[best].Most)
		told := wording{cause: fmt.Sprintf("no one instance type has room for %s: of those with enough %s, %s leaves the most %s, %s",
			text.And(needs), text.And(names[:len(names)-1]), t.reader.catalog.Name(best), short, room)}
		inPod := "Request at most " + named(short, room)
		if short == allocatable.Pods {
			inPod = "Keep a DaemonSet off these nodes"
		}
		told.poolField, told.remedy = t.makeRoom(short, inPod)
		return told
	}}
}

func (t *trial) diskSettings() string {
	if settings := cloud.Of(t.reader.provider).DiskSettings; settings != "" {
		return ", with " + settings
	}
	return ""
}
