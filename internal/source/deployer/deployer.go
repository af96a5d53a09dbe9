// Package deployer reads the objects with which Argo CD and Flux are told what to apply. It renders nothing.
package deployer

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// Reader reads the deployers of one repository.
type Reader struct {
	Repository *manifest.Repository
	// Find returns the objects of a kind and name in the repository's files.
	Find func(kind, name string) []*manifest.Document
}

// reading is that of one object.
type reading struct {
	*Reader
	doc *manifest.Document
	// beside holds what is applied together with the object.
	beside []*manifest.Document
	out    manifest.Output
}

// readers has a function for each API group and kind that deploys.
var readers = map[string]func(*reading){
	"argoproj.io/Application":                   (*reading).readApplication,
	"argoproj.io/ApplicationSet":                (*reading).readApplicationSet,
	"kustomize.toolkit.fluxcd.io/Kustomization": (*reading).readKustomization,
	"helm.toolkit.fluxcd.io/HelmRelease":        (*reading).readHelmRelease,
}

func readerOf(doc *manifest.Document) func(*reading) {
	return readers[path.Dir(doc.APIVersion)+"/"+doc.Kind]
}

// Is reports whether the object is a deployer.
func Is(doc *manifest.Document) bool { return readerOf(doc) != nil }

// Read returns the Applications of a deployer, and what it states. It finds what the deployer refers to among the
// objects beside it, and else anywhere in the repository.
func (r *Reader) Read(doc *manifest.Document, beside []*manifest.Document) manifest.Output {
	one := &reading{Reader: r, doc: doc, beside: beside}
	readerOf(doc)(one)
	for i := range one.out.Applications {
		one.out.Applications[i].IsOpen = one.out.Applications[i].IsOpen || doc.Guessed
	}
	return one.out
}

type metadata struct {
	Name       string   `json:"name"`
	Namespace  string   `json:"namespace"`
	Finalizers []string `json:"finalizers"`
}

// NameOf returns an object's name.
func NameOf(doc *manifest.Document) string {
	var object struct{ Metadata metadata }
	decode(doc.JSON, &object)
	return object.Metadata.Name
}

// decode leaves out a field of the wrong type, as one with a placeholder may be.
func decode[T any](data []byte, into *T) { _ = json.Unmarshal(data, into) }

// deployer describes the object. One that another applies is in that one's place, and by default in its cluster.
func (r *reading) deployer(kind, name, destination string) *manifest.Deployer {
	doc := r.doc
	place := doc.File
	if doc.Rendering != nil {
		place = doc.Rendering.Folder
	}
	if doc.Deployer != nil {
		place = cmp.Or(doc.Deployer.Place, place)
		destination = cmp.Or(destination, doc.Deployer.Destination)
	}
	return &manifest.Deployer{
		Name: "the " + kind + " " + text.Quote(name), File: doc.File, Line: doc.Line,
		Place: manifest.Within(place, kind+" "+name), Destination: destination,
	}
}

func (r *reading) state(statement *manifest.Statement, by *manifest.Deployer) {
	if statement != nil && r.doc.Guessed {
		statement.IsAssumed = true
	}
	r.out.State(statement, manifest.Document{File: r.doc.File, Line: r.doc.Line, Deployer: by})
}

// ownName is the name of the object's file in the repository.
func (r *reading) ownName() string {
	name, _ := r.Repository.Name(r.doc.File) // one outside it has no folders to search
	return name
}

// resolve finds a path that starts from the top of a repository. That may be a folder of this one, as with an example.
func (r *reading) resolve(written string) (string, bool) {
	if isUnknown(written) {
		return "", false
	}
	top := "."
	for _, next := range strings.Split(r.ownName(), "/") {
		name := path.Join(top, strings.TrimPrefix(written, "/"))
		if _, err := fs.Stat(r.Repository, name); err == nil {
			return name, true
		}
		top = path.Join(top, next)
	}
	return "", false
}

func isUnknown(written string) bool {
	return strings.Contains(written, "${") || strings.Contains(written, "{{")
}

// referred returns the one object that a reference can mean, or nil.
func (r *reading) referred(kind, name string) *manifest.Document {
	for _, doc := range r.beside {
		if doc.Kind == kind && NameOf(doc) == name {
			return doc
		}
	}
	// Of several, the nearest is the one for the same cluster.
	var nearest *manifest.Document
	most, isTied := -1, false
	for _, doc := range r.Find(kind, name) {
		switch shared := manifest.SharedFolders(doc.File, r.doc.File); {
		case shared > most:
			nearest, most, isTied = doc, shared, false
		case shared == most && string(doc.JSON) != string(nearest.JSON):
			isTied = true
		}
	}
	if isTied {
		return nil
	}
	return nearest
}

// overlayOf keeps the fields that change Karpenter's objects or where pods run.
func overlayOf(settings json.RawMessage) map[string]json.RawMessage {
	var all, kept map[string]json.RawMessage
	decode(settings, &all)
	for _, name := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "components", "namePrefix", "nameSuffix", "commonAnnotations"} {
		if value := all[name]; len(value) > len("null") {
			if kept == nil {
				kept = map[string]json.RawMessage{}
			}
			kept[name] = value
		}
	}
	return kept
}

func (r *reading) inlineValues(values string) []manifest.HelmValues {
	if values == "" || values == "null" {
		return nil
	}
	return []manifest.HelmValues{{File: r.ownName(), Text: values}}
}
