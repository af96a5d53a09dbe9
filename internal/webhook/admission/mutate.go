package admission

import (
	"context"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func (h *Handlers) mutate(ctx context.Context, w *write) outcome {
	o := w.object
	view := h.cluster.Snapshot()
	plan := h.plan(w, view)
	isClean := plan.Findings == nil && plan.Patch == nil && view.Schema.Kind(model.Group, o.Kind) != nil
	if isClean || w.leavesSpec() {
		return outcome{}
	}
	var out outcome
	circumstances := w.circumstances()
	confirmed, err := h.confirmForPlan(ctx, w, view)
	if err != nil {
		h.log.Info("a live read failed", "error", err.Error())
		out.unchecked = metrics.Unconfirmed
		circumstances.Doubt = "The cluster could not be read to confirm this."
	} else if confirmed != view {
		view = confirmed
		plan = h.plan(w, view)
	}
	out.changes = plan.Changes
	out.patch = plan.Patch
	out.findings = h.config.Policy.Judge(o, circumstances, plan.Findings...)
	if out.refuses() {
		out.findings = append(out.findings, h.otherErrors(ctx, w, view, out.findings)...)
	}
	finding.Sort(out.findings)
	return out
}

// otherErrors lets a refusal list every fault at once, since the validating hook is not called after it.
func (h *Handlers) otherErrors(ctx context.Context, w *write, view *watch.Snapshot, said []finding.Finding) []finding.Finding {
	in := validate.Input{
		Object:     w.object,
		Stored:     w.stored,
		World:      model.NewWorld(nil, model.Facts{Release: view.World.Facts().Release, CRDs: view.World.Facts().CRDs, Controller: view.World.Facts().Controller}),
		Schema:     view.Schema,
		SchemaName: "the installed CRD",
	}
	if w.stored == nil { // on an update, the API server lets some old violations pass
		inMetadata := func(v release.Violation) bool { return field.Within(v.Field, "metadata") }
		in.Violations = slices.DeleteFunc(view.Schema.Validate(w.object.JSON), inMetadata)
	}
	var others []finding.Finding
	for _, f := range h.config.Engine.Judge(ctx, validate.Change{Written: []validate.Input{in}}, w.circumstances()).Findings {
		covers := func(earlier finding.Finding) bool { return field.Within(f.Field, earlier.Field) }
		if f.Severity == finding.Error && !slices.ContainsFunc(said, covers) {
			others = append(others, f)
		}
	}
	return others
}

func (h *Handlers) plan(w *write, view *watch.Snapshot) mutate.Result {
	in := mutate.Input{
		Object:      w.object,
		Stored:      w.stored,
		Installed:   view.Schema,
		Target:      view.World.Target(w.object),
		Mode:        h.config.Strip,
		ByKarpenter: h.config.Policy.IsKarpenters(w.object, w.user),
		Catalog:     h.config.Engine.Options().Catalog,
		WarnOnly:    h.config.Policy.WarnOnly,
	}
	if w.stored != nil && w.stored.Annotations[model.StrippedAnnotation] != "" {
		in.Claims = h.cluster.Claims().Of(w.stored.Name)
	}
	if w.object.Kind == model.NodeClaim {
		in.Pool = view.World.Pool(w.object.Labels[provider.NodePool])
	}
	return mutate.Plan(in)
}

// confirmForPlan reads live what a change or a refusal rests on. Karpenter's claims, which come in thousands, are spared
// that while their pool is in the cache.
func (h *Handlers) confirmForPlan(ctx context.Context, w *write, view *watch.Snapshot) (*watch.Snapshot, error) {
	o := w.object
	pool, hasPool := o.Labels[provider.NodePool]
	if h.config.Policy.IsKarpenters(o, w.user) && view.World.Pool(pool) != nil && view.Schema.Kind(model.Group, o.Kind) != nil {
		h.cluster.Settle(model.NodePool, timeLeft(ctx, settleShare))
		return h.cluster.Snapshot(), nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeLeft(ctx, readShare))
	defer cancel()
	confirmed, err := h.cluster.ConfirmCRD(ctx, model.GroupKind{Group: model.Group, Kind: o.Kind})
	if err == nil && o.Kind == model.NodeClaim && hasPool {
		return h.cluster.Confirm(ctx, []model.GroupKind{kinds.Pool}, patience(ctx))
	}
	return confirmed, err
}
