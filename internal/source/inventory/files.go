package inventory

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"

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
	var controllers []*controller.Controller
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
		case doc.IsKarpenters():
			if err := in.takeObject(doc); err != nil {
				return err
			}
		case doc.Kind == "CustomResourceDefinition":
			in.takeCRD(doc)
		default:
			in.takeWorkloads(doc)
			controllers = appendController(controllers, doc)
		}
	}
	in.Controller = controller.Agreed(controllers)
	return nil
}

// appendController passes over a copy of Karpenter's chart with its defaults, which says nothing of what is installed.
func appendController(controllers []*controller.Controller, doc *manifest.Document) []*controller.Controller {
	if doc.Kind != "Deployment" || doc.Guessed {
		return controllers
	}
	found := controller.FromDeployment(doc.JSON)
	if found == nil {
		return controllers
	}
	return append(controllers, found)
}

func decodeObject(doc *manifest.Document) (*model.Object, error) {
	o, err := model.DecodeManifest(doc.JSON)
	if err == nil {
		o.Unresolved = o.Unresolved || hasUnknownKeys(doc)
	}
	return o, err
}

// looseUserData finds the lines of a class's userData that read as fields, before any finding can name one.
func looseUserData(class *model.Object, doc *manifest.Document) *manifest.SyntaxError {
	if !bytes.Contains(class.JSON, []byte(`"userData"`)) {
		return nil
	}
	newest, _ := release.ID{}.For(class.Provider) // the newest is always known
	stray := doc.DuplicateFields()
	for _, v := range newest.Schema.Validate(class.JSON) {
		if v.Code == release.UnknownField {
			stray = append(stray, v.Field)
		}
	}
	return doc.FindLooseUserData(stray)
}

func (in *Inventory) takeObject(doc *manifest.Document) error {
	o, err := decodeObject(doc)
	if err != nil {
		return err
	}
	if o.Class != nil {
		if loose := looseUserData(o, doc); loose != nil {
			in.Unreadable = append(in.Unreadable, loose)
			return nil
		}
	}
	if o.Kind == model.NodeClaim && in.TakeClaim != nil {
		return in.TakeClaim(o, doc)
	}
	in.Objects = append(in.Objects, o)
	in.Documents[o] = doc
	return nil
}

func (in *Inventory) takeCRD(doc *manifest.Document) {
	crd := new(apiextensionsv1.CustomResourceDefinition)
	if json.Unmarshal(doc.JSON, crd) == nil && kinds.IsCRD(crd.Name) {
		in.noteStoredVersions(crd)
	}
}
