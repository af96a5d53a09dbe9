package mutate

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/plumbline-k8s/plumbline/internal/rules/schema"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// planBound deals with a Gte or Lte, which releases before 1.9 lack.
func (p *planner) planBound(entry requirement.Entry, by refuser) {
	if slices.Equal(entry.Values, []string{""}) {
		return // a number where a string belongs, which the schema reports in better words
	}
	_, wellFormed := entry.Bound()
	change, exact := p.exclusiveForm(entry)
	isSame := func(e requirement.Entry) bool { return isSameEntry(e, entry) }
	isLeftAlone := by == byTarget && p.Stored != nil && p.Stored.Pool != nil && slices.ContainsFunc(p.Stored.Entries, isSame)
	var remedy string
	switch {
	case !wellFormed:
		remedy = "Use Gt or Lt, with one whole number of 0 or more."
	case !exact:
		remedy = "It has no exact form with Gt or Lt: use Exists, or move to 1.9 or later."
	case p.Mode.includes(Lossless) && !isLeftAlone && !p.Object.Provider.Traits().Managed:
		message := fmt.Sprintf("%s %s rewritten as %s, which means the same, since %s has no %s.", entry, p.tense(), change.condition(), p.name(by), entry.Operator)
		p.change(change, message, "Write it that way in the source.")
		return
	default:
		remedy = fmt.Sprintf("Write %s, which means the same, or move to 1.9 or later.", change.condition())
	}
	p.keep(entry, schema.Violation, entry.String(), by, remedy)
}

// exclusiveForm returns what means the same as the bound without Gte or Lte, if anything does.
func (p *planner) exclusiveForm(entry requirement.Entry) (change Change, exact bool) {
	n, _ := entry.Bound()
	if isProperBound(entry) && entry.Operator == requirement.Gte {
		return Change{Entry: entry, Operator: requirement.Gt, Values: []string{strconv.FormatInt(n-1, 10)}}, true
	}
	if isProperBound(entry) {
		return Change{Entry: entry, Operator: requirement.Lt, Values: []string{strconv.FormatInt(n+1, 10)}}, true
	}
	// Gt -1 is refused. Where the value is a number anyway, all that such a bound adds is that the label exists.
	label, _ := p.Object.Provider.Label(entry.Key)
	boundsTheKey := func(e requirement.Entry) bool { return e.Key == entry.Key && isProperBound(e) }
	isNumber := label.Numeric || slices.ContainsFunc(p.Object.Entries, boundsTheKey)
	return Change{Entry: entry, Operator: requirement.Exists}, isNumber
}

// isProperBound reports whether the entry is a bound that Gt or Lt can say.
func isProperBound(e requirement.Entry) bool {
	n, wellFormed := e.Bound()
	isAtAnEnd := e.Operator == requirement.Gte && n <= 0 || e.Operator == requirement.Lte && n == math.MaxInt64
	return wellFormed && !isAtAnEnd
}
