// Package preflight reports what a move from one Karpenter release to another would break.
package preflight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/united"
	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Move is a change of release. The release in use is that of each environment. One that is not known needs its CRDs.
type Move struct {
	Engine *validate.Engine
	To     release.ID
	// ToCRDs may be nil.
	ToCRDs *crdcheck.Set
	// CRDsOf names the release of the installed CRDs, where they are not at hand.
	CRDsOf release.ID
	// Kubernetes is the cluster's minor version, or zero.
	Kubernetes int
}

// run is one preflight.
type run struct {
	Move
	report *report.Report
	legs   []leg
	// claimFindings are those on the claims that were judged as they passed, so that any number of them fits in memory.
	claimFindings []finding.Finding
	claims        int
	texts         map[string]string
}

// leg is the move of one environment.
type leg struct {
	moves.Move
	world *model.World
}

var beforeMove = validate.Circumstances{Occasion: validate.BeforeMove}

// Run checks the files of the request or, where it has a client, the cluster. It only reads that.
func (m Move) Run(ctx context.Context, request inventory.Request) (*report.Report, error) {
	if from := request.Release; from.Provider != "" && m.To.Provider != "" && from.Provider != m.To.Provider {
		return nil, fmt.Errorf("%s and %s are releases of different providers", from, m.To)
	}
	r := &run{Move: m, report: new(report.Report), texts: map[string]string{}}
	if !request.Release.IsZero() && request.CRDs == nil && request.Sources.Environments == nil {
		named := model.NewWorld(nil, model.Facts{Release: request.Release})
		request.TakeClaim = func(claim *model.Object) bool {
			return claim.Provider.Traits().HasReleases && r.judgeClaim(ctx, named, claim) == nil
		}
	}
	in, err := inventory.Read(ctx, request)
	if err == nil {
		err = in.Environments().CheckChoice()
	}
	if err == nil && in.Client != nil {
		err = r.readCluster(ctx, in)
	}
	if err != nil {
		return nil, err
	}
	r.report.Findings = m.Engine.Options().Policy.Judge(nil, beforeMove, report.Unreadable(in)...)
	if err := r.judge(ctx, in); err != nil {
		return nil, err
	}
	if len(r.report.Checked) == 0 && len(in.Unreadable) == 0 {
		r.report.Findings = append(r.report.Findings, m.Engine.Options().Policy.Judge(nil, beforeMove, input.NothingFound())...)
	}
	finding.Sort(r.report.Findings)
	r.conclude(in.MayLackObjects())
	return r.report, nil
}

func (r *run) readCluster(ctx context.Context, in *inventory.Inventory) (err error) {
	if r.Kubernetes, err = in.Client.KubernetesMinor(ctx); err != nil {
		return err
	}
	if in.ControllerForbidden != nil && in.Release.IsZero() {
		return fmt.Errorf("finding the controller: %w; name its release with --from instead", in.ControllerForbidden)
	}
	installed := in.Installed.Schema.Provider()
	if named := cmp.Or(r.To.Provider, in.Release.Provider, installed); named != installed && installed.IsKnown() {
		return fmt.Errorf("the cluster has the CRDs of %s, and the release is one of %s", installed, named)
	}
	stored := in.Stored()
	return in.EachLiveClaim(ctx, func(claim *model.Object) error { return r.judgeClaim(ctx, stored, claim) })
}

// Change returns the change of a world's release and of nothing else, or an error if one of its ends is not known.
func (m Move) Change(world *model.World, written []*model.Object) (validate.Change, error) {
	before := world.With(func(facts *model.Facts) {
		facts.Kubernetes = m.Kubernetes
		facts.Target = release.ID{}
	})
	after := before.With(func(facts *model.Facts) {
		facts.Release, facts.Version, facts.CRDs = m.To, release.ID{}, nil
		if m.ToCRDs != nil {
			facts.CRDs = m.ToCRDs.Named("the target's CRDs")
		}
	})
	if !m.CRDsOf.IsZero() && world.Facts().CRDs == nil {
		if installed, err := m.CRDsOf.Nearest(moves.ProviderOf(before, after)); err == nil {
			before = before.With(func(facts *model.Facts) { facts.CRDs = new(model.CRDsOf(installed)) })
		}
	}
	checked := map[provider.ID]bool{}
	for _, o := range written {
		if !checked[o.Provider] {
			checked[o.Provider] = true
			if _, err := moves.Between(before, after, moves.OwnerOf(o, before, after)); err != nil {
				return validate.Change{}, err
			}
		}
	}
	return validate.Change{Before: before, After: after, Written: united.Written(written)}, nil
}

// judgeClaim keeps nothing of the claim. Ten thousand with one cause share one copy of its words.
func (r *run) judgeClaim(ctx context.Context, world *model.World, claim *model.Object) error {
	change, err := r.Change(world, []*model.Object{claim})
	if err != nil {
		return err
	}
	change.OnlyWritten = true
	for _, f := range r.Engine.Judge(ctx, change, beforeMove).Findings {
		f.Message, f.Remedy, f.Field, f.Subject = r.shared(f.Message), r.shared(f.Remedy), r.shared(f.Field), r.shared(f.Subject)
		f.Kind, f.Name, f.Excerpt = r.shared(f.Kind), strings.Clone(f.Name), r.shared(f.Excerpt)
		r.claimFindings = append(r.claimFindings, f)
	}
	r.report.AddChecked(claim)
	if !claim.Provider.Traits().Managed {
		r.claims++
	}
	return nil
}

func (r *run) shared(words string) string {
	if r.texts[words] == "" {
		r.texts[words] = strings.Clone(words)
	}
	return r.texts[words]
}

func (r *run) judge(ctx context.Context, in *inventory.Inventory) error {
	found := united.Findings{Engine: r.Engine}
	for _, environment := range in.Environments().Chosen() {
		written := slices.Concat(in.Live, environment.Judged())
		world := environment.World().With(func(facts *model.Facts) {
			facts.ClaimCount = r.claims + len(slices.DeleteFunc(slices.Clone(written), func(o *model.Object) bool { return o.Kind != model.NodeClaim }))
		})
		change, err := r.Change(world, written)
		if err != nil {
			return err
		}
		owner := moves.ProviderOf(change.Before, change.After)
		move, err := moves.Between(change.Before, change.After, owner)
		if err != nil {
			return err
		}
		r.legs = append(r.legs, leg{move, world})
		if move.From != nil && !move.From.ID.IsZero() {
			r.report.Environments = append(r.report.Environments, inventory.JudgedBy{
				Name: environment.Name, Release: move.From.ID.String(), ReleaseFrom: environment.ReleaseFrom(change.Before, owner),
			})
		}
		found.Add(environment, r.Engine.Judge(ctx, change, beforeMove))
	}
	r.report.Findings = append(r.report.Findings, r.claimFindings...)
	found.AddTo(r.report)
	r.report.AddChecked(slices.Concat(in.Live, in.Environments().ChosenObjects())...)
	return nil
}
