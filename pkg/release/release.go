// Package release knows what each Karpenter release accepts (its Schema) and what its controller does (its Behaviour).
package release

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Release is a known release.
type Release struct {
	ID        ID
	Schema    *Schema
	Behaviour Behaviour
	// IsAssumed is true where nothing names the release: it is the newest, or the newest that has the installed CRDs.
	IsAssumed bool
}

// UnknownError reports a release that is not in the table.
type UnknownError struct{ ID, Nearest ID }

func (e *UnknownError) Error() string {
	return fmt.Sprintf("release %s is unknown to this Plumbline; the nearest that it knows is %s", e.ID, e.Nearest)
}

// Providers lists those that have releases of their own.
func Providers() []provider.ID { return []provider.ID{provider.AWS, provider.Azure, provider.Core} }

// All lists a provider's releases, oldest first. Providers without releases of their own have the core's. The slice is shared.
func All(id provider.ID) []Release {
	releases := table()[id]
	if releases == nil {
		return table()[provider.Core]
	}
	return releases
}

// Assumed returns the release that stands in where none is named: the provider's newest.
func Assumed(id provider.ID) Release {
	all := All(id)
	newest := all[len(all)-1]
	newest.IsAssumed = true
	return newest
}

// InUse lists the first and the last release of each of a provider's minor lines from 1.1 on. What fails in all of them
// fails wherever Karpenter runs today.
func InUse(id provider.ID) []Release {
	var ends []Release
	all := All(id)
	for i, r := range all {
		if r.ID.AtLeast(1, 1) && (i == 0 || i == len(all)-1 || !all[i-1].ID.inLineOf(r.ID) || !all[i+1].ID.inLineOf(r.ID)) {
			ends = append(ends, r)
		}
	}
	return ends
}

// For returns the release that the ID means for objects of a provider. Its error is an *UnknownError.
// Nearest also answers for a patch release that the table lacks.
func (id ID) For(objects provider.ID) (Release, error) {
	releases := All(cmp.Or(id.Provider, objects))
	if id.IsZero() {
		return releases[len(releases)-1], nil
	}
	at, found := slices.BinarySearchFunc(releases, id, func(r Release, id ID) int { return r.ID.Compare(id) })
	if found {
		return releases[at], nil
	}
	nearest := releases[max(at-1, 0)]
	// The patch numbers of other providers say nothing about the core's, so the minor line decides.
	borrowsCore := id.Provider == "" && nearest.ID.Provider == provider.Core
	if borrowsCore && nearest.ID.inLineOf(id) && id.Known() == nil {
		return nearest, nil
	}
	id.Provider = nearest.ID.Provider
	return Release{}, &UnknownError{ID: id, Nearest: nearest.ID}
}

// Known returns an *UnknownError unless the ID, or for a bare version some provider's, is in the table.
func (id ID) Known() error {
	if id.IsZero() {
		return nil
	}
	var first error
	for _, candidate := range Providers() {
		named := id
		named.Provider = cmp.Or(id.Provider, candidate)
		_, err := named.For(candidate)
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	return first
}

// Spans writes the provider's releases of which something holds: "aws/1.9.0 and later", "azure/0.7.0 to 0.7.5", or "".
func Spans(id provider.ID, holds func(Release) bool) string {
	var spans []string
	releases := All(id)
	for first := 0; first < len(releases); first++ {
		if !holds(releases[first]) {
			continue
		}
		last := first
		for last+1 < len(releases) && holds(releases[last+1]) {
			last++
		}
		span := releases[first].ID.String()
		if last == len(releases)-1 {
			span += " and later"
		} else if last > first {
			span += " to " + releases[last].ID.Version()
		}
		spans = append(spans, span)
		first = last
	}
	return text.Some(spans)
}

// Identify returns the newest release whose CRDs say the same as the schema's for the karpenter.sh kinds.
func Identify(schema *Schema) (Release, bool) {
	for _, r := range slices.Backward(All(schema.Provider())) {
		if schema.Agrees(r.Schema) {
			return r, true
		}
	}
	return Release{}, false
}
