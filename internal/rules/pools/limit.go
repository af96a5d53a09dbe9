package pools

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var limit = &rule.Rule{
	Name: "limit", Severity: finding.Error, Kinds: rule.Pools,
	Summary:   "A limit is negative, names no resource, has the wrong unit, or is below the smallest node. Only a negative one is an error.",
	Karpenter: "A limit on a name that no node reports is never enforced. One below every allowed node launches nothing, while the pool stays Ready. Zero pauses a pool, and is taken as meant.",
	Example:   example.Replacing("800", "800Gi", example.Pool("limits: {cpu: 200, memory: 800}")),
	Run: func(p *rule.Pass) {
		for _, name := range slices.Sorted(maps.Keys(p.Object.Pool.Limits)) {
			if f := limitFault(p, name); f != nil {
				f.Field = "spec.limits[" + name + "]"
				p.Report(*f)
			}
		}
	},
}

func limitFault(p *rule.Pass, name string) *rule.Fault {
	if p.Object.IsPlaceholder(name) {
		return nil
	}
	if remedy := resourceNameRemedy(p.World, name); remedy != "" {
		return limitWarning("no node reports a resource named "+text.Quote(name), rule.Effect("this limit is never enforced"), remedy)
	}
	amount, isQuantity := p.Object.Pool.Limits[name].Value()
	switch {
	case !isQuantity || amount == 0:
		return nil
	case amount < 0:
		return &rule.Fault{
			Severity: finding.Error, Cause: "the limit on " + name + " is negative",
			Consequence: p.NeverWorks(), Remedy: "For no limit, remove it; to pause the pool, write 0.",
		}
	}
	return sizeFault(p, name, amount)
}

func limitWarning(cause string, consequence rule.Consequence, remedy string) *rule.Fault {
	return &rule.Fault{Severity: finding.Warning, Cause: cause, Consequence: consequence, Remedy: remedy}
}

func sizeFault(p *rule.Pass, name string, amount float64) *rule.Fault {
	const leastBytesOfANode = 256 << 20
	written := text.Cut(string(p.Object.Pool.Limits[name]), 30)
	unit := p.Object.Pool.Limits[name].Unit()
	stated := name + ": " + written
	isBytes := name == "memory" || name == "ephemeral-storage"
	hasByteUnit := unit != "" && unit != "m" && unit != "k"
	switch {
	case name == "nodes" && p.Object.Pool.Replicas == nil && !p.Release.Has(release.LimitsDynamicNodes):
		cause := fmt.Sprintf("%s enforces limits.nodes on a pool without replicas only once it is exceeded", p.Release.ID)
		return limitWarning(cause, rule.Effect("one burst of pods can take the pool well past it"), "Limit cpu instead, or upgrade to 1.11.")
	case isBytes && amount < leastBytesOfANode:
		return limitWarning(stated+", counted in bytes, is less than any node has", p.NeverWorks(), "Give the unit, as in "+strings.TrimSuffix(written, unit)+"Gi.")
	case !isBytes && hasByteUnit && slices.Contains(plainResources, name):
		return limitWarning(fmt.Sprintf("%s is a count of %.0f", stated, amount), rule.Effect("it limits nothing"), "Write a plain number.")
	case !isBytes && amount < 1:
		return limitWarning(stated+" is less than one, and the limit is on whole nodes", p.NeverWorks(), "Write the total for the pool, as a whole number.")
	case amount < smallestNode(p, name):
		return limitWarning(stated+" is too little for the smallest instance type that this pool allows", p.NeverWorks(), "Raise the limit, or allow smaller types.")
	}
	return nil
}

// smallestNode returns the least of a resource that an allowed instance type has, or zero if that is not known.
func smallestNode(p *rule.Pass, resource string) float64 {
	// The provider holds back a share of the nominal memory.
	const usableBytesPerMiB = 0.9 * (1 << 20)
	if p.Catalog == nil || reach.NamesUnknown(p.Catalog, p.Provider, p.Object.Requirements) {
		return 0
	}
	keys := p.Provider.Traits().Hardware
	least := func(key string) float64 {
		amount, _ := reach.LeastOfAll(p.Catalog, p.Types, key)
		return float64(amount)
	}
	switch resource {
	case "cpu":
		return least(keys.CPU)
	case "memory":
		return least(keys.Memory) * usableBytesPerMiB
	case "nvidia.com/gpu", "amd.com/gpu":
		return least(keys.GPUCount)
	}
	return 0
}
