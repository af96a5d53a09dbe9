package model

import (
	"slices"
	"strings"
	"unicode"
)

// Excuse is an entry of the annotation plumbline/ignore: RULE, or RULE=WHAT for only one workload, object or label.
type Excuse struct{ Rule, What string }

func (e Excuse) String() string {
	if e.What == "" {
		return e.Rule
	}
	return e.Rule + "=" + e.What
}

func excusesIn(annotation string) []Excuse {
	var excuses []Excuse
	for entry := range strings.FieldsFuncSeq(annotation, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		rule, what, _ := strings.Cut(entry, "=")
		if what == "" { // "RULE=" is a value that was left out, and must not silence the whole rule
			rule = entry
		}
		excuses = append(excuses, Excuse{rule, what})
	}
	return excuses
}

// Excuses lists the entries of the object's annotation.
func (o *Object) Excuses() []Excuse { return excusesIn(o.Annotations[IgnoreAnnotation]) }

// Ignores reports whether the object's annotation silences the rule altogether.
func (o *Object) Ignores(rule string) bool { return slices.Contains(o.Excuses(), Excuse{Rule: rule}) }

// Ignores reports whether an annotation on the workload, or on its pods, silences the rule.
func (w *Workload) Ignores(rule string) bool {
	own := Excuse{Rule: rule}
	return slices.Contains(excusesIn(w.ignore), own) || slices.Contains(excusesIn(w.Pod.Annotations[IgnoreAnnotation]), own)
}

// ShortName is how an Excuse names the workload.
func (r WorkloadRef) ShortName() string { return orDefault(r.Namespace) + "/" + r.Name }
