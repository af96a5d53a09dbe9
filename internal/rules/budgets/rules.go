// Package budgets holds the rules on a pool's disruption budgets.
package budgets

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/budget"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Rules lists the rules of this package, causes before their effects.
func Rules() []*rule.Rule {
	return []*rule.Rule{budgetInvalid, budgetNeverLifts, budgetNoEffect, budgetOverrun, budgetGap}
}

const listField = "spec.disruption.budgets"

// endless is the subject of a freeze that never lifts, which explains why the other budgets do not count.
var endless = rule.Subject{Topic: rule.BudgetCover}

// repairReasons is Unhealthy where it counts, and otherwise empty.
func repairReasons(p *rule.Pass) []string {
	if controller.RepairsWithinBudgets(p.Facts) && p.Release.Has(release.KnowsUnhealthy) {
		return []string{budget.Unhealthy}
	}
	return nil
}

// reasons lists those for which the pool's nodes can be disrupted.
func reasons(p *rule.Pass) []string {
	return append(budget.Reasons(p.Object.Pool), repairReasons(p)...)
}

// areSound reports whether every budget can be reasoned about.
func areSound(p *rule.Pass) bool {
	if p.Budgets.Broken() {
		return false
	}
	for _, b := range p.Budgets {
		isErrorInIt := func(f rule.Fault) bool { return f.Severity == finding.Error && field.Within(f.Field, b.Field) }
		isUnresolved := p.Object.IsPlaceholder(b.Duration) || slices.ContainsFunc(b.Reasons, p.Object.IsPlaceholder)
		if isUnresolved || slices.ContainsFunc(p.Faults, isErrorInIt) {
			return false
		}
	}
	return true
}
