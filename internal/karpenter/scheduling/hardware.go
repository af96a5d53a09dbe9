package scheduling

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// checkHardware narrows the pool's instance types by labels, ports and resources, and then by the further checks.
func (t *trial) checkHardware(further ...func(*trial)) {
	if t.machines == nil {
		t.doubtHardwareLabels()
		t.checkHostPorts()
		t.doubtSizes()
		return
	}
	if !t.selectTypes() {
		return
	}
	t.checkHostPorts()
	before := len(t.reasons)
	t.checkResources()
	for _, check := range further {
		// What is wrong with types that have no room for the pod is of no interest.
		if verdict, _ := verdictOf(t.reasons[before:]); verdict != No {
			check(t)
		}
	}
	t.spareUnknownTypes(t.reasons[before:])
	if verdict, _ := verdictOf(t.reasons[before:]); verdict != No && t.sure.Empty() {
		t.checkSizeLabels()
	}
}

// doubtHardwareLabels stands in for selectTypes where there is no catalog. A pool is trusted to have what it names.
func (t *trial) doubtHardwareLabels() {
	for i := range t.wants {
		want := &t.wants[i]
		if t.reader.isHardware(want.Key) && !t.isPromised(want) {
			t.add(t.unstated(want))
		}
	}
}

func (t *trial) isPromised(want *requirement.Constraint) bool {
	has := t.defined.Get(want.Key)
	if has == nil {
		return false
	}
	_, listed := has.Set.Values()
	return listed || has.Set.Within(want.Set)
}

func (t *trial) unstated(want *requirement.Constraint) Reason {
	return Reason{Kind: Doubt, Subject: want.Key, tell: func() wording {
		return wording{cause: "the pod needs " + t.needs(want) + ", and it is not known which instance types have that"}
	}}
}

func (t *trial) doubtSizes() {
	requested := slices.DeleteFunc(slices.Clone(t.need.resources), func(name string) bool { return name == allocatable.Pods })
	if len(requested) > 0 {
		t.add(doubt("the pod requests %s, and there is no instance catalog for the provider (see --catalog)", text.And(requested)))
	}
}

// selectTypes keeps the pool's types that have the labels which the pod needs. It reports false if the catalog has no
// type of the pool at all.
func (t *trial) selectTypes() bool {
	t.possible = t.launchable
	t.sure = t.launchable
	if t.launchable.Empty() {
		if t.namesUnknownTypes {
			t.add(doubt("the pool names only instance types that the catalog does not have"))
		}
		return false
	}
	wanted := t.types
	if len(t.refused) > 0 {
		wanted = t.reader.catalog.Matching(t.hardwareWants())
	}
	if left := t.launchable.Intersect(wanted); !left.Empty() {
		t.possible = left
		t.doubtUnstatedLabels()
		return true
	}
	if unknown := t.unknownHardware(); unknown != "" {
		t.add(doubt("no known instance type suits the pod, but %s may be newer than the catalog, if it is not misspelt", unknown))
		return false
	}
	t.add(t.noInstanceType())
	return true
}

// hardwareWants returns what the pod asks of the instance type, but for the keys that have a reason already.
func (t *trial) hardwareWants() requirement.List {
	return slices.DeleteFunc(slices.Clone(t.wants), func(c requirement.Constraint) bool {
		return !t.reader.selectsTypes(c.Key) || slices.Contains(t.refused, c.Key)
	})
}

func (t *trial) doubtUnstatedLabels() {
	t.sure = t.possible
	for i := range t.wants {
		want := &t.wants[i]
		if t.reader.isHardware(want.Key) && !t.isPromised(want) {
			t.keepSure(t.sure.Deciding(want.Key, want.Set), func() Reason { return t.unstated(want) })
		}
	}
	for _, has := range t.pool.Requirements {
		if t.reader.selectsTypes(has.Key) && t.reader.catalog.IsRounded(has.Key) {
			t.keepSure(t.sure.Deciding(has.Key, has.Set), func() Reason {
				return doubt("the pool has %s, and the catalog gives that label only to the GiB", writeEntries(&has))
			})
		}
	}
}

// keepSure narrows the types that are known to pass, and records the doubt if none is left.
func (t *trial) keepSure(left catalog.Types, why func() Reason) {
	if left.Empty() && !t.sure.Empty() {
		t.add(why())
	}
	t.sure = left
}

// unknownHardware writes what the pod and the pool both allow, one of them names, and the catalog lacks. It is "" if there is none.
func (t *trial) unknownHardware() string {
	if !t.namesUnknownTypes && !reach.NamesUnknown(t.reader.catalog, t.reader.provider, t.wants) {
		return ""
	}
	both := requirement.Merge(slices.Concat(t.pool.Entries, entriesOf(t.wants)), t.reader.provider.Canonical)
	for i, c := range both {
		if reach.NamesUnknown(t.reader.catalog, t.reader.provider, both[i:i+1]) {
			return c.Key + " " + c.Set.String()
		}
	}
	return ""
}

func entriesOf(constraints requirement.List) []requirement.Entry {
	var entries []requirement.Entry
	for _, c := range constraints {
		entries = append(entries, c.Entries...)
	}
	return entries
}

// spareUnknownTypes turns obstacles into doubts where a type that the catalog lacks may be free of them.
func (t *trial) spareUnknownTypes(reasons []Reason) {
	if len(reasons) == 0 {
		return
	}
	unknown := t.unknownHardware()
	if unknown == "" {
		return
	}
	for i, reason := range reasons {
		if reason.Kind != Doubt {
			reasons[i] = Reason{Kind: Doubt, tell: func() wording {
				return wording{cause: reason.String() + "; but the catalog lacks some of " + unknown}
			}}
		}
	}
}

func (t *trial) noInstanceType() Reason {
	culprits := t.reader.emptying(t.launchable, t.hardwareWants())
	final := &culprits[len(culprits)-1]
	return Reason{Kind: NoInstanceType, Subject: final.Key, PodField: lastEntry(final).Field, tell: func() wording {
		var needs []string
		for i := range culprits {
			needs = append(needs, t.needs(&culprits[i]))
		}
		told := wording{
			cause:     fmt.Sprintf("the pod needs %s, which none of the pool's %s has", text.And(needs), text.Count(t.launchable.Len(), "instance type")),
			remedy:    "Change what the pod selects: no known instance type has it.",
			poolField: t.pool.NodeField(requirementsField),
		}
		others := t.launchable.Intersect(t.reader.catalog.Matching(culprits[:len(culprits)-1]))
		switch values := t.describeValues(others, final.Key); {
		case values == "":
		case len(culprits) > 1:
			told.cause += fmt.Sprintf(" (those with %s have %s %s)", text.And(needs[:len(needs)-1]), provider.Name(final.Key), values)
		default:
			told.cause += " (they have " + values + ")"
		}
		if suited := t.reader.catalog.Matching(culprits); !suited.Empty() {
			told.poolField, told.remedy = t.widen(suited, "Change what the pod selects")
		}
		return told
	}}
}

// emptying returns wants that leave none of the types, and of which none can be dropped.
func (d *podReader) emptying(types catalog.Types, wants requirement.List) requirement.List {
	for i := len(wants) - 1; i >= 0 && len(wants) > 1; i-- {
		rest := slices.Delete(slices.Clone(wants), i, i+1)
		if types.Intersect(d.typesFor(rest)).Empty() {
			wants = rest
		}
	}
	return wants
}

func (t *trial) describeValues(types catalog.Types, key string) string {
	values := types.Values(key)
	label, _ := t.reader.provider.Label(key)
	least, greatest, _ := types.Range(key)
	if label.Numeric && len(values) > 1 {
		return fmt.Sprintf("%d to %d", least, greatest)
	}
	return text.And(values)
}

// widen finds the pool's entry that keeps out types which would suit the pod, and words the remedy after the change to the pod.
func (t *trial) widen(suited catalog.Types, inPod string) (poolField, remedy string) {
	allowed := suited.Intersect(t.machines.Launchable())
	if allowed.Empty() {
		return t.pool.NodeField(classRefField), inPod + ", or add a pool with another NodeClass: " + t.machines.whyExcluded(suited) + "."
	}
	for i, has := range slices.Backward(t.pool.Requirements) {
		rest := slices.Delete(slices.Clone(t.pool.Requirements), i, i+1)
		gained := allowed.Intersect(t.reader.typesFor(rest))
		if !t.reader.selectsTypes(has.Key) || gained.Empty() {
			continue
		}
		return lastEntry(&has).Field, fmt.Sprintf("%s, or widen %s in %s to allow a type such as %s.", inPod, provider.Name(has.Key), nameOf(t.pool), t.example(gained))
	}
	return t.pool.NodeField(requirementsField), fmt.Sprintf("%s, or let %s allow a type such as %s.", inPod, nameOf(t.pool), t.example(allowed))
}

// example names a small one of the types that is like those which the pool has: in architecture, category and family.
func (t *trial) example(types catalog.Types) string {
	family := t.reader.provider.Traits().Hardware.Family
	for _, key := range []string{provider.Arch, strings.TrimSuffix(family, "family") + "category", family} {
		alike := types.Intersect(t.reader.catalog.Select(key, requirement.OneOf(t.launchable.Values(key)...)))
		if !alike.Empty() {
			types = alike
		}
	}
	return t.machines.bySize(types)[0]
}

func (m *machines) whyExcluded(types catalog.Types) string {
	var causes []string
	for _, exclusion := range m.Exclusions() {
		if !exclusion.Types.Intersect(types).Empty() {
			causes = append(causes, exclusion.Why)
		}
	}
	return text.And(causes)
}
