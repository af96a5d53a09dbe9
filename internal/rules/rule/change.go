package rule

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Change is the change that an object is written or removed in.
type Change struct {
	*impact.Change
	blamed map[blame]bool
}

type blame struct {
	rule     *Rule
	workload model.WorkloadRef
}

// Blame records that the running rule has named the workload in a finding on the object. It returns false if it had already.
func (p *Pass) Blame(w model.WorkloadRef) bool {
	if p.Change.blamed == nil {
		p.Change.blamed = map[blame]bool{}
	}
	key := blame{p.running, w}
	isNew := !p.Change.blamed[key]
	p.Change.blamed[key] = true
	return isNew
}

// IsRemoved reports whether the object under review is the one that goes.
func (p *Pass) IsRemoved() bool {
	return p.Change != nil && slices.Contains(p.Change.Removed, p.Object)
}

// NodesOf returns the claims of a pool that are not being deleted, and false if they cannot be counted.
// Where a cluster's could not be read, it skips the running rule too.
func (p *Pass) NodesOf(pool string) (nodes []*model.Object, areCounted bool) {
	if p.Facts.Claims == nil {
		return nil, false
	}
	claims := p.Facts.Claims(pool)
	if claims == nil {
		p.Skip("the pool's NodeClaims could not be read")
		return nil, false
	}
	return slices.DeleteFunc(slices.Clone(claims), func(claim *model.Object) bool { return claim.Deleting }), true
}
