package aws

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
)

// selection is a list of selector terms, before and after. The provider replaces a node by what they select, not by how
// they are written.
type selection struct {
	before, after []classdrift.Object
	// was and is hold the ids of all that is selected, or nil where only the cloud knows.
	was, is sets.Set[string]
	// named holds the ids that the edited terms name, among whatever else they select.
	named sets.Set[string]
}

func (e edit) selection(field string) selection {
	s := selection{before: classdrift.Children(e.Before, field), after: classdrift.Children(e.After, field)}
	was, wasComplete := ids(s.before, e.Stored.IsPlaceholder)
	if wasComplete {
		s.was = was
	} else {
		s.was = e.resolved(field)
	}
	named, isComplete := ids(s.after, e.Edited.IsPlaceholder)
	s.named = named
	if isComplete {
		s.is = named
	}
	return s
}

// ids returns the ids that the terms name, and whether they select nothing else.
func ids(terms []classdrift.Object, isPlaceholder func(string) bool) (named sets.Set[string], complete bool) {
	named = sets.New[string]()
	complete = len(terms) > 0
	for _, term := range terms {
		id := classdrift.TextAt(term, "id")
		if id == "" || isPlaceholder(id) {
			complete = false
			continue
		}
		named.Insert(id)
	}
	return named, complete
}

// resolved returns the ids of what a selector found, or nil.
func (e edit) resolved(field string) sets.Set[string] {
	listed := e.listedFor(field)
	if len(listed) == 0 {
		return nil
	}
	resolved := sets.New[string]()
	for _, item := range listed {
		resolved.Insert(item.ID)
	}
	return resolved
}

func (s selection) isKnown() bool { return s.was != nil && s.is != nil }

func (s selection) isUnchanged() bool {
	return covered(s.before, s.after) && covered(s.after, s.before)
}

func (s selection) keepsNothing() bool { return s.isKnown() && s.was.Intersection(s.is).Len() == 0 }

func (s selection) keepsAll() bool {
	return s.was != nil && s.named.IsSuperset(s.was) || covered(s.before, s.after)
}

// covered reports whether the wider terms surely select all that the terms do.
func covered(terms, wider []classdrift.Object) bool {
	for _, term := range terms {
		if !slices.ContainsFunc(wider, func(other classdrift.Object) bool { return covers(other, term) }) {
			return false
		}
	}
	return true
}

// covers reports whether each condition of the wider term is one of the narrower term's too.
func covers(wider, narrower classdrift.Object) bool {
	for key, value := range classdrift.Child(wider, "tags") {
		own := classdrift.TextAt(classdrift.Child(narrower, "tags"), key)
		if own == "" || value != own && value != "*" {
			return false
		}
	}
	for key := range wider {
		if key != "tags" && classdrift.TextAt(wider, key) != classdrift.TextAt(narrower, key) {
			return false
		}
	}
	return len(wider) > 0
}

func (s selection) subnets() classdrift.Change {
	switch {
	case s.keepsAll():
		return classdrift.Change{Effect: classdrift.Keeps}
	case s.keepsNothing():
		return classdrift.Change{Effect: classdrift.Replaces}
	default:
		return classdrift.Change{Effect: classdrift.MayReplace, Nodes: "the nodes in any subnet that is no longer selected"}
	}
}

// securityGroups replace a node if they differ at all.
func (s selection) securityGroups() classdrift.Change {
	switch {
	case s.isKnown() && s.was.Equal(s.is), s.isUnchanged():
		return classdrift.Change{Effect: classdrift.Keeps}
	case s.isKnown(), s.was != nil && !s.was.IsSuperset(s.named):
		return classdrift.Change{Effect: classdrift.Replaces}
	default:
		return classdrift.Change{Effect: classdrift.MayReplace, Nodes: "every node, unless the same security groups are selected"}
	}
}

func (s selection) reservations() classdrift.Change {
	if s.keepsAll() {
		return classdrift.Change{Effect: classdrift.Keeps}
	}
	return classdrift.Change{Effect: classdrift.MayReplace, Nodes: "the nodes in any reservation that is no longer selected"}
}

// images replace a node unless its own is still the newest that is selected, so even adding one may.
func (e edit) images(s selection) classdrift.Change {
	before := e.Stored.Class.ImageFamily
	after := e.Edited.Class.ImageFamily
	wasPinned := pinnedAlias(s.before)
	isPinned := pinnedAlias(s.after)
	switch {
	case before != "" && after != "" && before != after:
		return classdrift.Change{Effect: classdrift.Replaces}
	case s.keepsNothing(), wasPinned != "" && isPinned != "" && wasPinned != isPinned:
		return classdrift.Change{Effect: classdrift.Replaces}
	case s.isKnown() && s.was.Equal(s.is), wasPinned != "" && wasPinned == isPinned:
		return classdrift.Change{Effect: classdrift.Keeps}
	default:
		return classdrift.Change{Effect: classdrift.MayReplace, Nodes: "the nodes whose AMI is no longer the newest that is selected"}
	}
}

// pinnedAlias returns the alias if it names one version, without the v that Bottlerocket's may have or lack.
func pinnedAlias(terms []classdrift.Object) string {
	for _, term := range terms {
		alias := classdrift.TextAt(term, "alias")
		if alias != "" && !strings.HasSuffix(alias, "@latest") {
			return strings.Replace(alias, "@v", "@", 1)
		}
	}
	return ""
}
