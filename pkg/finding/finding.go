// Package finding describes what Plumbline has to say about an object.
package finding

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// Severity says what a finding costs.
type Severity string

// The severities, gravest first.
const (
	// Error is proven: the object can never work, or it harms others.
	Error Severity = "error"
	// Warning is almost surely not meant, or rests on something that can change.
	Warning Severity = "warning"
	// Note is legitimate and surprising.
	Note Severity = "note"
)

// Compare orders the graver severity first.
func (s Severity) Compare(other Severity) int {
	order := []Severity{Error, Warning, Note}
	return slices.Index(order, s) - slices.Index(order, other)
}

// Location is a field of an object and, for a file, where it is written. A finding about a release has no Kind.
type Location struct {
	Kind   string `json:"kind,omitempty"`
	Name   string `json:"name,omitempty"`
	Field  string `json:"field,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Namespace is set for a workload.
	Namespace string `json:"namespace,omitempty"`
	// Rendering names the chart, kustomization or Terraform module that the object was rendered from.
	Rendering string `json:"rendering,omitempty"`
	// Excerpt is the line as it may be shown, and Caret the column in that, or 0.
	Excerpt string `json:"-"`
	Caret   int    `json:"-"`
	// Text is the object's, until Place has filled in the fields above.
	Text Text `json:"-"`
}

// Text is what an object is written in.
type Text interface {
	// Place fills in where the location's Field is written.
	Place(*Location)
}

// Placed returns the location with its file and line, if it has a Text.
func (l Location) Placed() Location {
	if l.Text != nil {
		l.Text.Place(&l)
		l.Text = nil
	}
	return l
}

// Object names the object: NodePool "web", or Deployment "shop/cart".
func (l Location) Object() string {
	if l.Kind == "" {
		return ""
	}
	if l.Namespace != "" {
		return l.Kind + " " + text.Quote(l.Namespace+"/"+l.Name)
	}
	return l.Kind + " " + text.Quote(l.Name)
}

// Finding is one fault, with its cause and its remedy.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Location
	// Message gives the cause and what Karpenter would do.
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
	// Related holds the other sides of a conflict.
	Related []Location `json:"related,omitempty"`
	// Environments names those in which the fault is, where the input has several.
	Environments []string `json:"environments,omitempty"`
	// Subject tells apart the findings of one rule at one place.
	Subject string `json:"-"`
	// Harm ranks the findings of one severity.
	Harm Harm `json:"-"`
	// NamesWorkloads is true of a finding on one of Karpenter's objects that only those who may read it should see.
	NamesWorkloads bool `json:"-"`
	// WouldRefuse is true where only warn-only mode has made a warning of an error.
	WouldRefuse bool `json:"-"`
	// Impacts are what the message says of pools, for summaries.
	Impacts []Impact `json:"-"`
}

// Harm is what happens if a finding is passed over. The greater is the worse.
type Harm int

// The harms. Most findings have none of them.
const (
	NodesReplaced Harm = iota + 1
	NoLaunch
	Unchecked
	NodesRemoved
	PodsPending
)

// Text is the message, the remedy and the rule on one line that is safe to print.
func (f Finding) Text() string {
	return text.Line(strings.TrimSpace(f.Message+" "+f.Remedy)) + " (plumbline: " + f.Rule + ")"
}

// String is Text after the field.
func (f Finding) String() string {
	if f.Field == "" {
		return f.Text()
	}
	return text.Line(f.Field) + ": " + f.Text()
}

// Skip records a rule that lacked its input.
type Skip struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	// IsUnavoidable is true where no further input would let the rule run.
	IsUnavoidable bool `json:"-"`
}

// Sort puts the gravest findings first, and of those the most harmful. It otherwise keeps their order.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(a.Severity.Compare(b.Severity), cmp.Compare(b.Harm, a.Harm)) })
}

// SortSkips orders skips and drops repeats.
func SortSkips(skips []Skip) []Skip {
	slices.SortFunc(skips, func(a, b Skip) int { return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Reason, b.Reason)) })
	return slices.Compact(skips)
}

// Count returns how many findings have the severity.
func Count(findings []Finding, severity Severity) int {
	n := 0
	for i := range findings {
		if findings[i].Severity == severity {
			n++
		}
	}
	return n
}
