package impact

import (
	"cmp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// analysis is one run over all workloads.
type analysis struct {
	*Change
	suspects      suspects
	before, after *scheduling.Scheduler
	// exposed are the earlier pools that may have stopped fitting a workload that has not changed itself.
	exposed []*model.Object
	earlier map[model.WorkloadRef][]*model.Workload
	alone   map[*model.Object]*scheduling.Scheduler
	// byShape holds the answers for workloads that have not changed themselves, and drifting those for pools.
	byShape  map[*model.Workload]*Stranded
	drifting map[*model.Object]bool
}

func (c *Change) analyse() []Stranded {
	if len(c.Workloads().All()) == 0 {
		return nil
	}
	a := &analysis{Change: c, suspects: c.suspects(), alone: map[*model.Object]*scheduling.Scheduler{}}
	a.byShape, a.drifting = map[*model.Workload]*Stranded{}, map[*model.Object]bool{}
	sameWorkloads := c.Before.Workloads() == c.Workloads()
	for _, pool := range c.Before.Pools() {
		if !sameWorkloads || len(a.suspects.around(pool)) > 0 {
			a.exposed = append(a.exposed, pool)
		}
	}
	if len(a.exposed) == 0 {
		return nil
	}
	a.before = c.Scheduler(c.Before)
	a.after = c.Scheduler(c.After())
	if !sameWorkloads {
		a.indexEarlier()
	}
	var found []Stranded
	for _, w := range c.Workloads().All() {
		if c.Context.Err() != nil {
			return nil
		}
		if c.InCluster() && w.PodsOnPools() == 0 && w.PendingPods() == 0 {
			continue
		}
		if stranded, isStranded := a.judge(w); isStranded {
			found = withVariant(found, stranded)
		}
	}
	return found
}

// withVariant names each workload once. The variant with the most running pods speaks for the others.
func withVariant(found []Stranded, variant Stranded) []Stranded {
	if len(found) == 0 || found[len(found)-1].Workload.WorkloadRef != variant.Workload.WorkloadRef {
		return append(found, variant)
	}
	named := &found[len(found)-1]
	pods := named.Pods + variant.Pods
	if variant.Workload.PodsOnPools() > named.Workload.PodsOnPools() {
		*named = variant
	}
	named.Pods = pods
	return found
}

func (a *analysis) indexEarlier() {
	a.earlier = map[model.WorkloadRef][]*model.Workload{}
	for _, w := range a.Before.Workloads().All() {
		ref := inDefaultNamespace(w.WorkloadRef)
		a.earlier[ref] = append(a.earlier[ref], w)
	}
}

func inDefaultNamespace(ref model.WorkloadRef) model.WorkloadRef {
	ref.Namespace = cmp.Or(ref.Namespace, "default")
	return ref
}

// earlierOf returns the workload as it was before the change, or nil for a new one.
func (a *analysis) earlierOf(w *model.Workload) *model.Workload {
	if a.earlier == nil {
		return w
	}
	versions := a.earlier[inDefaultNamespace(w.WorkloadRef)]
	hasSameClaims := func(v *model.Workload) bool { return slices.Equal(v.Claims, w.Claims) }
	hasSameTemplate := func(v *model.Workload) bool { return v.AtPod("spec").Field == w.AtPod("spec").Field || !v.IsDeclared() }
	for _, sameAs := range []func(*model.Workload) bool{
		func(v *model.Workload) bool { return v.Pod.Digest == w.Pod.Digest && hasSameClaims(v) },
		func(v *model.Workload) bool { return hasSameTemplate(v) && hasSameClaims(v) },
		hasSameTemplate,
	} {
		if at := slices.IndexFunc(versions, sameAs); at >= 0 {
			return versions[at]
		}
	}
	return nil
}

func (a *analysis) judge(w *model.Workload) (Stranded, bool) {
	found, isKnown := a.byShape[w.Shape()]
	if !isKnown {
		found = a.strandingOf(w)
	}
	if a.earlier == nil {
		a.byShape[w.Shape()] = found
	}
	if found == nil || w.Successor != nil && (runsElsewhere(w.Successor) || a.hasPool(w.Successor)) {
		return Stranded{}, false
	}
	s := *found
	s.Workload, s.Pods = w, w.PodsOnPools()+w.PendingPods()
	s.Fate = a.fate(s)
	return s, true
}

func runsElsewhere(w *model.Workload) bool {
	return w.Live != nil && w.Live.Elsewhere > 0 && w.PodsOnPools() == 0 && w.PendingPods() == 0
}

func (a *analysis) hasPool(w *model.Workload) bool {
	return slices.ContainsFunc(a.after.Pools(), func(pool *model.Object) bool { return serves(a.after, w, pool) })
}

// strandingOf returns what is the same for all workloads of a shape, or nil.
func (a *analysis) strandingOf(w *model.Workload) *Stranded {
	was := a.earlierOf(w)
	if was == nil {
		return nil
	}
	lost := a.lostPool(was, w)
	if lost == nil || a.hasPool(w) {
		return nil
	}
	s := &Stranded{Pool: lost, Culprit: a.culprit(was, w, lost)}
	if now := a.After().Pool(lost.Name); now != nil {
		s.Obstacle = firstOf(a.after.Serves(w, now).Reasons)
	}
	return s
}

// lostPool returns a pool that fitted the workload and no longer does: of several, the one with most of its pods.
// It returns nil as soon as one is seen that still fits.
func (a *analysis) lostPool(was, w *model.Workload) *model.Object {
	var lost *model.Object
	for _, pool := range a.exposed {
		if now := a.After().Pool(pool.Name); now != nil && serves(a.after, w, now) {
			return nil
		}
		isLikelier := lost == nil || w.PodsOn(pool.Name) > w.PodsOn(lost.Name)
		if isLikelier && serves(a.before, was, pool) {
			lost = pool
		}
	}
	return lost
}

// culprit returns the first object whose change strands the workload by itself, or else the likeliest.
func (a *analysis) culprit(was, w *model.Workload, pool *model.Object) *model.Object {
	candidates := a.suspects.around(pool)
	if a.earlier == nil && len(candidates) == 1 {
		return candidates[0]
	}
	for _, candidate := range candidates {
		s := a.withOnly(candidate)
		at := slices.IndexFunc(s.Pools(), func(p *model.Object) bool { return p.Name == pool.Name })
		if at < 0 || !serves(s, was, s.Pools()[at]) {
			return candidate
		}
	}
	if len(candidates) == 0 || was.Pod.Digest != w.Pod.Digest {
		return nil
	}
	return candidates[0]
}

// withOnly returns a scheduler for the earlier state with the one object changed.
func (a *analysis) withOnly(o *model.Object) *scheduling.Scheduler {
	if a.alone[o] == nil {
		written, removed := []*model.Object{o}, []*model.Object(nil)
		if slices.Contains(a.Removed, o) {
			written, removed = removed, written
		}
		a.alone[o] = a.Scheduler(a.Before.Changed(written, removed))
	}
	return a.alone[o]
}

// serves counts an unknown verdict too: where sizes are not known, no pool ever gets a better one.
func serves(s *scheduling.Scheduler, w *model.Workload, pool *model.Object) bool {
	return s.Gives(w, pool) != scheduling.No
}

func firstOf(reasons []scheduling.Reason) *scheduling.Reason {
	if len(reasons) == 0 {
		return nil
	}
	return &reasons[0]
}
