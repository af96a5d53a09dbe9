package controller

import (
	"maps"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// The feature gates that rules refer to.
const (
	NodeOverlay         = "NodeOverlay"
	NodeRepair          = "NodeRepair"
	ReservedCapacity    = "ReservedCapacity"
	StaticCapacity      = "StaticCapacity"
	TerminateFirstDrift = "TerminateFirstDrift"
)

// IsOn reports whether a gate is known to be on.
func IsOn(facts model.Facts, gate string) bool { return facts.FeatureGates[gate] }

// IsOff reports whether a gate is known to be off.
func IsOff(facts model.Facts, gate string) bool {
	on, isKnown := facts.FeatureGates[gate]
	return isKnown && !on
}

// RepairsWithinBudgets reports whether node repair is known to be on, in a controller that holds it to the budgets.
func RepairsWithinBudgets(facts model.Facts) bool {
	return IsOn(facts, NodeRepair) && facts.Version.Has(release.KnowsUnhealthy)
}

// allGates returns every gate with its default applied.
func allGates(running *container, c *model.Controller) map[string]bool {
	gates := map[string]bool{}
	// The defaults of a release that we do not know may have changed.
	if !c.Version.IsZero() && c.Version.Supported() == nil {
		gates = c.Version.Behaviour().FeatureGates
	}
	maps.Copy(gates, providerGates(running, c.Version))
	maps.Copy(gates, c.SetGates)
	return gates
}

func providerGates(running *container, version release.ID) map[string]bool {
	gates := map[string]bool{}
	for _, id := range provider.Known() {
		variable := id.Traits().GatesVariable
		written, isSeen := running.setting(variable)
		if variable == "" || !isSeen {
			continue
		}
		own := version
		own.Provider = id
		if !version.IsZero() && own.Supported() == nil {
			maps.Copy(gates, own.Behaviour().ProviderGates)
		}
		maps.Copy(gates, parseGates(written))
	}
	return gates
}

func parseGates(written string) map[string]bool {
	gates := map[string]bool{}
	for pair := range strings.SplitSeq(written, ",") {
		name, value, _ := strings.Cut(pair, "=")
		on, err := strconv.ParseBool(strings.TrimSpace(value))
		if err == nil {
			gates[strings.TrimSpace(name)] = on
		}
	}
	return gates
}
