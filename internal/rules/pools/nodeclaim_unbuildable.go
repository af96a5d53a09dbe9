package pools

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var nodeClaimUnbuildable = &rule.Rule{
	Name: "nodeclaim-unbuildable", Severity: finding.Error, Kinds: rule.PoolsAndClaims,
	Summary:   "The API server would refuse the NodeClaims or Nodes that Karpenter makes from this object.",
	Karpenter: "The pool is Ready, and only the log tells that each claim is refused. With a bad taint value the instance launches, and its Node never registers.",
	Example:   example.Replacing("team/search", "team-search", example.Pool("taints: [{key: dedicated, value: team/search, effect: NoSchedule}]")),
	Run: func(p *rule.Pass) {
		checkTaintValues(p)
		if p.Object.Pool == nil {
			return
		}
		checkNameLength(p, "metadata.name", "pool's name", p.Object.Name)
		if p.Release.Has(release.WritesClassKey) {
			checkNameLength(p, p.Object.NodeField("nodeClassRef.name"), "class's name", p.Object.Node.ClassRef.Name)
		}
		checkTemplateAnnotations(p)
		checkRequirementCount(p)
	},
}

func checkTaintValues(p *rule.Pass) {
	for _, taint := range p.Taints() {
		if runtimecheck.IsLabelValue(taint.Value) || p.Object.IsPlaceholder(taint.Value) {
			continue
		}
		p.Report(rule.Fault{
			Severity: finding.Error, Field: taint.Field + ".value", Subject: rule.OnTaint(taint.Key),
			Cause:       fmt.Sprintf("a Node may not have the taint %s with the value %s", taint.Key, text.Quote(taint.Value)),
			Consequence: rule.NoLaunch("instances launch and never register"), Remedy: runtimecheck.ValueRemedy,
		})
	}
}

func refuseClaims(p *rule.Pass, field, cause, remedy string) {
	p.Report(rule.Fault{
		Severity: finding.Error, Field: field,
		Cause: cause, Consequence: rule.NoLaunch("the API server refuses every NodeClaim of this pool"), Remedy: remedy,
	})
}

func checkNameLength(p *rule.Pass, field, what, name string) {
	const longestLabelValue = 63
	if len(name) > longestLabelValue && !p.Object.IsPlaceholder(name) {
		cause := fmt.Sprintf("the %s has %d characters and becomes a label value, which may have %d", what, len(name), longestLabelValue)
		refuseClaims(p, field, cause, "Use a shorter name.")
	}
}

func checkTemplateAnnotations(p *rule.Pass) {
	const field, mostKiB = "spec.template.metadata.annotations", 256
	annotations := p.Object.Pool.TemplateAnnotations
	size := 0
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		size += len(key) + len(annotations[key])
		if !runtimecheck.IsLabelKey(strings.ToLower(key)) && !p.Object.IsPlaceholder(key) {
			refuseClaims(p, field+"["+key+"]", text.Quote(key)+" is not a valid annotation key", runtimecheck.KeyRemedy)
		}
	}
	if size > mostKiB<<10 {
		refuseClaims(p, field, fmt.Sprintf("the annotations take %d KiB, and an object may have %d", size>>10, mostKiB), "Shorten them.")
	}
}

func checkRequirementCount(p *rule.Pass) {
	const most = 100
	count := claimRequirements(p.Object, p.Release)
	if count > most {
		cause := fmt.Sprintf("requirements, template labels and Karpenter's own keys add up to %d entries, and a NodeClaim may have %d", count, most)
		refuseClaims(p, p.Object.NodeField("requirements"), cause, fmt.Sprintf("Remove at least %d of the labels or requirements.", count-most))
	}
}

// claimRequirements counts the fewest entries that Karpenter writes into a claim; pods may add more.
func claimRequirements(pool *model.Object, r release.Release) int {
	count := len(pool.Requirements)
	add := func(key string) {
		if pool.Requirements.Get(key) == nil {
			count++
		}
	}
	add(provider.NodePool)
	if r.Has(release.WritesClassKey) {
		add(pool.Node.ClassRef.LabelKey())
	}
	isDynamic := pool.Pool.Replicas == nil
	if isDynamic {
		add(provider.InstanceType)
	}
	if !r.Has(release.WritesInclusiveBounds) {
		return count
	}
	if isDynamic {
		add(provider.CapacityType)
	}
	for _, c := range pool.Requirements {
		if isRange(c) {
			count++ // it is written as two entries
		}
	}
	return count
}

func isRange(c requirement.Constraint) bool {
	isLowerBound := func(e requirement.Entry) bool { return e.Operator == requirement.Gt || e.Operator == requirement.Gte }
	_, high, isBounded := c.Set.Bounds()
	return isBounded && high < math.MaxInt64 && slices.ContainsFunc(c.Entries, isLowerBound)
}
