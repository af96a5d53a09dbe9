package mutate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/wording"
	"github.com/plumbline-k8s/plumbline/internal/rules/schema"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// stripping is what it takes to remove an entry, and what that does.
type stripping struct {
	// needs is the least mode that does it.
	needs Mode
	// effect is a clause. With a standIn there is none.
	effect  string
	standIn standIn
}

func (s stripping) hasStandIn() bool { return s.standIn.Key != "" }

// planKey deals with an entry whose key is refused, and reports whether it is removed.
func (p *planner) planKey(entry requirement.Entry, by refuser) bool {
	how := p.strippingOf(entry)
	stays := p.mustStay(entry, by)
	if p.keepWidened(entry, how) {
		return true
	}
	if p.Mode.includes(how.needs) && stays == "" {
		p.strip(entry, how, p.name(by)+" does not allow that key", p.wayToKeep(entry.Key, by))
		return true
	}
	if p.keepStripped(entry) {
		return true
	}
	remedy := wording.KeyRemedy(p.Object, p.provider(), entry.Key)
	if by == byTarget {
		remedy = wording.KeyRemedyBeforeMove(p.Object, p.provider(), entry.Key)
	}
	switch {
	case how.needs == never:
	case stays != "":
		remedy = stays + " " + remedy + how.alternative()
	case how.hasStandIn():
		remedy += how.alternative()
	default:
		remedy += fmt.Sprintf(" To have it stripped, set the annotation %s: %s; %s.", model.StripAnnotation, how.needs, how.effect)
	}
	p.keep(entry, schema.KeyNotAllowed, "the key "+entry.Key, by, remedy)
	return false
}

// alternative is a sentence that starts with a space, or "".
func (s stripping) alternative() string {
	if !s.hasStandIn() {
		return ""
	}
	return fmt.Sprintf(" A requirement on %s can select the same instance types.", s.standIn.Key)
}

// strip removes an entry. The first entry on its key gets the stand-in for them all.
func (p *planner) strip(entry requirement.Entry, how stripping, cause, remedy string) {
	if !how.hasStandIn() {
		p.change(Change{Entry: entry}, fmt.Sprintf("%s %s removed, since %s; %s.", entry, p.tense(), cause, how.effect), remedy)
		return
	}
	change := Change{Entry: entry, StandIn: &how.standIn.Entry}
	change.sharesStandIn = slices.ContainsFunc(p.result.Changes, func(c Change) bool { return c.Entry.Key == entry.Key && c.StandIn != nil })
	message := fmt.Sprintf("%s %s replaced by %s, since %s. That selects the same instance types, but leaves out any that are newer than Plumbline's catalog.",
		entry, p.tense(), how.standIn.Entry, cause)
	p.change(change, message, remedy)
}

func (p *planner) wayToKeep(key string, by refuser) string {
	releases := cmp.Or(wording.AllowedIn(p.provider(), p.Object.Kind, key), "a release that allows it")
	if by == byTarget {
		return "To keep it, unset the target release, or choose one of " + releases + "."
	}
	return "To keep it, use the CRDs of " + releases + "."
}

func (p *planner) provider() provider.ID {
	if !p.Object.Provider.IsKnown() && p.Installed != nil {
		return p.Installed.Provider()
	}
	if !p.Object.Provider.IsKnown() && p.Target != nil {
		return p.Target.ID.Provider
	}
	return p.Object.Provider
}

func (p *planner) strippingOf(entry requirement.Entry) stripping {
	o := p.Object
	label, wellKnown := provider.ForKey(entry.Key).Label(entry.Key)
	domain, _, _ := strings.Cut(entry.Key, "/")
	kubernetes := strings.HasSuffix(domain, "kubernetes.io") || strings.HasSuffix(domain, "k8s.io")
	switch {
	case o.Provider.Traits().Managed || entry.Key == provider.NodePool || entry.Key == "kubernetes.io/hostname" || !wellKnown && !kubernetes:
		return stripping{needs: never}
	case o.Overlay != nil:
		return stripping{needs: All, effect: "the overlay then applies to more nodes"}
	case label.Source == provider.ClassName && repeats(entry, o.Node.ClassRef):
		return stripping{needs: Lossless, effect: "it only repeats nodeClassRef"}
	case label.Source == provider.ClassName:
		return stripping{needs: never}
	case label.Source == provider.Hardware && p.ByKarpenter && p.listsInstanceTypes():
		return stripping{needs: Lossless, effect: "Karpenter has already chosen the instance types"}
	case label.Source == provider.Hardware && !label.Optional && !label.Numeric && entry.Operator == requirement.Exists && entry.MinValues == 0:
		return stripping{needs: Standard, effect: "every instance type has that label"}
	case label.Source == provider.Hardware && !kubernetes:
		return p.hardwareStripping(entry.Key)
	case wellKnown:
		return stripping{needs: All, effect: "nodes may then launch on capacity that the entry excluded"}
	}
	return stripping{needs: All, effect: "nodes then lack the label"}
}

func (p *planner) hardwareStripping(key string) stripping {
	standIn := p.standInFor(p.Object.Provider.Canonical(key))
	if standIn.lack == "" {
		return stripping{needs: Standard, standIn: standIn}
	}
	const effect = "nothing can stand in for it, as %s, so the %s is then wider, and may launch instance types that the entry excluded"
	return stripping{needs: All, effect: fmt.Sprintf(effect, standIn.lack, kinds.Noun(p.Object))}
}

func repeats(entry requirement.Entry, ref model.ClassRef) bool {
	return entry.Key == ref.LabelKey() && entry.Operator == requirement.In && slices.Equal(entry.Values, []string{ref.Name})
}

func (p *planner) listsInstanceTypes() bool {
	types, _ := p.Object.Requirements.Set(provider.InstanceType).Values()
	return p.Object.Kind == model.NodeClaim && len(types) > 0
}

// mustStay says why the entry is left alone whatever the mode allows, or returns "".
func (p *planner) mustStay(entry requirement.Entry, by refuser) string {
	switch {
	case entry.IsLabel && p.isStored(entry):
		return "It stays, since removing a template label replaces the pool's nodes."
	case entry.IsLabel && p.KeepsLabels && p.Mode != All:
		return "It stays, since removing a template label replaces every node of a pool that has it; the mode all removes it."
	case by == byTarget && p.Object.Pool != nil && p.isStored(entry):
		return "It stays, since the stored pool has it and the installed CRD allows it."
	case p.Pool == nil || p.Pool.Requirements.Get(p.Pool.Provider.Canonical(entry.Key)) == nil:
		return ""
	}
	label, _ := provider.ForKey(entry.Key).Label(entry.Key)
	if label.Source == provider.Hardware && p.listsInstanceTypes() {
		return ""
	}
	return fmt.Sprintf("It stays, since %s requires it and the node would be born drifted: remove it there first.", p.Pool.At("").Object())
}

// isStored reports whether the stored object has the entry's key in the same place.
func (p *planner) isStored(entry requirement.Entry) bool {
	return p.Stored != nil && slices.ContainsFunc(p.Stored.Entries, func(e requirement.Entry) bool { return isOnSameKey(e, entry) })
}

func isOnSameKey(a, b requirement.Entry) bool { return a.Key == b.Key && a.IsLabel == b.IsLabel }

func isSameEntry(a, b requirement.Entry) bool {
	return isOnSameKey(a, b) && a.Operator == b.Operator && slices.Equal(a.Values, b.Values)
}
