package inventory

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Input gathers what the engine needs to know about an object, in the first environment that holds it.
func (in *Inventory) Input(o *model.Object, world *model.World) (validate.Input, error) {
	return in.Environments().Of(o)[0].Input(o, world)
}

// Input gathers what the engine needs to know about an object: its release and, for one from a file, what the schema says.
func (e *Environment) Input(o *model.Object, world *model.World) (validate.Input, error) {
	in := e.all.inventory
	input := validate.Input{Object: o, World: world}
	input.Doubt = func(other *model.Object) string { return e.doubt(o, other) }
	input.AlsoChecked = func(other *model.Object) bool { return e.reportsForItself(other, o) }
	owner := world.ProviderOf(o)
	against, err := e.SchemaFor(owner)
	if err != nil {
		return input, fmt.Errorf("%s is for %s: %w", o.At("").Object(), owner.Title(), err)
	}
	input.Release = against.Release
	input.Schema = against.Schema
	input.SchemaName = against.Name
	hasUnknownCRD := o.Class != nil && (owner.Traits().Managed || against.Schema.Kind(o.Group(), o.Kind) == nil)
	if in.isFromFiles(o) && !hasUnknownCRD {
		input.Violations = append(KnownViolations(in.Documents[o], against.Validate(o.JSON)), repeatedFields(in.Documents[o])...)
	}
	if doc := in.Documents[o]; doc != nil && doc.Revealed != nil {
		input.Revealed, err = revealedInput(input, doc.Revealed, against)
	}
	return input, err
}

func revealedInput(shown validate.Input, doc *manifest.Document, against Against) (*rule.Input, error) {
	o, err := decodeObject(doc)
	if err != nil {
		return nil, err
	}
	revealed := rule.Input(shown)
	revealed.Object = o
	revealed.Violations = nil
	if against.Schema.Kind(o.Group(), o.Kind) != nil {
		revealed.Violations = KnownViolations(doc, against.Validate(o.JSON))
	}
	return &revealed, nil
}

func (in *Inventory) isFromFiles(o *model.Object) bool { return in.Documents[o] != nil }

// reportsForItself reports whether other's own check would tell of a fault that it has together with o. A shared
// overlay's would not, if its rival is in one environment only.
func (e *Environment) reportsForItself(other, o *model.Object) bool {
	areRivals := other.Overlay != nil && o.Overlay != nil
	return e.all.inventory.isFromFiles(other) && (!areRivals || !e.all.IsShared(other) || e.all.IsShared(o))
}

// SchemaFor is the Inventory's, with the environment's release if it has one.
func (e *Environment) SchemaFor(owner provider.ID) (Against, error) {
	if e.Release.IsZero() {
		return e.all.inventory.SchemaFor(owner)
	}
	withRelease := *e.all.inventory
	withRelease.Release = e.Release
	return withRelease.SchemaFor(owner)
}

// Against is the release and the schema that objects are judged by. The two may differ, since Helm does not upgrade CRDs.
type Against struct {
	Release release.Release
	Schema  *release.Schema
	// Name is what messages call the Schema.
	Name     string
	Validate func(object []byte) []release.Violation
}

// SchemaFor takes the given CRDs, else the named release, else the cluster's CRDs, else the provider's newest release.
func (in *Inventory) SchemaFor(owner provider.ID) (Against, error) {
	switch {
	case in.CRDs != nil:
		return in.againstCRDs(in.CRDs, "the given CRDs"), nil
	case in.Installed != nil && in.Release.IsZero():
		return in.againstCRDs(in.Installed, "the installed CRDs"), nil
	}
	known, err := in.Release.Nearest(owner)
	return Against{Release: known, Schema: known.Schema, Name: known.ID.String(), Validate: known.Schema.Validate}, err
}

func (in *Inventory) againstCRDs(crds *crdcheck.Set, name string) Against {
	return Against{Release: in.setup(crds).Running(), Schema: crds.Schema, Name: name, Validate: crds.Validate}
}

func (in *Inventory) setup(crds *crdcheck.Set) controller.Setup {
	return controller.Setup{Configured: in.Release, Controller: in.Controller, Installed: crds.Schema}
}

// repeatedFields finds what only the text shows.
func repeatedFields(doc *manifest.Document) []release.Violation {
	var found []release.Violation
	for _, field := range doc.DuplicateFields() {
		found = append(found, release.Violation{Code: release.DuplicateField, Field: field, Problem: "this field is set twice", Fix: "Merge the two into one."})
	}
	return found
}
