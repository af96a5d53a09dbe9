package watch

import (
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// state tells apart the states of an object that matter to a verdict on another, from its metadata alone.
type state struct {
	uid        types.UID
	generation int64
	deleting   bool
	// resourceVersion is set for classes only, whose status counts too.
	resourceVersion string
}

func stateOf(object metav1.Object) state {
	return state{uid: object.GetUID(), generation: object.GetGeneration(), deleting: object.GetDeletionTimestamp() != nil}
}

// progress is how far a watch has come.
type progress struct {
	// synced is true once the objects have been listed.
	synced bool
	// failedOnce is true once an attempt has failed.
	failedOnce bool
}

func (p progress) tried() bool { return p.synced || p.failedOnce }

// entry is a cached pool, overlay or class.
type entry struct {
	object   *model.Object
	state    state
	revision string
}

// collection mirrors the objects of one kind. The Store's lock guards it.
type collection struct {
	store *Store
	kind  *release.Kind
	feed  feed[*unstructured.UnstructuredList, entry]
	// refresh shares live reads among the reviews that wait for one.
	refresh *sharedRead

	progress
	entries map[string]entry
	// revision is the resourceVersion up to which the entries lack no change.
	revision string
}

func resourceOf(kind *release.Kind) schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: kind.Group, Version: cluster.Version(kind), Resource: kind.Plural}
}

// followObjects needs the lock. Until the new watch has listed, the objects of the one before stand, if there was one.
func (s *Store) followObjects(ctx context.Context, kind *release.Kind, before *collection) *collection {
	c := &collection{store: s, kind: kind, entries: map[string]entry{}}
	if before != nil {
		c.entries = maps.Clone(before.entries)
		c.synced = before.synced
	}
	c.feed = feed[*unstructured.UnstructuredList, entry]{
		from: s.dynamic.Resource(resourceOf(kind)),
		into: c,
		log:  s.options.Log.WithValues("resource", kind.Plural),
	}
	c.refresh = newSharedRead(c.catchUp)
	go c.feed.run(ctx)
	return c
}

func (c *collection) stateOf(object metav1.Object) state {
	s := stateOf(object)
	if model.IsClassKind(c.kind.Name) {
		s.resourceVersion = object.GetResourceVersion()
	}
	return s
}

func (c *collection) View(object metav1.Object) entry {
	u := object.(*unstructured.Unstructured)
	// These two are each as large as the object, and no rule reads them.
	u.SetManagedFields(nil)
	unstructured.RemoveNestedField(u.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)

	data, _ := u.MarshalJSON()       // it was JSON a moment ago
	decoded, _ := model.Decode(data) // only what is not JSON fails
	return entry{object: decoded, state: c.stateOf(u), revision: u.GetResourceVersion()}
}

// covers reports whether the entries lack no change up to a revision. It needs the lock.
func (c *collection) covers(revision string) bool {
	return atLeast(c.revision, revision)
}

// atLeast compares two resourceVersions of one resource. It is false where either is not a number.
func atLeast(revision, other string) bool {
	order, err := resourceversion.CompareResourceVersion(revision, other)
	return err == nil && order >= 0
}

func (c *collection) Put(e entry) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if c.covers(e.revision) {
		return // a live read was ahead of the watch
	}
	old, known := c.entries[e.object.Name]
	c.entries[e.object.Name] = e
	c.revision = e.revision
	if known && old.state == e.state && maps.Equal(old.object.Annotations, e.object.Annotations) {
		// A pool's status changes with every node, which is no cause for an audit.
		c.store.snapshot.Store(nil)
		return
	}
	c.changed()
}

func (c *collection) Remove(e entry) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	if c.covers(e.revision) {
		return
	}
	delete(c.entries, e.object.Name)
	c.revision = e.revision
	c.store.forget(c.kind.Name, e.object.Name, e.state.uid)
	c.changed()
}

func (c *collection) Replace(entries []entry, revision string) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	c.set(entries, revision)
}

// set needs the lock.
func (c *collection) set(entries []entry, revision string) {
	c.entries = make(map[string]entry, len(entries))
	for _, e := range entries {
		c.entries[e.object.Name] = e
	}
	c.revision = revision
	c.synced = true
	c.changed()
}

func (c *collection) Failed(error) {
	c.store.mu.Lock()
	defer c.store.mu.Unlock()
	c.failedOnce = true
}

// changed needs the lock.
func (c *collection) changed() {
	if model.IsClassKind(c.kind.Name) {
		c.store.classChange = time.Now()
	}
	c.store.invalidate()
}
