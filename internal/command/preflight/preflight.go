// Package preflight reports what a move from one Karpenter release to another would break.
package preflight

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Move is a change of release. A release that is not known needs its CRDs.
type Move struct {
	Engine *validate.Engine
	// From may be zero; then the controller or the installed CRDs tell it, if they can be seen.
	From, To release.ID
	// FromOrigin says what named From.
	FromOrigin string
	// Installed and ToCRDs may be nil.
	Installed, ToCRDs *crdcheck.Set
	// CRDsOf names the release of the installed CRDs, where they are not at hand.
	CRDsOf release.ID
	// Kubernetes is the cluster's minor version, or zero.
	Kubernetes int
}

type run struct {
	Move
	report *report.Report
	// inventory is nil while the files are being read.
	inventory *inventory.Inventory
	// named is the provider that the releases or the CRDs name, and provider the one that the move as a whole is about.
	named, provider provider.ID
	seenProviders   map[provider.ID]bool
	endsByProvider  map[provider.ID]ends
	// objects are the pools, overlays and classes.
	objects []*model.Object
	// claims counts all that were read, and movingClaims those that are not run by the cloud's own controller.
	claims, movingClaims int
	firstSteps           []string
	// held are the claims that wait for the end of the input, which may name the running release.
	held  []heldClaim
	texts map[string]string
}

type heldClaim struct {
	object *model.Object
	doc    *manifest.Document
}

func (m Move) start() (*run, error) {
	if m.From.Provider != "" && m.To.Provider != "" && m.From.Provider != m.To.Provider {
		return nil, fmt.Errorf("%s and %s are releases of different providers", m.From, m.To)
	}
	r := &run{
		Move: m, report: new(report.Report), named: cmp.Or(m.To.Provider, m.From.Provider),
		seenProviders: map[provider.ID]bool{}, endsByProvider: map[provider.ID]ends{}, texts: map[string]string{},
	}
	for _, crds := range []*crdcheck.Set{m.Installed, m.ToCRDs} {
		if crds != nil {
			r.named = cmp.Or(r.named, crds.Schema.Provider())
		}
	}
	return r, nil
}

// Files checks the objects in files. Their order does not matter.
func (m Move) Files(ctx context.Context, request inventory.Request) (*report.Report, error) {
	r, err := m.start()
	if err != nil {
		return nil, err
	}
	request.TakeClaim = r.takeClaim
	in, err := inventory.Read(ctx, request)
	if err != nil {
		return nil, err
	}
	r.settle(in, in.Objects)
	r.add(r.report.Unreadable(in)...)
	for _, held := range r.held {
		err := r.checkObject(held.object, held.doc)
		if err != nil {
			return nil, err
		}
	}
	return r.finish()
}

// takeClaim checks a claim at once where nothing later in the input can change its verdict, so that any number of them fits in memory.
func (r *run) takeClaim(claim *model.Object, doc *manifest.Document) error {
	r.count(claim)
	r.seenProviders[claim.Provider] = true
	if r.isSettled(claim) {
		return r.checkObject(claim, doc)
	}
	r.held = append(r.held, heldClaim{claim, doc})
	return nil
}

func (r *run) count(claim *model.Object) {
	r.claims++
	if !claim.Provider.Traits().Managed {
		r.movingClaims++
	}
}

func (r *run) isSettled(claim *model.Object) bool {
	owner := r.ownerOf(claim)
	if owner == "" {
		return false
	}
	if !r.From.IsZero() {
		return true
	}
	// The running release matters only for what the target refuses.
	move, err := r.ends(owner)
	return err != nil || len(move.to.validate(claim.JSON)) == 0
}

// settle takes in what the whole input tells of the running release and the provider.
func (r *run) settle(in *inventory.Inventory, objects []*model.Object) {
	r.inventory = in
	r.objects = objects
	clear(r.endsByProvider)
	for _, o := range objects {
		r.seenProviders[o.Provider] = true
	}
	r.provider = r.named
	for _, id := range provider.Known() {
		// With no object at all, the first provider stands for any.
		if id.Traits().HasReleases && (r.seenProviders[id] || len(r.seenProviders) == 0) {
			r.provider = cmp.Or(r.provider, id)
		}
	}
	r.provider = cmp.Or(r.provider, provider.Core)
}

// ownerOf returns the provider whose releases an object is judged by, or "" while that is not known.
func (r *run) ownerOf(o *model.Object) provider.ID {
	if r.named == "" && o.Provider.Traits().HasReleases {
		return o.Provider
	}
	return cmp.Or(r.named, r.provider)
}

func (r *run) finish() (*report.Report, error) {
	for _, o := range r.objects {
		err := r.checkObject(o, r.inventory.Documents[o])
		if err != nil {
			return nil, err
		}
	}
	if r.inventory.Client == nil {
		r.report.Findings = report.Once(r.report.Findings)
	}
	if len(r.report.Checked) == 0 && !r.hasErrors() {
		r.add(input.NothingFound())
	}
	move, err := r.ends(r.provider)
	if err != nil {
		return nil, err
	}
	r.checkReleases(move)
	finding.Sort(r.report.Findings)
	r.conclude(move)
	return r.report, nil
}

// add takes findings about the input or the move as a whole.
func (r *run) add(findings ...finding.Finding) { r.judge(nil, "", findings...) }

// judge gives findings their verdict. Ten thousand claims with one cause share one copy of its words.
func (r *run) judge(o *model.Object, doubt string, findings ...finding.Finding) {
	circumstances := validate.Circumstances{Occasion: validate.BeforeMove, Doubt: doubt}
	for _, f := range r.Engine.Options().Policy.Judge(o, circumstances, findings...) {
		f.Message = r.shared(f.Message)
		f.Remedy = r.shared(f.Remedy)
		f.Field = r.shared(f.Field)
		f.Kind = r.shared(f.Kind)
		f.Name = strings.Clone(f.Name)
		r.report.Findings = append(r.report.Findings, f)
	}
}

func (r *run) shared(words string) string {
	if r.texts[words] == "" {
		r.texts[words] = strings.Clone(words)
	}
	return r.texts[words]
}
