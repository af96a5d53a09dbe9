package scheduling

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// podReader is how one controller reads pods. The pools of one NodeClass group share it, and with it their demands.
type podReader struct {
	provider provider.ID
	release  release.Release
	// allowlist has the keys that the release knows. It allows all where the provider's release cannot be seen.
	allowlist release.Allowlist
	// catalog is nil if there is none for the provider.
	catalog *catalog.Catalog
}

func (s *Scheduler) readerOf(pool *model.Object) *podReader {
	group := pool.Node.ClassRef.Group
	if known := s.readers[group]; known != nil {
		return known
	}
	running := s.in.World.Release(pool.Provider)
	d := &podReader{
		provider: pool.Provider,
		release:  running,
		catalog:  s.in.Catalog.For(pool.Provider, group),
	}
	if !running.IsAssumed {
		d.allowlist = running.Schema.Kind(model.Group, model.NodePool).Allowlist("v1")
	}
	s.readers[group] = d
	return d
}

// knowsLabel reports whether the provider, in this release, gives its nodes the label without being asked to.
func (d *podReader) knowsLabel(key string) bool {
	label, wellKnown := d.provider.Label(key)
	return wellKnown && label.Source != provider.ClassName && !d.release.Behaviour.LacksLabel(key)
}

// mayKnowLabel reports whether the key may be one of the provider's own, of which we have not heard.
func (d *podReader) mayKnowLabel(key string) bool {
	_, described := d.provider.Label(key)
	return !described && !d.provider.IsCustom(key) && provider.Domain(key) != model.Group
}

// isHardware reports whether the label follows from the instance type.
func (d *podReader) isHardware(key string) bool {
	label, _ := d.provider.Label(key)
	return label.Source == provider.Hardware || d.selectsTypes(key)
}

// selectsTypes reports whether the catalog can judge the label.
func (d *podReader) selectsTypes(key string) bool {
	return d.catalog != nil && d.catalog.Values(key) != nil && supply.Narrows(key, d.provider, d.release)
}

// typesFor returns the catalog's types that may meet the constraints.
func (d *podReader) typesFor(constraints requirement.List) catalog.Types {
	return d.catalog.Matching(slices.DeleteFunc(slices.Clone(constraints), func(c requirement.Constraint) bool { return !d.selectsTypes(c.Key) }))
}
