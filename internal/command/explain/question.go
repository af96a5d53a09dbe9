package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Subject is what explain is asked about. The zero Subject stands for all pools.
type Subject struct {
	model.WorkloadRef
	// Collection lists a workload's kind in a cluster, if it is built in.
	Collection string
}

// IsWorkload reports whether the subject is one.
func (s Subject) IsWorkload() bool {
	return s.Kind != "" && s.Kind != model.NodePool && s.Kind != model.NodeOverlay && !s.IsNode()
}

// IsNode reports whether the subject is a Node or a claim.
func (s Subject) IsNode() bool { return s.Kind == model.NodeKind || s.Kind == model.NodeClaim }

// Question is one run of explain over what was read.
type Question struct {
	*inventory.Inventory
	Engine  *validate.Engine
	Subject Subject
	// Start and NamesTypes are as in an Input.
	Start      time.Time
	NamesTypes bool
	// Warn takes what the reader should know besides the answer.
	Warn func(sentence string)
}

// Answer answers for each environment that has the subject.
func (q Question) Answer(ctx context.Context) (Answer, error) {
	q.warnOfUnread()
	if err := q.readWorkloads(ctx); err != nil {
		return nil, err
	}
	var all environmentAnswers
	var failure error
	for _, environment := range q.Environments().Chosen() {
		world := environment.World()
		if q.Subject.IsWorkload() {
			world = environment.WidestWorld()
		}
		if _, err := environment.Releases(world); err != nil {
			return nil, err
		}
		answer, err := q.answerIn(ctx, world)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		all.add(environment.Name, answer)
	}
	switch {
	case len(all) == 0:
		return nil, failure
	case len(q.Environments().All()) == 1:
		return all[0].answer, nil
	}
	return all, nil
}

func (q Question) warnOfUnread() {
	for _, f := range report.Unreadable(q.Inventory) {
		q.Warn(report.Placed(f.Location, f.Text()))
	}
	for _, o := range q.Objects {
		if doc := inventory.DocumentOf(o.Source); !kinds.IsKnownName(o.Kind) {
			q.Warn(fmt.Sprintf("%s:%d: %s is left out, since Karpenter has no kind %s.", doc.File, doc.Line, text.Quote(o.Name), text.Quote(o.Kind)))
		}
	}
}

func (q Question) readWorkloads(ctx context.Context) error {
	wanted := q.Subject
	if q.Client == nil || wanted.Kind == model.NodeOverlay {
		return nil
	}
	if err := q.ReadLiveWorkloads(ctx, q.Client); err != nil {
		return err
	}
	if wanted.IsNode() || wanted.Kind == model.NodePool {
		if err := q.ReadLiveFleet(ctx); err != nil && (wanted.IsNode() || !apierrors.IsForbidden(err)) {
			return err
		}
	}
	if wanted.IsNode() {
		if err := q.ReadLiveEvents(ctx); err != nil {
			return err
		}
	}
	if refusal := q.PodsForbidden(); refusal != nil {
		q.Warn("The cluster's pods, DaemonSets and volumes are left out: " + refusal.Error())
	}
	// A workload that has no pods now is known only from its own object.
	if all := q.Workloads(func(*manifest.Document) bool { return true }); wanted.Collection != "" && len(named(all, wanted.WorkloadRef)) == 0 {
		return q.ReadLiveControllers(ctx, q.Client, wanted.Kind, wanted.Collection, wanted.Name)
	}
	return nil
}

func (q Question) answerIn(ctx context.Context, world *model.World) (Answer, error) {
	e := New(Input{
		World: world, Options: q.Engine.Options(), Start: q.Start, NamesTypes: q.NamesTypes,
		Obstacle: func(pool *model.Object) *supply.Obstacle { return q.Engine.Obstacle(ctx, pool, world) },
	})
	if q.Subject.IsWorkload() {
		return q.answerForWorkload(e)
	}
	if q.Subject.IsNode() {
		return e.Node(q.Subject.Name)
	}
	objects, err := objectsOf(q.Subject, world)
	switch {
	case err != nil:
		return nil, err
	case len(objects) > 1:
		return e.Order(), nil
	case objects[0].Overlay != nil:
		return e.Overlay(objects[0]), nil
	}
	return e.Pool(objects[0]), nil
}

func (q Question) answerForWorkload(e *Explainer) (Answer, error) {
	if len(e.World.Pools()) == 0 {
		return nil, errors.New("no NodePool was found: name the files of the pools too, or add --cluster")
	}
	variants, err := Find(e.World.Workloads(), q.Subject.WorkloadRef)
	if err != nil {
		return nil, err
	}
	// Several renderings can come from one file.
	sourceOf := func(w *model.Workload) string {
		doc := inventory.DocumentOf(w.Source)
		return cmp.Or(doc.Rendering.String(), doc.File)
	}
	for _, twin := range e.World.Workloads().Twins() {
		if twin.WorkloadRef == variants[0].WorkloadRef && variants[0].Source != nil {
			q.Warn(fmt.Sprintf("%s is in %s too; the one in %s is shown.", twin, sourceOf(twin), sourceOf(variants[0])))
		}
	}
	return e.Workload(variants), nil
}

// objectsOf returns the pool or overlay that is named, or else all of them.
func objectsOf(wanted Subject, world *model.World) ([]*model.Object, error) {
	all := slices.Concat(world.Pools(), world.Overlays())
	kind := model.GroupKind{Group: model.Group, Kind: wanted.Kind}
	switch {
	case wanted.Name != "" && world.Get(kind, wanted.Name) == nil:
		names := world.Names(kind)
		return nil, fmt.Errorf("there is no %s %s among [%s].%s", wanted.Kind, text.Quote(wanted.Name), text.Some(names), text.DidYouMean(wanted.Name, names))
	case wanted.Name != "":
		return []*model.Object{world.Get(kind, wanted.Name)}, nil
	case wanted.Kind == model.NodeOverlay:
		return nil, errors.New("name the overlay, as in nodeoverlay/NAME")
	case len(world.Pools()) == 0 && len(all) != 1:
		return nil, errors.New("no NodePool was found")
	default:
		return all, nil
	}
}
