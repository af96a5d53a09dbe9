// Package conformance holds the embedded tables against the data that they were distilled from, which is not in the
// repository. KARPENTER_CRDS, KARPENTER_CASES and INSTANCE_LABELS say where it is.
package conformance

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func need(t *testing.T, variable string) string {
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set")
	}
	return os.Getenv(variable)
}

// realCRD is a CRD, and one of the releases that have it.
type realCRD struct {
	release release.Release
	crd     *crdcheck.CRD
	set     *crdcheck.Set
}

func (c realCRD) String() string { return c.release.ID.String() + "/" + c.crd.Spec.Names.Kind }

func TestTableIsWhatTheCRDsDistillTo(t *testing.T) {
	distilled := map[string]*release.Schema{}
	for id, folder := range must(crdcheck.ReleaseFolders(need(t, "KARPENTER_CRDS"))) {
		if distilled[folder] == nil {
			distilled[folder] = must(crdcheck.Load(folder)).Schema
		}
		embedded, err := id.For(id.Provider)
		if err != nil || !bytes.Equal(asTable(embedded.Schema), asTable(distilled[folder])) {
			t.Errorf("the embedded table is out of date for %s: run make releases", id)
		}
	}
}

func asTable(schema *release.Schema) []byte {
	return release.MarshalTable(map[release.ID]*release.Schema{{}: schema}) //nolint:staticcheck // deprecated for other programs only
}

var description = regexp.MustCompile(`"description":"(?:[^"\\]|\\.)*"`)

// withoutDescriptions is equal for parts of CRDs that differ only in their documentation.
func withoutDescriptions(part any) string {
	return string(description.ReplaceAll(encode(part), nil))
}

// distinctCRDs leaves out a CRD whose versions an earlier release has too.
func distinctCRDs(t *testing.T) []realCRD {
	folders := must(crdcheck.ReleaseFolders(need(t, "KARPENTER_CRDS")))
	ids := slices.SortedFunc(maps.Keys(folders), func(a, b release.ID) int { return strings.Compare(a.String(), b.String()) })
	var distinct []realCRD
	seenFolders := map[string]bool{}
	seenVersions := map[string]bool{}
	for _, id := range ids {
		if seenFolders[folders[id]] {
			continue
		}
		seenFolders[folders[id]] = true
		for _, crd := range must(crdcheck.Read(folders[id])) {
			versions := withoutDescriptions(crd.Spec.Versions)
			if !seenVersions[versions] {
				seenVersions[versions] = true
				distinct = append(distinct, realCRD{release: must(id.For(id.Provider)), crd: crd, set: must(crdcheck.New([]*crdcheck.CRD{crd}))})
			}
		}
	}
	return distinct
}

func TestTableAgreesWithRealCRDs(t *testing.T) {
	crds := distinctCRDs(t)
	objects := generated(t)
	for doc, err := range manifest.Read(filepath.SplitList(need(t, "KARPENTER_CASES")), nil) {
		objects = append(objects, must(doc, err).JSON)
	}
	byKind := map[string][][]byte{}
	for _, data := range objects {
		object := decode(data)
		apiVersion, _ := object["apiVersion"].(string)
		group, _, _ := strings.Cut(apiVersion, "/")
		kind, _ := object["kind"].(string)
		byKind[group+"/"+kind] = append(byKind[group+"/"+kind], data)
	}
	tally := map[outcome]int{}
	for _, c := range crds {
		for _, object := range byKind[c.crd.Spec.Group+"/"+c.crd.Spec.Names.Kind] {
			tally[compare(t, c.release, object, c.set.Judge(object))]++
		}
	}
	t.Logf("%d distinct CRDs, %d objects: %v", len(crds), len(objects), tally)
	if tally[accepted] == 0 || tally[refused] == 0 || tally[pruned] == 0 {
		t.Error("some verdict never came up")
	}
}

type outcome string

const (
	notServed outcome = "not served"
	refused   outcome = "refused"
	pruned    outcome = "pruned"
	accepted  outcome = "accepted"
)

// compare stops the test unless the table says of the object what the API server's libraries do.
func compare(t *testing.T, r release.Release, object []byte, actual crdcheck.Verdict) outcome {
	t.Helper()
	violations := r.Schema.Validate(object)
	has := func(code release.Code) bool {
		return slices.ContainsFunc(violations, func(v release.Violation) bool { return v.Code == code })
	}
	var refusedFields, prunedFields []string
	for _, v := range violations {
		switch {
		case v.Code == release.NotServed:
		case field.Within(v.Field, "metadata"): // the API server checks that apart from the CRD
		case v.Code == release.WrongType && strings.HasSuffix(v.Field, ".timeAdded") && len(actual.Refused) == 0:
			// On purpose: the API server lets a list pass for a timestamp, which Karpenter then cannot decode.
		case v.Code == release.UnknownField:
			prunedFields = append(prunedFields, v.Field)
		default:
			refusedFields = append(refusedFields, v.Field)
		}
	}
	slices.Sort(prunedFields)
	sameServing := has(release.NotServed) != actual.Served
	sameRefusal := (len(refusedFields) > 0) == (len(actual.Refused) > 0)
	// What lies under a value of the wrong type is refused with it, whether or not it is pruned first.
	samePruning := has(release.WrongType) || slices.Equal(prunedFields, slices.Sorted(slices.Values(actual.Pruned)))
	if !sameServing || !sameRefusal || !samePruning {
		t.Fatalf("%s on %s:\nthe table: %+v\nthe CRD: %+v", r.ID, object, violations, actual)
	}
	switch {
	case !actual.Served:
		return notServed
	case refusedFields != nil:
		return refused
	case prunedFields != nil:
		return pruned
	}
	return accepted
}
