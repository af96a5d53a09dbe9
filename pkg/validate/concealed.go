package validate

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var word = regexp.MustCompile(`[\pL][\pL\pN]*`)

// concealed returns the faults that only the revealed version of an object has, in words that repeat nothing of it.
func concealed(shown, revealed *rule.Pass) []rule.Fault {
	var faults []rule.Fault
	for _, found := range revealed.Faults {
		field := found.Field
		if slices.ContainsFunc(word.FindAllString(field, -1), func(name string) bool { return !bytes.Contains(shown.Object.JSON, []byte(name)) }) {
			field = "spec"
		}
		isSame := func(f rule.Fault) bool { return f.Rule == found.Rule && (f.Field == found.Field || f.Field == field) }
		if found.NeedsTwo() || found.Severity == finding.Note || slices.ContainsFunc(shown.Faults, isSame) || slices.ContainsFunc(faults, isSame) {
			continue
		}
		faults = append(faults, rule.Fault{
			Rule: found.Rule, Severity: found.Severity, Field: field, Subject: rule.OnField(field),
			Cause:       "a value that is marked as sensitive makes this wrong",
			Consequence: rule.Consequence{Text: "the cause is not shown", StopsLaunch: found.Consequence.StopsLaunch},
			Remedy:      "Check that value against what this finds: plumbline rules " + found.Rule.Name,
		})
	}
	return faults
}
