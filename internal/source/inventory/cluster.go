package inventory

import (
	"cmp"
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// readCluster adds the cluster's CRDs, pools, overlays and classes, and its controller if that can be seen.
func (in *Inventory) readCluster(ctx context.Context) error {
	crds, err := in.Client.CRDs(ctx)
	if err != nil {
		return err
	}
	for _, crd := range crds {
		in.noteStoredVersions(crd)
	}
	in.Installed, err = crdcheck.New(crds)
	if err != nil {
		return err
	}
	if err := in.readLiveObjects(ctx); err != nil {
		return err
	}
	in.foreseeClassStatus()
	in.facts.Claims = func(pool string) []*model.Object { return in.claimsOf(ctx, pool) }
	return in.findController(ctx)
}

// foreseeClassStatus keeps a class in the files from hiding the status of the live one that it is laid over.
func (in *Inventory) foreseeClassStatus() {
	live := model.NewWorld(in.Live, model.Facts{})
	for _, o := range in.Objects {
		stored := live.Get(kinds.Of(o), o.Name)
		if stored != nil {
			cloud.ForeseeStatus(stored, o)
		}
	}
}

func (in *Inventory) readLiveObjects(ctx context.Context) error {
	listed := map[model.GroupKind]bool{}
	for _, kind := range in.Installed.Schema.Kinds() {
		if kind.Name == model.NodeClaim {
			continue
		}
		objects, err := in.Client.Objects(ctx, cluster.Path(kind), cluster.Query{})
		if err != nil {
			return err
		}
		in.Live = append(in.Live, objects...)
		listed[model.GroupKind{Group: kind.Group, Kind: kind.Name}] = true
	}
	in.facts.Listed, in.facts.Served = listed, listed
	return nil
}

// findController looks among all Deployments only if none has the chart's label.
// Without leave to list them, the rules that need the controller are reported as skipped.
func (in *Inventory) findController(ctx context.Context) error {
	const anyNamespace, anyLabels = "", ""
	found, err := in.Client.Controller(ctx, anyNamespace, controller.Selector)
	if found == nil && err == nil {
		found, err = in.Client.Controller(ctx, anyNamespace, anyLabels)
	}
	if apierrors.IsForbidden(err) {
		in.ControllerForbidden = err
		return nil
	}
	in.Controller = found
	return err
}

// EachLiveClaim passes the cluster's claims through one at a time, so that any number of them fits in memory.
func (in *Inventory) EachLiveClaim(ctx context.Context, take func(*model.Object) error) error {
	kind := in.Installed.Schema.Kind(model.Group, model.NodeClaim)
	if kind == nil {
		return nil
	}
	return in.Client.List(ctx, cluster.Path(kind), cluster.Query{}, func(data []byte) error {
		claim, err := model.Decode(data)
		if err != nil {
			return err
		}
		return take(claim)
	})
}

// liveClaims holds the metadata of each pool's claims, once a rule has asked for them.
type liveClaims struct {
	sync.Mutex
	byPool  map[string][]*model.Object
	failure error
}

func (in *Inventory) claimsOf(ctx context.Context, pool string) []*model.Object {
	in.claims.Lock()
	defer in.claims.Unlock()
	claims, isRead := in.claims.byPool[pool]
	if isRead {
		return claims
	}
	claims, err := in.Client.Claims(ctx, in.Installed.Schema, pool)
	if !apierrors.IsForbidden(err) {
		in.claims.failure = cmp.Or(in.claims.failure, err)
	}
	if in.claims.byPool == nil {
		in.claims.byPool = map[string][]*model.Object{}
	}
	in.claims.byPool[pool] = claims
	return claims
}

// Failure returns the first error of a read that a rule asked for.
func (e *Environment) Failure() error { return e.all.inventory.claims.failure }
