package inventory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// readFiles gathers Karpenter's objects, its controller, its CRDs and the workloads.
func (in *Inventory) readFiles(ctx context.Context) error {
	noticed := map[manifest.Notice]bool{}
	for doc, err := range tree.Read(ctx, tree.Options{Paths: in.Paths, Stdin: in.Stdin, Release: in.Release, Settings: in.Sources}) {
		var syntax *manifest.SyntaxError
		var notice *manifest.Notice
		switch {
		case errors.As(err, &syntax):
			in.Unreadable = append(in.Unreadable, syntax)
		case errors.As(err, &notice):
			// A base gives the same notice for each of its overlays.
			if !noticed[*notice] {
				noticed[*notice] = true
				in.Notices = append(in.Notices, notice)
			}
		case err != nil:
			return err
		case doc.Statement != nil:
			in.statements = append(in.statements, doc)
		case doc.Planned != nil && doc.Planned.Deletes && !doc.IsKarpenters():
		case doc.IsKarpenters():
			if err := in.takeObject(doc); err != nil {
				return err
			}
		case doc.Kind == "CustomResourceDefinition":
			in.takeCRD(doc)
		default:
			in.takeWorkloads(doc, in.sourceOf(doc))
			in.takeController(doc)
			in.takeState(doc)
		}
	}
	return nil
}

// looseUserData finds the lines of a class's userData that read as fields, before any finding can name one.
func looseUserData(class *model.Object, doc *manifest.Document) *manifest.SyntaxError {
	if !bytes.Contains(class.JSON, []byte(`"userData"`)) {
		return nil
	}
	stray := slices.Clone(class.Source.Repeated)
	for _, v := range release.Assumed(class.Provider).Schema.Validate(class.JSON) {
		if v.Code == release.UnknownField {
			stray = append(stray, v.Field)
		}
	}
	return doc.FindLooseUserData(stray)
}

func (in *Inventory) takeObject(doc *manifest.Document) error {
	o, err := in.decodeObject(doc)
	if err != nil {
		return err
	}
	if o.Class != nil {
		if loose := looseUserData(o, doc); loose != nil {
			in.Unreadable = append(in.Unreadable, loose)
			return nil
		}
	}
	if doc.Planned != nil {
		if err := in.takePlanned(o, doc.Planned); err != nil || doc.Planned.Deletes {
			return err
		}
	}
	if o.Kind == model.NodeClaim && in.TakeClaim != nil && in.TakeClaim(o) {
		return nil
	}
	in.Objects = append(in.Objects, o)
	in.takeState(doc)
	return nil
}

func (in *Inventory) takePlanned(o *model.Object, planned *manifest.Planned) error {
	if planned.Replaces {
		o.Source.Recreation = &model.Recreation{Cause: "the plan deletes and creates it", Remedy: "See what forces the replacement, and undo that."}
	}
	switch {
	case planned.Deletes:
		in.Unplanned = append(in.Unplanned, o)
	case planned.Before != nil:
		earlier, err := in.decodeObject(planned.Before)
		in.Unplanned = append(in.Unplanned, earlier)
		return err
	}
	return nil
}

func (in *Inventory) takeCRD(doc *manifest.Document) {
	crd := new(apiextensionsv1.CustomResourceDefinition)
	if json.Unmarshal(doc.JSON, crd) == nil && kinds.IsCRD(crd.Name) {
		in.noteStoredVersions(crd)
	}
}

type writtenController struct {
	*model.Controller
	doc *manifest.Document
}

// takeController passes over a copy of Karpenter's chart with its defaults, which says nothing of what is installed.
func (in *Inventory) takeController(doc *manifest.Document) {
	if doc.Kind != "Deployment" || doc.Guessed {
		return
	}
	if found := controller.FromDeployment(doc.JSON); found != nil {
		in.controllers = append(in.controllers, writtenController{found, doc})
	}
}
