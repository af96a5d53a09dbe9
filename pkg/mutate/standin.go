package mutate

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// mostRequirements is the CRDs' limit on the length of a list of requirements.
const mostRequirements = 100

// standIn is a requirement on an allowed key that selects the instance types which the entries on a refused key do.
type standIn struct {
	requirement.Entry
	// lack says why there is none. It is a clause, or "".
	lack string
}

// standInFor works out one stand-in for all the entries on a hardware key.
func (p *planner) standInFor(key string) standIn {
	constraint := p.Object.Requirements.Get(key)
	types := p.Catalog.For(p.Object.Provider, p.Object.Node.ClassRef.Group)
	switch {
	case constraint.MinValues > 0:
		return standIn{lack: "no other key can carry its minValues"}
	case slices.ContainsFunc(constraint.Entries, isUnreadable):
		return standIn{lack: "its values cannot be read"}
	case constraint.Entries[0].IsLabel && requirementCount(p.Object) >= mostRequirements:
		return standIn{lack: "the pool has no room for one more requirement"}
	case types == nil:
		return standIn{lack: "Plumbline has no catalog of the provider's instance types"}
	}
	candidates := types.Matching(p.otherHardware(key))
	if candidates.Stating(key).Len() < candidates.Len() {
		return standIn{lack: "Plumbline's catalog does not state that label for every instance type"}
	}
	selected := candidates.Intersect(types.Select(key, constraint.Set))
	if selected.Empty() {
		return standIn{lack: "it leaves no instance type of Plumbline's catalog"}
	}
	keys := p.Object.Provider.Traits().Hardware
	for _, group := range []string{keys.Successors[key], keys.Family} {
		values := selected.Values(group)
		inGroups := candidates.Intersect(types.Select(group, requirement.OneOf(values...)))
		if values != nil && slices.Equal(inGroups.Names(), selected.Names()) && p.allowsKey(group) {
			return standIn{Entry: requirement.Entry{Key: group, Operator: requirement.In, Values: values}}
		}
	}
	nameKey := provider.InstanceType
	if keys.Name != "" && p.allowsKey(keys.Name) {
		nameKey = keys.Name
	}
	return standIn{Entry: requirement.Entry{Key: nameKey, Operator: requirement.In, Values: slices.Sorted(slices.Values(selected.Names()))}}
}

// otherHardware returns the constraints that keep a stand-in short. It leaves out those that go too, and ratings, which
// the catalog may have wrong.
func (p *planner) otherHardware(key string) requirement.List {
	return slices.DeleteFunc(slices.Clone(p.Object.Requirements), func(c requirement.Constraint) bool {
		label, _ := p.Object.Provider.Label(c.Key)
		return c.Key == key || !p.allowsKey(c.Key) || label.Source != provider.Hardware || label.Revisable || slices.ContainsFunc(c.Entries, isUnreadable)
	})
}

func (p *planner) allowsKey(key string) bool {
	return p.installed.AllowsKey(key) && p.target.AllowsKey(key)
}

// isUnreadable is true of an entry whose set of values would only be a guess.
func isUnreadable(e requirement.Entry) bool {
	switch e.Operator {
	case requirement.Exists, requirement.DoesNotExist:
		return false
	case requirement.In, requirement.NotIn:
		return e.Unresolved || len(e.Values) == 0
	}
	_, isBound := e.Bound()
	return !isBound
}

func requirementCount(o *model.Object) int {
	if o.Pool == nil {
		return len(o.Entries)
	}
	return len(o.Entries) - len(o.Pool.TemplateLabels)
}

// wouldReplaceNodes reports whether a node of the stored pool does not fit the stand-in, or whether that cannot be seen.
func (p *planner) wouldReplaceNodes(s standIn) bool {
	if p.Claims == nil {
		return true
	}
	return slices.ContainsFunc(p.Claims, func(claim *model.Object) bool {
		value, isLaunched := claim.Labels[s.Key]
		return isLaunched && !claim.Deleting && !slices.Contains(s.Values, value)
	})
}
