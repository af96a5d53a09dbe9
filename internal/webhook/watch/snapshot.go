package watch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Snapshot is an immutable view of the cluster.
type Snapshot struct {
	World  *model.World
	Schema *release.Schema
}

// Snapshot returns the cached view.
func (s *Store) Snapshot() *Snapshot {
	if snapshot := s.snapshot.Load(); snapshot != nil {
		return snapshot
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.snapshot.Load() == nil {
		s.snapshot.Store(s.build())
	}
	return s.snapshot.Load()
}

// Changed signals, without queueing, that something has changed which an audit should look at.
func (s *Store) Changed() <-chan struct{} { return s.changed }

// invalidate needs the lock.
func (s *Store) invalidate() {
	s.snapshot.Store(nil)
	signal(s.changed)
}

// schemaChanged needs the lock.
func (s *Store) schemaChanged() {
	var followed []*release.Kind
	for _, name := range slices.Sorted(maps.Keys(s.kinds)) {
		followed = append(followed, s.kinds[name].kind)
	}
	s.schema = release.NewSchema(followed...)
	s.invalidate()
}

// build needs the lock.
func (s *Store) build() *Snapshot {
	facts := model.Facts{Listed: map[model.GroupKind]bool{}, Served: map[model.GroupKind]bool{}}
	var objects []*model.Object
	for _, followed := range s.kinds {
		facts.Served[followed.groupKind()] = true
		if followed.objects == nil {
			continue
		}
		facts.Listed[followed.groupKind()] = followed.objects.synced
		for _, e := range followed.objects.entries {
			objects = append(objects, e.object)
		}
	}
	facts.Release, facts.Target = s.options.Release, s.options.Target
	facts.CRDs = &model.CRDs{Schema: s.schema, Name: "the installed CRD", Validate: s.schema.Validate}
	if s.controller != nil {
		facts.Controller = *s.controller
	}
	facts.MinValuesPolicy = cmp.Or(s.options.MinValuesPolicy, facts.MinValuesPolicy)
	return &Snapshot{
		World:  model.NewWorld(objects, facts),
		Schema: s.schema,
	}
}

// signal wakes whoever reads the channel, unless that has been done already.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}

// Cached returns the stored object of another's kind and name, or nil.
func (s *Store) Cached(like *model.Object) *model.Object {
	return s.Snapshot().World.Get(kinds.Of(like), like.Name)
}
