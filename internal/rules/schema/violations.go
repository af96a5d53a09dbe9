package schema

import (
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/wording"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

var refused = rule.Consequence{Text: "the API server refuses the object", StopsLaunch: true, IsRefusal: true}

// reportViolations reports the violations with those codes.
func reportViolations(p *rule.Pass, consequence rule.Consequence, codes ...release.Code) {
	for _, v := range p.Violations {
		if slices.Contains(codes, v.Code) {
			p.Report(faultOf(p, v, consequence))
		}
	}
}

func faultOf(p *rule.Pass, v release.Violation, consequence rule.Consequence) rule.Fault {
	f := rule.Fault{Severity: severity(p, v), Field: v.Field, Subject: subjectOf(p, v.Field), Consequence: consequence}
	f.Cause, f.Remedy = wording.Violation(p.Object, p.Provider, p.Schema, v)
	if differsByRelease(v) {
		f.Cause += " in " + p.SchemaName
	}
	switch v.Code {
	case release.Invalid:
		label, _ := p.Provider.Label(f.Subject.Name)
		if label.Numeric && v.Value != "" && !runtimecheck.IsNumber(v.Value) {
			f.Remedy = wording.NumberRemedy(v.Value, label)
		}
	case release.UnknownField, release.DuplicateField:
		f.Subject = rule.Subject{Topic: rule.FieldName, Name: v.Field}
	case release.MissingField:
		f.Follows = misspellingsOf(p, v)
	}
	f.Remedy = withOtherRelease(p, v, f.Remedy)
	return f
}

// withOtherRelease adds how to check against another release, where the schema is from our table and a newer one might accept the value.
func withOtherRelease(p *rule.Pass, v release.Violation, remedy string) string {
	fromTable := p.Schema != nil && p.Schema == p.Release.Schema
	if !fromTable || field.Within(v.Field, "metadata") {
		return remedy
	}
	// Kinds, fields, keys and choices are added in most releases. Other rules are seldom relaxed, so only a known case counts.
	grows := []release.Code{release.NotServed, release.UnknownField, release.RestrictedKey, release.NotInEnum}
	if slices.Contains(grows, v.Code) || (v.Code != release.DuplicateField && newestAccepts(p, v)) {
		return strings.TrimSpace(remedy + " " + wording.OtherRelease)
	}
	return remedy
}

func newestAccepts(p *rule.Pass, v release.Violation) bool {
	releases := release.All(p.Release.ID.Provider)
	newest := releases[len(releases)-1].Schema
	if newest == p.Schema || !newest.Kind(p.Object.Group(), p.Object.Kind).Serves(p.Object.APIVersion) {
		return false
	}
	return !slices.ContainsFunc(newest.Validate(p.Object.JSON), func(other release.Violation) bool { return other.Field == v.Field })
}

// differsByRelease reports whether the schema is worth naming, since another might accept the value.
func differsByRelease(v release.Violation) bool {
	sameEverywhere := []release.Code{release.WrongType, release.DuplicateField, release.Invalid}
	return !slices.Contains(sameEverywhere, v.Code) && !field.Within(v.Field, "spec.capacity")
}

// misspellingsOf returns the subjects of the unknown fields that were meant to be this missing one.
func misspellingsOf(p *rule.Pass, missing release.Violation) []rule.Subject {
	var subjects []rule.Subject
	for _, v := range p.Violations {
		if v.Code != release.UnknownField {
			continue
		}
		isOldName := v.Value == "apiVersion" && missing.Value == "group"
		if isOldName || text.Nearest(v.Value, []string{missing.Value}, 2) != "" {
			subjects = append(subjects, rule.Subject{Topic: rule.FieldName, Name: v.Field})
		}
	}
	return subjects
}

// severity spares what a class's CRD prunes rather than refuses, since providers add fields to classes in patch releases too.
func severity(p *rule.Pass, v release.Violation) finding.Severity {
	isPruned := v.Code == release.UnknownField || v.Code == release.DuplicateField
	if p.Object.Class != nil && isPruned {
		return finding.Warning
	}
	return finding.Error
}

// subjectOf returns what other rules know a field by, so that they add nothing to a violation there.
func subjectOf(p *rule.Pass, at string) rule.Subject {
	for _, entry := range p.Object.Entries {
		if field.Within(at, entry.Field) {
			return rule.OnLabel(p.Provider.Canonical(entry.Key))
		}
	}
	if p.Object.Node == nil {
		return rule.OnField(at)
	}
	for _, taint := range p.Taints() {
		if field.Within(at, taint.Field) {
			return rule.OnTaint(taint.Key)
		}
	}
	ref := p.Object.NodeField("nodeClassRef")
	if field.Within(at, ref) {
		return rule.OnField(ref)
	}
	return rule.OnField(at)
}
