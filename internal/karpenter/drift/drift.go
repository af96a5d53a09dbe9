// Package drift predicts which nodes Karpenter replaces after an edit to their pool.
package drift

import (
	"bytes"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const hashAnnotation = "karpenter.sh/nodepool-hash"

// Edit is what an update changes of all that Karpenter compares with its nodes.
type Edit struct {
	// Hashed lists the changed fields of the hashed part of the template.
	Hashed []string
	// Narrowed holds the requirements that allow less than before.
	Narrowed requirement.List

	hash   func() string
	before requirement.List
}

// Compare returns nil if no node can drift.
func Compare(stored, edited *model.Object) *Edit {
	e := new(Edit)
	if !hasSameTemplate(stored, edited) {
		before, after := readTemplate(stored.JSON), readTemplate(edited.JSON)
		// Conversion fills in the group and the kind.
		if (stored.IsBeta() || edited.IsBeta()) && stored.Node.ClassRef.Name == edited.Node.ClassRef.Name {
			before.Spec.NodeClassRef = after.Spec.NodeClassRef
		}
		e.Hashed = changedFields(before, after)
		e.hash = sync.OnceValue(after.hash)
	}
	if !reflect.DeepEqual(stored.Entries, edited.Entries) {
		e.before = Required(stored)
		e.Narrowed = slices.DeleteFunc(slices.Clone(Required(edited)), func(c requirement.Constraint) bool { return !narrows(e.before.Get(c.Key), c) })
	}
	if len(e.Hashed) == 0 && len(e.Narrowed) == 0 {
		return nil
	}
	return e
}

// hasSameTemplate spares an edit outside the template a second decoding of both pools.
func hasSameTemplate(stored, edited *model.Object) bool {
	// A taint's time is hashed, and the model does not keep it.
	hasTaintTime := func(pool *model.Object) bool { return bytes.Contains(pool.JSON, []byte(`"timeAdded"`)) }
	return stored.APIVersion == edited.APIVersion && !hasTaintTime(stored) && !hasTaintTime(edited) && reflect.DeepEqual(stored.Node, edited.Node) &&
		reflect.DeepEqual(stored.Pool.TemplateLabels, edited.Pool.TemplateLabels) &&
		reflect.DeepEqual(stored.Pool.TemplateAnnotations, edited.Pool.TemplateAnnotations)
}

// narrows reports whether a node that fitted the earlier constraint, which may be nil, might not fit the later one.
func narrows(earlier *requirement.Constraint, later requirement.Constraint) bool {
	if earlier == nil || !earlier.Set.Within(later.Set) {
		return true
	}
	return earlier.Set.MatchesAbsent() && !later.Set.MatchesAbsent()
}

// Required returns what a node must fit so as not to drift. It leaves out template labels, which Karpenter compares
// through the hash. The list may be shared.
func Required(pool *model.Object) requirement.List {
	isLabel := func(e requirement.Entry) bool { return e.IsLabel }
	if !slices.ContainsFunc(pool.Entries, isLabel) {
		return pool.Requirements
	}
	return requirement.Merge(slices.DeleteFunc(slices.Clone(pool.Entries), isLabel), pool.Provider.Canonical)
}

// Cause returns the field for which the claim's node will be replaced, or "".
func (e *Edit) Cause(claim *model.Object) string {
	// A claim without a hash was written by hand, and one with the new hash is what a revert returns to.
	hash, hashed := claim.Annotations[hashAnnotation]
	if len(e.Hashed) > 0 && hashed && hash != e.hash() {
		return e.Hashed[0]
	}
	for i := range e.Narrowed {
		c := &e.Narrowed[i]
		was := e.before.Get(c.Key)
		if !fits(c, claim) && (was == nil || fits(was, claim)) {
			return c.Entries[len(c.Entries)-1].Field
		}
	}
	return ""
}

func fits(c *requirement.Constraint, claim *model.Object) bool {
	value, labelled := claim.Labels[c.Key]
	// A claim gets most of its labels at launch, and cannot drift before.
	_, launched := claim.Labels[corev1.LabelInstanceTypeStable]
	return labelled && c.Set.Has(value) || !labelled && (c.Set.MatchesAbsent() || !launched)
}

// ReplacesUnlabelled reports whether a pool's nodes drift when it gains an entry whose label they lack.
func ReplacesUnlabelled(entry requirement.Entry) bool {
	return entry.IsLabel || !entry.Set().MatchesAbsent()
}
