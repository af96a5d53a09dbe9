package release

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The names under which the table records the CEL rules that we recognise.
const (
	checkInHasValues      = "in-has-values"
	checkNotInHasValues   = "notin-has-values"
	checkExclusiveBounds  = "exclusive-bounds"
	checkInclusiveBounds  = "inclusive-bounds"
	checkMinValues        = "min-values"
	checkScheduleDuration = "schedule-with-duration"
	checkStaticLimits     = "static-limits"
	checkStaticWeight     = "static-weight"
	checkOnePrice         = "one-price"
)

// checkShapes recognise the rules on requirements, budgets and specs, which need no fields or values of their own.
var checkShapes = sync.OnceValue(func() []shape {
	const (
		exclusive = `{x}.operator == "Gt" || {x}.operator == "Lt"`
		inclusive = exclusive + ` || {x}.operator == "Gte" || {x}.operator == "Lte"`
		oneNumber = `({x}.values.size() == 1 && int({x}.values[0]) >= 0)`
		onlyNodes = `!has(self.limits) || size(self.limits) == 0 || (size(self.limits) == 1 && "nodes" in self.limits)`
	)
	return []shape{
		{checkInHasValues, compileShape(`self.all({x}, {x}.operator == "In" ? {x}.values.size() != 0 : true)`)},
		{checkNotInHasValues, compileShape(`self.all({x}, {x}.operator == "NotIn" ? {x}.values.size() != 0 : true)`)},
		{checkExclusiveBounds, compileShape(`self.all({x}, (` + exclusive + `) ? ` + oneNumber + ` : true)`)},
		{checkInclusiveBounds, compileShape(`self.all({x}, (` + inclusive + `) ? ` + oneNumber + ` : true)`)},
		{checkMinValues, compileShape(`self.all({x}, ({x}.operator == "In" && has({x}.minValues)) ? {x}.values.size() >= {x}.minValues : true)`)},
		{checkScheduleDuration, compileShape(`self.all({x}, has({x}.schedule) == has({x}.duration))`)},
		{checkStaticLimits, compileShape(`!has(self.replicas) || (` + onlyNodes + `)`)},
		{checkStaticWeight, compileShape(`!has(self.replicas) || !has(self.weight)`)},
		{checkOnePrice, compileShape(`!has(self.price) || !has(self.priceAdjustment)`)},
	}
})

// These match a compact rule.
var (
	fixedPresence = regexp.MustCompile(`^has\(self\.(\w+)\)==has\(oldSelf\.\w+\)$`)
	fixedChoice   = regexp.MustCompile(`^\(has\(oldSelf\.(\w+)\)&&has\(self\.\w+\)\)\|\|\(has\(oldSelf\.(\w+)\)&&has\(self\.\w+\)\)$`)
	bannedNames   = regexp.MustCompile(`^self\.all\(x,!\(xin\[([^\]]*)\]\)\)$`)
	everyMapKey   = regexp.MustCompile(`^self\.all\(x,(.*)\)$`)
	keyTerm       = regexp.MustCompile(`^(?:(?:self|x)in\[([^\]]*)\]|(!?)(?:self|x)\.find\("\^\(\[\^/\]\+\)"\)\.endsWith\("([^"]+)"\)|(?:self|x)!="([^"]+)")$`)
)

// recognise records what a CEL rule says, if it has a shape that is known.
func (n *node) recognise(rule string) {
	keys, isKeyRule := parseKeyRule(rule)
	if isKeyRule {
		n.Keys = append(n.Keys, keys)
		return
	}
	rule = compact(rule)
	for _, check := range checkShapes() {
		_, fits := check.match(rule)
		if fits {
			n.Checks = append(n.Checks, check.form)
			return
		}
	}
	fixed := fixedPresence.FindStringSubmatch(rule)
	banned := bannedNames.FindStringSubmatch(rule)
	c, isConstraint := parseConstraint(rule)
	switch {
	case rule == `self!=""` || rule == `self.size()!=0`:
		n.MinSize = max(n.MinSize, 1)
	case fixed != nil:
		n.FixedPresence = append(n.FixedPresence, fixed[1])
	case fixedChoice.MatchString(rule):
		n.FixedPresence = append(n.FixedPresence, fixedChoice.FindStringSubmatch(rule)[1:]...)
	case rule == "self==oldSelf" && n.Type != typeObject:
		n.Immutable = true
	case banned != nil:
		for _, name := range quotedList(banned[1]) {
			n.Keys = append(n.Keys, keyRule{Key: name})
		}
	case isConstraint:
		n.Constraints = append(n.Constraints, c)
	}
}

// parseKeyRule reads alternatives of which exactly one refuses something, while the others make exceptions to it.
func parseKeyRule(cel string) (rule keyRule, recognised bool) {
	cel = compact(cel)
	everyKey := everyMapKey.FindStringSubmatch(cel)
	if everyKey != nil {
		cel = everyKey[1]
	}
	refusals := 0
	for term := range strings.SplitSeq(cel, "||") {
		parts := keyTerm.FindStringSubmatch(term)
		if parts == nil {
			return keyRule{}, false
		}
		list := parts[1]
		negated := parts[2] != ""
		domain := parts[3]
		key := parts[4]
		switch {
		case key != "" || negated:
			rule.Key = key
			rule.Domain = domain
			refusals++
		case domain != "":
			rule.ExceptDomains = append(rule.ExceptDomains, domain)
		default:
			rule.Except = append(rule.Except, quotedList(list)...)
		}
	}
	slices.Sort(rule.Except)
	rule.Except = slices.Compact(rule.Except)
	return rule, refusals == 1
}

func quotedList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '"' })
}
