package inventory

import (
	"path/filepath"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// sourceOf tells the engine where a document is written, and how sure that is.
func (in *Inventory) sourceOf(doc *manifest.Document) *model.Source {
	source := &model.Source{
		Text: doc, Batch: in.batchOf(doc), IsRendered: doc.Rendering != nil,
		IsPartial: doc.Partial, IsPatch: doc.Partial && doc.Rendering == nil && !doc.Guessed,
	}
	if doc.Guessed {
		source.Assumption = doc.Assumption
	}
	return source
}

func (in *Inventory) batchOf(doc *manifest.Document) string {
	switch {
	case doc.Deployer != nil && doc.Deployer.Place != "":
		return doc.Deployer.Place
	case doc.Rendering != nil:
		return doc.Rendering.String()
	case doc.File == manifest.StdinName || slices.Contains(in.Paths, doc.File):
		return "the files that were named"
	}
	return filepath.Dir(doc.File) // kubectl applies a folder's files at once
}

func (in *Inventory) decodeObject(doc *manifest.Document) (*model.Object, error) {
	o, err := model.DecodeManifest(doc.JSON)
	if err != nil {
		return nil, err
	}
	o.Source = in.sourceOf(doc)
	o.Source.Repeated = doc.DuplicateFields()
	if doc.Revealed != nil {
		o.Source.Revealed, err = in.decodeObject(doc.Revealed)
	}
	return o, err
}

// DocumentOf returns the text that an object or a workload was read from, or nil for one from a cluster.
func DocumentOf(source *model.Source) *manifest.Document {
	if source == nil {
		return nil
	}
	return source.Text.(*manifest.Document)
}
