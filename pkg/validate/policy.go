package validate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Off silences a rule in a Policy.
const Off finding.Severity = "off"

// Policy is the user's say in what findings cost.
type Policy struct {
	// Rules sets the severity of every finding of a rule, or turns it Off.
	Rules map[string]finding.Severity
	// WarnOnly admits every write.
	WarnOnly bool
	// ExemptUsers are warned and never refused.
	ExemptUsers []string
	// KarpenterUsers send claims that count as Karpenter's own, owned by a pool or not.
	KarpenterUsers []string
}

func (p Policy) check() error {
	levels := []finding.Severity{finding.Error, finding.Warning, finding.Note, Off}
	for _, name := range slices.Sorted(maps.Keys(p.Rules)) {
		if _, err := Lookup(name); err != nil {
			return err
		}
		if !slices.Contains(levels, p.Rules[name]) {
			return fmt.Errorf("rule %s is set to %s: use error, warning, note or off", name, text.Quote(string(p.Rules[name])))
		}
	}
	return nil
}

// IsKarpenters reports whether the object is a claim that Karpenter made.
func (p Policy) IsKarpenters(o *model.Object, user string) bool {
	return o.PoolOwned || o.Kind == model.NodeClaim && slices.Contains(p.KarpenterUsers, user)
}

// MayRefuse reports whether an error may stop this user's write.
func (p Policy) MayRefuse(o *model.Object, user string) bool {
	return !p.WarnOnly && !o.Deleting && !p.IsKarpenters(o, user) && !slices.Contains(p.ExemptUsers, user)
}

// Heeded returns the skips of the rules that are not turned off.
func (p Policy) Heeded(skips ...finding.Skip) []finding.Skip {
	return slices.DeleteFunc(slices.Clone(skips), func(skip finding.Skip) bool { return p.Rules[skip.Rule] == Off })
}
