package release

import (
	"regexp"
	"slices"
	"strings"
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

// The shapes match a rule with its spaces removed and its quotes made double.
var (
	checkShapes = []struct {
		name  string
		shape *regexp.Regexp
	}{
		{checkInHasValues, regexp.MustCompile(`^self\.all\(\w+,\w+\.operator=="In"\?\w+\.values\.size\(\)!=0:true\)$`)},
		{checkNotInHasValues, regexp.MustCompile(`^self\.all\(\w+,\w+\.operator=="NotIn"\?\w+\.values\.size\(\)!=0:true\)$`)},
		{checkExclusiveBounds, regexp.MustCompile(`^self\.all\(\w+,\((\w+\.operator=="[GL]t"\|*){2}\)\?\(\w+\.values\.size\(\)==1&&int\([\w.]+\[0\]\)>=0\):true\)$`)},
		{checkInclusiveBounds, regexp.MustCompile(`^self\.all\(\w+,\((\w+\.operator=="[GL]te?"\|*){4}\)\?\(\w+\.values\.size\(\)==1&&int\([\w.]+\[0\]\)>=0\):true\)$`)},
		{checkMinValues, regexp.MustCompile(`^self\.all\(\w+,\(\w+\.operator=="In"&&has\(\w+\.minValues\)\)\?\w+\.values\.size\(\)>=\w+\.minValues:true\)$`)},
		{checkScheduleDuration, regexp.MustCompile(`^self\.all\(\w+,has\(\w+\.schedule\)==has\(\w+\.duration\)\)$`)},
		{checkStaticLimits, regexp.MustCompile(`^!has\(self\.replicas\)\|\|\(!has\(self\.limits\)\|\|size\(self\.limits\)==0\|\|\(size\(self\.limits\)==1&&"nodes"inself\.limits\)\)$`)},
		{checkStaticWeight, regexp.MustCompile(`^!has\(self\.replicas\)\|\|!has\(self\.weight\)$`)},
		{checkOnePrice, regexp.MustCompile(`^!has\(self\.price\)\|\|!has\(self\.priceAdjustment\)$`)},
	}
	fixedPresence = regexp.MustCompile(`^has\(self\.(\w+)\)==has\(oldSelf\.\w+\)$`)
	bannedNames   = regexp.MustCompile(`^self\.all\(x,!\(xin\[([^\]]*)\]\)\)$`)
	everyMapKey   = regexp.MustCompile(`^self\.all\(x,(.*)\)$`)
	keyTerm       = regexp.MustCompile(`^(?:(?:self|x)in\[([^\]]*)\]|(!?)(?:self|x)\.find\("\^\(\[\^/\]\+\)"\)\.endsWith\("([^"]+)"\)|(?:self|x)!="([^"]+)")$`)
)

func compact(rule string) string {
	return strings.ReplaceAll(strings.Join(strings.Fields(rule), ""), "'", `"`)
}

func (n *node) recognise(rule string) {
	if keys, recognised := parseKeyRule(rule); recognised {
		n.Keys = append(n.Keys, keys)
		return
	}
	rule = compact(rule)
	for _, check := range checkShapes {
		if check.shape.MatchString(rule) {
			n.Checks = append(n.Checks, check.name)
		}
	}
	if rule == `self!=""` {
		n.MinSize = max(n.MinSize, 1)
	}
	if parts := fixedPresence.FindStringSubmatch(rule); parts != nil {
		n.FixedPresence = append(n.FixedPresence, parts[1])
	}
	if parts := bannedNames.FindStringSubmatch(rule); parts != nil {
		for _, name := range quotedList(parts[1]) {
			n.Keys = append(n.Keys, keyRule{Key: name})
		}
	}
}

// parseKeyRule reads alternatives of which exactly one refuses something, while the others make exceptions to it.
func parseKeyRule(cel string) (rule keyRule, recognised bool) {
	cel = compact(cel)
	if parts := everyMapKey.FindStringSubmatch(cel); parts != nil {
		cel = parts[1]
	}
	refusals := 0
	for term := range strings.SplitSeq(cel, "||") {
		parts := keyTerm.FindStringSubmatch(term)
		if parts == nil {
			return keyRule{}, false
		}
		list, negated, domain, key := parts[1], parts[2] != "", parts[3], parts[4]
		switch {
		case key != "" || negated:
			rule.Key, rule.Domain = key, domain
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
