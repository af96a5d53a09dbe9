package validate

import (
	"fmt"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var duration = Rule{
	Name: "duration", Severity: finding.Error, Kinds: poolsAndClaims,
	Summary: "A duration overflows, or expireAfter is zero. A lifetime under an hour, or a grace period under 30 seconds, is a warning.",
	Karpenter: "One duration over 292 years makes every list of that kind undecodable: new objects go unseen, and after a restart nothing launches. " +
		"Expiry is forceful and ignores budgets, and zero does not mean never.",
	Example: example("0s", "Never", examplePool("expireAfter: 0s")),
	run: func(p *pass) {
		node := p.Object.Node
		expiry, grace := p.Object.NodeField("expireAfter"), p.Object.NodeField("terminationGracePeriod")
		switch lifetime, set := p.parseDuration(expiry, node.ExpireAfter); {
		case set && lifetime == 0:
			p.report(fault{severity: finding.Error, field: expiry, message: "expireAfter is zero, so every node is deleted as soon as it is requested.", remedy: "For no expiry, write Never."})
		case set && lifetime < time.Hour:
			p.report(fault{
				severity: finding.Warning, field: expiry, remedy: "Use hours, such as 720h for 30 days; m is minutes.",
				message: fmt.Sprintf("every node is drained %s after it is requested, whatever the budgets say.", node.ExpireAfter),
			})
		}
		if period, set := p.parseDuration(grace, node.TerminationGracePeriod); set && period < 30*time.Second {
			p.report(fault{
				severity: finding.Warning, field: grace, remedy: "Allow the longest shutdown of your pods, or leave the field out to wait for them.",
				message: fmt.Sprintf("pods are deleted by force %s after a drain starts, whatever their own grace period and disruption budget.", node.TerminationGracePeriod),
			})
		}
		if p.Object.Pool != nil {
			p.parseDuration("spec.disruption.consolidateAfter", p.Object.Pool.ConsolidateAfter)
		}
		for _, b := range p.budgets {
			p.parseDuration(b.Field+".duration", b.Duration)
		}
	},
}

// parseDuration reports a duration that Karpenter cannot decode.
func (p *pass) parseDuration(field, written string) (d time.Duration, set bool) {
	if written == "" || written == "Never" || p.Object.IsPlaceholder(written) {
		return 0, false
	}
	d, err := time.ParseDuration(written)
	if err != nil {
		p.report(fault{
			severity: finding.Error, field: field, remedy: "Write at most 2562047h, or Never where that is allowed.",
			message: fmt.Sprintf("%s does not fit a Go duration, so Karpenter can no longer read any %s, and launches nothing after its next restart.", text.Quote(written), p.Object.Kind),
		})
	}
	return d, err == nil
}
