package scheduling

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// meets is Karpenter's test of two requirements on one key: they share a value, or both do without the label.
func meets(a, b requirement.Set) bool {
	return a.Overlaps(b) || a.MatchesAbsent() && b.MatchesAbsent()
}

// checkLabels holds each label that the pod needs against the pool's own entries and against its NodeClass.
func (t *trial) checkLabels() {
	for i := range t.wants {
		want := &t.wants[i]
		reason, found := t.judgeLabel(want)
		if !found {
			continue
		}
		reason.Subject = want.Key
		reason.PodField = lastEntry(want).Field
		t.add(reason)
		if reason.Kind != Doubt {
			t.refused = append(t.refused, want.Key)
		}
	}
	if len(t.refused) == 0 {
		t.checkSubnets()
	}
}

func (t *trial) judgeLabel(want *requirement.Constraint) (reason Reason, found bool) {
	has := t.labelOf(want.Key, t.nodeExists)
	hasPlaceholder := isUnresolved(want)
	isUndefined := has == nil && !t.reader.knowsLabel(want.Key) && !want.Set.MatchesAbsent()
	switch {
	case hasPlaceholder && !runtimecheck.IsLabelKey(want.Key):
		return doubt("the pod selects on %s, which is a placeholder", want.Key), true
	case want.Set.IsEmpty():
		return t.contradiction(want), true
	case want.Key == corev1.LabelHostname && t.nodeExists:
		return doubt("the pod names nodes, and it is not known whether they are this pool's"), !want.Set.Has(newNodeName)
	case want.Key == corev1.LabelHostname:
		return t.otherNode(want), !want.Set.Has(newNodeName)
	case has != nil && !meets(has.Set, want.Set):
		return t.conflict(want, has), true
	case isUndefined && t.pool.Unresolved:
		return doubt("part of the pool is a placeholder, which may define %s", want.Key), true
	case isUndefined && t.reader.mayKnowLabel(want.Key):
		return doubt("it is not known whether the provider gives its nodes the label %s", want.Key), true
	case isUndefined:
		return t.undefined(want), true
	case hasPlaceholder:
		return doubt("the pod's value for %s is a placeholder", want.Key), true
	case isUnresolved(has):
		return doubt("the pool's value for %s is a placeholder", want.Key), true
	}
	return t.judgeOffer(want)
}

// needs writes what the pod asks of a label, as it was written.
func (a *attempt) needs(want *requirement.Constraint) string {
	written := writeEntries(want)
	if alias := slices.IndexFunc(want.Entries, func(e requirement.Entry) bool { return e.Key != want.Key }); alias >= 0 {
		written += fmt.Sprintf(" (Karpenter reads the key as %s)", want.Key)
	}
	if volume := a.volumeOf[want.Key]; volume != "" {
		written += " for " + volume
	}
	return written
}

func writeEntries(c *requirement.Constraint) string {
	written := make([]string, len(c.Entries))
	for i, entry := range c.Entries {
		written[i] = entry.String()
	}
	return text.And(slices.Compact(written))
}

func (t *trial) contradiction(want *requirement.Constraint) Reason {
	return Reason{Kind: Contradiction, Everywhere: true, tell: func() wording {
		remedy := "Remove one of those entries. To accept either value, list both in one entry."
		if t.volumeOf[want.Key] != "" {
			remedy = "Let the pod run where its volumes are, or give it volumes where it runs."
		}
		return wording{cause: "the pod needs " + t.needs(want) + ", which no node can meet", remedy: remedy}
	}}
}

func (t *trial) conflict(want, has *requirement.Constraint) Reason {
	if want.Key == provider.NodePool {
		return t.otherPool(want)
	}
	return Reason{Kind: LabelConflict, tell: func() wording {
		culprit := lastEntry(has)
		if at := slices.IndexFunc(has.Entries, func(e requirement.Entry) bool { return !meets(e.Set(), want.Set) }); at >= 0 {
			culprit = has.Entries[at]
		}
		return wording{
			cause:     fmt.Sprintf("the pod needs %s, and the pool has %s", t.needs(want), writeEntries(has)),
			remedy:    t.reconcile(want, culprit),
			poolField: culprit.Field,
		}
	}}
}

// reconcile is the remedy for an entry of the pool that rules out what the pod needs.
func (t *trial) reconcile(want *requirement.Constraint, culprit requirement.Entry) string {
	pool := nameOf(t.pool)
	wanted, _ := want.Set.Values()
	switch {
	case t.volumeOf[want.Key] != "":
		return fmt.Sprintf("Allow %s %s in %s.", want.Key, want.Set, pool)
	case culprit.IsLabel:
		// Changing the label would strand the pods that select it now.
		return fmt.Sprintf("Let the pod select %s, or add a pool that has %s %s.", culprit, want.Key, want.Set)
	case culprit.Operator == requirement.In && len(wanted) > 0:
		return fmt.Sprintf("Let the pod accept %s, or add %s to that requirement of %s.", text.Or(culprit.Values), text.Or(wanted), pool)
	default:
		return fmt.Sprintf("Change what the pod selects, or widen that requirement of %s.", pool)
	}
}

// newNodeName stands for the name of a node that does not exist yet, which no pod or volume can have named.
const newNodeName = "(a new node)"

func (t *trial) otherNode(want *requirement.Constraint) Reason {
	return Reason{Kind: Contradiction, Everywhere: true, tell: func() wording {
		return wording{
			cause:  "the pod needs " + t.needs(want) + ", and a new node has a name of its own",
			remedy: "Select nodes by a label other than their name.",
		}
	}}
}

func (t *trial) otherPool(want *requirement.Constraint) Reason {
	names, _ := want.Set.Values()
	exists := func(name string) bool { return t.scheduler.in.World.Pool(name) != nil }
	if len(names) > 0 && !slices.ContainsFunc(names, exists) {
		return Reason{Kind: OtherPool, Everywhere: true, tell: func() wording {
			return wording{
				cause:     "the pod needs " + t.needs(want) + ", and there is no such pool",
				remedy:    fmt.Sprintf("Create that pool, or let the pod select %s=%s.", want.Key, t.likelyPool(names[0])),
				poolField: nameField,
			}
		}}
	}
	return Reason{Kind: OtherPool, tell: func() wording {
		return wording{
			cause:     "the pod needs " + t.needs(want) + ", which leaves this pool out",
			remedy:    fmt.Sprintf("Let the pod select %s=%s.", want.Key, t.pool.Name),
			poolField: nameField,
		}
	}}
}

// likelyPool guesses which pool a name that does not exist was meant for.
func (t *trial) likelyPool(name string) string {
	var names []string
	for _, pool := range t.scheduler.pools {
		names = append(names, pool.Name)
	}
	if near := text.Nearest(name, names, typoEdits); near != "" {
		return near
	}
	return t.pool.Name
}

// typoEdits is how many letters may differ between a name and the one that was meant.
const typoEdits = 2

func (t *trial) undefined(want *requirement.Constraint) Reason {
	return Reason{Kind: LabelUndefined, tell: func() wording {
		return wording{
			cause:     fmt.Sprintf("the pod needs %s, and the pool has no label or requirement with that key", t.needs(want)),
			remedy:    t.defineOrDrop(want),
			poolField: "spec.template.metadata.labels[" + want.Key + "]",
		}
	}}
}

// agentDomains are those of the labels that the GPU operator and Node Feature Discovery put on a running node.
var agentDomains = []string{"nvidia.com", "feature.node.kubernetes.io"}

// defineOrDrop is the remedy for a label that the pool lacks.
func (t *trial) defineOrDrop(want *requirement.Constraint) string {
	label := want.Key
	if values, _ := want.Set.Values(); len(values) > 0 {
		label = fmt.Sprintf("{%s: %s}", want.Key, text.Quote(values[0]))
	}
	define := fmt.Sprintf("add the template label %s to %s", label, nameOf(t.pool))
	meant := t.keyMeantBy(want.Key)
	switch {
	case t.volumeOf[want.Key] != "":
		return fmt.Sprintf("Use a volume that does not need %s, or %s.", want.Key, define)
	case meant != "":
		return fmt.Sprintf("If %s was meant, select on that. Otherwise %s.", meant, define)
	case slices.Contains(agentDomains, provider.Domain(want.Key)):
		return text.Capital(define) + ", since Karpenter does not count labels that an agent adds later."
	default:
		return fmt.Sprintf("Stop requiring %s in the pod, or %s.", want.Key, define)
	}
}

// keyMeantBy returns a label of the pool's nodes that is spelt nearly like the key, or that has its name in another
// domain, as karpenter.sh/capacity-type has that of eks.amazonaws.com/capacityType.
func (t *trial) keyMeantBy(key string) string {
	var keys []string
	for _, c := range t.pool.Requirements {
		keys = append(keys, c.Key)
	}
	keys = append(keys, t.reader.provider.Keys()...)
	keys = slices.DeleteFunc(keys, func(other string) bool { return other == key })
	if near := text.Nearest(key, keys, min(typoEdits, len(key)/3)); near != "" {
		return near
	}
	letters := func(key string) string { return strings.ReplaceAll(provider.Name(key), "-", "") }
	for _, other := range keys {
		if strings.EqualFold(letters(other), letters(key)) {
			return other
		}
	}
	return ""
}
