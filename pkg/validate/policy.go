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
	for _, name := range slices.Sorted(maps.Keys(p.Rules)) {
		if _, err := Lookup(name); err != nil {
			return err
		}
		if level := p.Rules[name]; !slices.Contains([]finding.Severity{finding.Error, finding.Warning, finding.Note, Off}, level) {
			return fmt.Errorf("rule %s is set to %s: use error, warning, note or off", name, text.Quote(string(level)))
		}
	}
	return nil
}

// Apply sets the finding's severity and reports whether it is to be shown. The object may be nil.
func (p Policy) Apply(f *finding.Finding, o *model.Object) bool {
	if level, set := p.Rules[f.Rule]; set {
		f.Severity = level
	}
	if f.Rule == nodesReplaced.Name || f.Rule == stripped.Name {
		soften(f, "") // these tell of an effect, not of a fault
	}
	return f.Severity != Off && (o == nil || !o.Ignores(f.Rule))
}

// IsKarpenters reports whether the object is a claim that Karpenter made.
func (p Policy) IsKarpenters(o *model.Object, user string) bool {
	return o.PoolOwned || o.Kind == model.NodeClaim && slices.Contains(p.KarpenterUsers, user)
}

// MayRefuse reports whether an error may stop this user's write.
func (p Policy) MayRefuse(o *model.Object, user string) bool {
	return !p.WarnOnly && !o.Deleting && !p.IsKarpenters(o, user) && !slices.Contains(p.ExemptUsers, user)
}
