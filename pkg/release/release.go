// Package release knows what each Karpenter release accepts (its Schema) and what its controller does (its Behaviour).
package release

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// ID names a release. A bare version has no Provider, and the zero ID stands for the newest known release.
type ID struct {
	Provider            provider.ID
	Major, Minor, Patch int
}

// Release is a known release.
type Release struct {
	ID        ID
	Schema    *Schema
	Behaviour Behaviour
}

var idPattern = regexp.MustCompile(`^(?:(aws|azure|core)/)?v?(\d{1,4})\.(\d{1,4})\.(\d{1,4})$`)

// Parse reads aws/1.14.1, 1.14.1 or v1.14.1. The release need not be known.
func Parse(s string) (ID, error) {
	id, ok := parseID(strings.ToLower(strings.TrimSpace(s)))
	if !ok {
		return ID{}, fmt.Errorf("%s is not a release: write aws/1.14.1, azure/1.14.2, core/1.14.1 or a bare version.%s", text.Quote(s), suggest(s))
	}
	return id, nil
}

func parseID(s string) (ID, bool) {
	parts := idPattern.FindStringSubmatch(s)
	if parts == nil {
		return ID{}, false
	}
	number := func(i int) int { n, _ := strconv.Atoi(parts[i]); return n }
	return ID{provider.ID(parts[1]), number(2), number(3), number(4)}, true
}

// suggest completes a version that lacks its patch number, or else corrects a spelling.
func suggest(s string) string {
	var names []string
	for _, id := range Providers() {
		for _, r := range slices.Backward(All(id)) {
			name := r.ID.String()
			if !strings.Contains(s, "/") {
				name = r.ID.Version()
			}
			if strings.HasPrefix(name, strings.Replace(s, "v", "", 1)+".") {
				return " Did you mean " + name + "?"
			}
			names = append(names, name)
		}
	}
	return text.DidYouMean(s, names)
}

// Version writes the ID without its provider.
func (id ID) Version() string { return fmt.Sprintf("%d.%d.%d", id.Major, id.Minor, id.Patch) }

func (id ID) String() string {
	if id.Provider == "" {
		return id.Version()
	}
	return string(id.Provider) + "/" + id.Version()
}

// IsZero reports whether no release is named.
func (id ID) IsZero() bool { return id == ID{} }

// Compare orders IDs by version.
func (id ID) Compare(other ID) int {
	return cmp.Or(id.Major-other.Major, id.Minor-other.Minor, id.Patch-other.Patch)
}

// AtLeast reports whether the version is in that minor line or a later one.
func (id ID) AtLeast(major, minor int) bool { return id.Compare(ID{Major: major, Minor: minor}) >= 0 }

// UnknownError reports a release that is not in the table.
type UnknownError struct{ ID, Nearest ID }

func (e *UnknownError) Error() string {
	return fmt.Sprintf("release %s is unknown to this Plumbline; the nearest that it knows is %s", e.ID, e.Nearest)
}

// Providers lists those that have releases of their own.
func Providers() []provider.ID { return []provider.ID{provider.AWS, provider.Azure, provider.Core} }

// All lists a provider's releases, oldest first. Providers without releases of their own have the core's. The slice is shared.
func All(id provider.ID) []Release {
	if releases := table()[id]; releases != nil {
		return releases
	}
	return table()[provider.Core]
}

// For returns the release that the ID means for objects of a provider. Its error is an *UnknownError.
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
	if id.Provider == "" && nearest.ID.Provider == provider.Core && nearest.ID.Major == id.Major && nearest.ID.Minor == id.Minor && id.Known() == nil {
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
		spans, first = append(spans, span), last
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
