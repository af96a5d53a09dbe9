package requirements

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/wording"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var invalidValue = &rule.Rule{
	Name: "invalid-value", Severity: finding.Error, Kinds: rule.OwnKinds,
	Summary:   "A value that the label can never have. It is a warning while the entry has another value that is valid.",
	Karpenter: "Values are compared as text, so x86_64, Spot and 16Gi match nothing, and Gt never matches a word. The pool stays Ready, except for an unknown capacity type or tenancy.",
	Example:   example.Replacing("x86_64", "amd64", example.Pool(example.Entry(provider.Arch, "In", "x86_64"))),
	Run: func(p *rule.Pass) {
		for entry, label := range p.Entries {
			switch {
			case entry.Operator.IsBound() && label.Words && !matchesNodesWithout(p, label):
				p.Report(rule.Fault{
					Severity: finding.Error, Field: entry.Field, Subject: rule.OnLabel(label.Key),
					Cause:       fmt.Sprintf("%s compares numbers, but the values of this label are words", entry),
					Consequence: p.NeverWorks(), Remedy: numericAlternative(p.Provider, label),
				})
			case entry.Operator == requirement.DoesNotExist && isOnEveryNode(p, label):
				p.Report(rule.Fault{
					Severity: finding.Error, Field: entry.Field, Subject: rule.OnLabel(label.Key),
					Cause:       fmt.Sprintf("%s can never hold, since every node has this label", entry),
					Consequence: p.NeverWorks(), Remedy: "Remove the entry, or use NotIn with the values to avoid.",
				})
			case listsValues(entry) && (label.Closed || label.Numeric):
				checkValues(p, entry, label)
			}
		}
	},
}

// matchesNodesWithout reports whether a NotIn beside the entry makes Karpenter take the nodes that lack the label.
func matchesNodesWithout(p *rule.Pass, label provider.Label) bool {
	return label.Optional && p.Object.Requirements.Set(label.Key).MatchesAbsent()
}

func isOnEveryNode(p *rule.Pass, label provider.Label) bool {
	switch {
	case label.Source == 0 || label.Optional || !p.Provider.IsKnown():
		return false
	case p.Provider.Traits().Managed && provider.ForKey(label.Key).IsKnown():
		return false // nobody can read what that controller puts on its instance types
	case p.Object.Kind == model.NodeClaim:
		return label.Key != provider.NodePool && label.Source != provider.ClassName
	}
	return true
}

func listsValues(entry requirement.Entry) bool {
	return entry.Operator == requirement.In || entry.Operator == requirement.NotIn
}

func checkValues(p *rule.Pass, entry requirement.Entry, label provider.Label) {
	known := runtimecheck.KnownValues(label, p.Release)
	var bad []string
	for _, value := range entry.Values {
		if label.Closed && !slices.Contains(known, value) || label.Numeric && !runtimecheck.IsNumber(value) {
			bad = append(bad, value)
		}
	}
	isMalformed := func(value string) bool { return !runtimecheck.IsLabelValue(value) }
	leftToRuntimeInvalid := p.Object.Kind != model.NodeClaim && slices.ContainsFunc(bad, isMalformed)
	if bad == nil || leftToRuntimeInvalid {
		return
	}
	f := rule.Fault{
		Severity: finding.Warning, Field: entry.Field, Subject: rule.OnLabel(label.Key),
		Cause: label.Key + " is never " + text.Or(bad), Consequence: othersCount,
	}
	meant := intended(bad[0], known)
	switch {
	case !label.Closed:
		f.Remedy = wording.NumberRemedy(bad[0], label)
	case meant != "":
		f.Remedy = fmt.Sprintf("Write %s for %s.", meant, text.Some(bad[:1]))
	case len(known) == 1 && label.Optional:
		f.Remedy = "Its only value is " + known[0] + ". For the other nodes, use the operator DoesNotExist."
	default:
		f.Remedy = "Use " + text.Or(known) + "."
	}
	switch {
	case meant == "" && label.Closed && p.MayKnowMoreValues(label.Key):
		f.Consequence = rule.Effect("it matches nothing unless your provider or release adds it")
	case entry.Operator == requirement.NotIn:
		f.Consequence = excludesNothing
	case len(bad) == len(entry.Values):
		f.Severity = finding.Error
		f.Consequence = p.NeverWorks()
		if meant == "" && label.Closed && provider.ForKey(label.Key).IsKnown() {
			f.Remedy += " " + wording.OtherRelease
		}
	}
	p.Report(f)
}

var (
	othersCount     = rule.Effect("only the other values count")
	excludesNothing = rule.Effect("listing that in NotIn excludes nothing")
)

// numericSiblings maps the last word of a key whose values are words to that of the key on which a bound makes sense.
var numericSiblings = map[string]string{"size": "cpu", "type": "cpu", "family": "generation", "category": "generation", "name": "count"}

func numericAlternative(id provider.ID, label provider.Label) string {
	lastWord := strings.LastIndexByte(label.Key, '-') + 1
	sibling, exists := id.Label(label.Key[:lastWord] + numericSiblings[label.Key[lastWord:]])
	if exists {
		return "List the values with In, or put the bound on " + sibling.Key + "."
	}
	return "List the values with In or NotIn."
}
