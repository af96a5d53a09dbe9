package watch

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var claimsCRD = kinds.CRDName(kinds.Claim)

// claimIndex mirrors the metadata of NodeClaims. Their specs list hundreds of instance types each, and are never read.
type claimIndex struct {
	kind  *release.Kind
	words text.Interner

	mu sync.Mutex
	progress
	byName map[string]*model.Object
	// grouped is nil after a change, until someone asks.
	grouped Claims
}

// followClaims starts a watch. Until it has listed, the claims of the one before stand, if there was one.
func (s *Store) followClaims(ctx context.Context, kind *release.Kind, before *claimIndex) *claimIndex {
	index := &claimIndex{kind: kind, byName: map[string]*model.Object{}}
	if before != nil {
		before.mu.Lock()
		index.byName = maps.Clone(before.byName)
		index.synced = before.synced
		before.mu.Unlock()
	}
	claims := feed[*metav1.PartialObjectMetadataList, *model.Object]{
		from:   s.metadata.Resource(resourceOf(kind)),
		into:   index,
		labels: provider.NodePool,
		log:    s.options.Log.WithValues("resource", kind.Plural),
	}
	go claims.run(ctx)
	return index
}

func (c *claimIndex) View(claim metav1.Object) *model.Object {
	// Drift is told by the hashes and their versions.
	annotations := claim.GetAnnotations()
	maps.DeleteFunc(annotations, func(key, _ string) bool { return !strings.Contains(key, "-hash") })
	return &model.Object{
		APIVersion:  resourceOf(c.kind).GroupVersion().String(),
		Kind:        model.NodeClaim,
		Name:        claim.GetName(),
		Labels:      c.words.Map(claim.GetLabels()),
		Annotations: c.words.Map(annotations),
		Deleting:    claim.GetDeletionTimestamp() != nil,
		Provider:    provider.Core,
	}
}

func (c *claimIndex) Put(claim *model.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Most events are changes of status, which leave the metadata as it was.
	if !reflect.DeepEqual(c.byName[claim.Name], claim) {
		c.byName[claim.Name] = claim
		c.grouped = nil
	}
}

func (c *claimIndex) Remove(claim *model.Object) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byName, claim.Name)
	c.grouped = nil
}

func (c *claimIndex) Replace(claims []*model.Object, _ string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.byName = make(map[string]*model.Object, len(claims))
	for _, claim := range claims {
		c.byName[claim.Name] = claim
	}
	c.grouped = nil
	c.synced = true
}

// Failed keeps the claims through an outage, which ends, and not through a refusal, which may not.
func (c *claimIndex) Failed(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failedOnce = true
	if apierrors.IsForbidden(err) {
		c.synced = false
		clear(c.byName)
	}
}

func (c *claimIndex) hasTried() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tried()
}

// Claims are the metadata of NodeClaims, by the name of their pool and then in name order. They must not be changed.
// The map is nil where the claims cannot be seen.
type Claims map[string][]*model.Object

// Of returns a pool's claims. It is nil only where they cannot be seen.
func (c Claims) Of(pool string) []*model.Object {
	if c != nil && c[pool] == nil {
		return []*model.Object{}
	}
	return c[pool]
}

// Claims returns the cluster's claims from the cache.
func (s *Store) Claims() Claims {
	s.mu.Lock()
	followed := s.kinds[claimsCRD]
	s.mu.Unlock()
	if followed == nil {
		return Claims{}
	}
	return followed.claims.byPool()
}

func (c *claimIndex) byPool() Claims {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.synced {
		return nil
	}
	if c.grouped == nil {
		c.grouped = Claims{}
		for _, name := range slices.Sorted(maps.Keys(c.byName)) {
			claim := c.byName[name]
			pool := claim.Labels[provider.NodePool]
			c.grouped[pool] = append(c.grouped[pool], claim)
		}
	}
	return c.grouped
}
