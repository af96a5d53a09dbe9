// Package united judges each environment by itself, and unites what is found.
package united

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Findings gathers those of several environments. A fault in any one counts.
type Findings struct {
	Engine *validate.Engine
	// Label is the environment that further impacts are said to be in.
	Label string

	// judged counts the environments of each group.
	judged   map[*inventory.Group]int
	releases []inventory.JudgedBy
	skipped  []finding.Skip
	found    []*fault
	byKey    map[key][]*fault
}

// fault is a finding, and all the places in which it was found again.
type fault struct {
	finding.Finding
	environments, renderings []string
	// count is how many environments have it. isSure is true once one has that the object surely goes to.
	count            int
	isSure, isShared bool
	last             *inventory.Environment
}

// key is a fault as its author sees it: one place in one file, whatever an overlay names the object.
type key struct {
	rule, subject string
	severity      finding.Severity
	at            finding.Location
}

func keyOf(f finding.Finding) key {
	at := finding.Location{Kind: f.Kind, Field: f.Field, File: f.File, Line: f.Line, Column: f.Column}
	subject := f.Subject
	if f.Kind == "" || subject == "" {
		subject = f.Message
	}
	return key{rule: f.Rule, subject: subject, at: at, severity: f.Severity}
}

// Judge runs the engine on one environment.
func (u *Findings) Judge(ctx context.Context, e *inventory.Environment, change validate.Change, occasion validate.Occasion) error {
	releases, err := e.Releases(change.After)
	if err != nil {
		return err
	}
	u.releases = append(u.releases, releases...)
	result := u.Engine.Judge(ctx, change, validate.Circumstances{Occasion: occasion})
	if e.IsGuess {
		result.Findings = u.withoutBorrowablePools(ctx, e, result.Findings)
	}
	u.Add(e, result)
	return e.Failure()
}

// withoutBorrowablePools drops the findings on workloads that some pool of another guessed environment would end.
func (u *Findings) withoutBorrowablePools(ctx context.Context, e *inventory.Environment, findings []finding.Finding) []finding.Finding {
	isOnWorkload := func(f finding.Finding) bool {
		made, _ := validate.Lookup(f.Rule) // every finding's rule is listed
		return f.Kind != model.NodePool && slices.Contains(made.Kinds, rule.AnyWorkload)
	}
	if !slices.ContainsFunc(findings, isOnWorkload) {
		return findings
	}
	widest := u.Engine.Judge(ctx, validate.Change{After: e.WidestWorld()}, validate.Circumstances{}).Findings
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		isSame := func(g finding.Finding) bool { return g.Rule == f.Rule && g.Object() == f.Object() }
		return isOnWorkload(f) && !slices.ContainsFunc(widest, isSame)
	})
}

// Add takes in one environment's result. The environment is nil for findings that belong to none.
func (u *Findings) Add(e *inventory.Environment, result validate.Result) {
	if e != nil {
		if u.judged == nil {
			u.judged = map[*inventory.Group]int{}
		}
		u.judged[e.Group()]++
	}
	u.skipped = finding.SortSkips(append(u.skipped, result.Skipped...))
	for _, f := range result.Findings {
		known := u.faultFor(f, e)
		known.add(f, e)
		for _, impact := range f.Impacts {
			impact.Environment = u.Label
			known.Impacts = append(known.Impacts, impact)
		}
	}
}

func (u *Findings) faultFor(f finding.Finding, e *inventory.Environment) *fault {
	k := keyOf(f)
	known := u.byKey[k]
	// One rendering may make several objects from the same line, each of which is told.
	at := slices.IndexFunc(known, func(other *fault) bool {
		return other.Name == f.Name && other.Namespace == f.Namespace && (f.File != "" || other.last != e || e == nil)
	})
	if at < 0 && f.File != "" {
		at = slices.IndexFunc(known, func(other *fault) bool { return other.Rendering != f.Rendering })
	}
	if at >= 0 {
		return known[at]
	}
	added := &fault{Finding: f}
	added.Impacts = nil // Add gathers them
	u.found = append(u.found, added)
	if u.byKey == nil {
		u.byKey = map[key][]*fault{}
	}
	if f.File != "" || f.Kind != model.NodeClaim { // a cluster's thousands of claims are each met once
		u.byKey[k] = append(known, added)
	}
	return added
}

func (f *fault) add(again finding.Finding, e *inventory.Environment) {
	if again.Rendering != f.Rendering && again.Rendering != "" && !slices.Contains(f.renderings, again.Rendering) {
		f.renderings = append(f.renderings, again.Rendering)
	}
	if e == nil || e == f.last {
		f.isSure = f.isSure || e == nil
		return
	}
	f.last = e
	f.count++
	isOwn, isOnlyHere := e.Owns(again.Location)
	isOfTwoObjects := again.Namespace == "" && slices.ContainsFunc(again.Related, func(at finding.Location) bool {
		isOwn, _ := e.Owns(at)
		return isOwn
	})
	f.isSure = f.isSure || !e.IsGuess || isOwn || again.Kind == "" || isOfTwoObjects && kinds.IsKnownName(again.Kind)
	// What a change removes from an environment was its own.
	f.isSure = f.isSure || kinds.IsKnownName(again.Kind) && e.Lacks(again.Location)
	if e.IsKnown() {
		f.environments = append(f.environments, e.Name)
		f.isShared = f.isShared || !isOnlyHere
	}
}

// AddTo puts the findings in a report, in the order in which they were first found.
func (u *Findings) AddTo(r *report.Report) {
	r.Environments = append(r.Environments, u.releases...)
	r.Skipped = append(r.Skipped, u.skipped...)
	for _, f := range u.found {
		// Nothing says that a shared file goes to an environment that is only a guess, unless it has the fault in them all.
		if f.isSure || f.count >= u.judged[f.last.Group()] {
			r.Findings = append(r.Findings, f.worded())
		}
	}
}

func (f *fault) worded() finding.Finding {
	const named = 2
	said := f.Finding
	said.Environments = f.environments
	if others := f.renderings; len(others) > 0 {
		if len(others) > named+1 {
			others = append(others[:named:named], strconv.Itoa(len(others)-named)+" more")
		}
		said.Remedy += " The same goes for " + text.And(others) + "."
	}
	if f.isShared {
		said.Remedy += " This is so in " + text.Plural(len(f.environments), "the environment ", "the environments ") + text.And(f.environments) + "."
	}
	said.Remedy = strings.TrimSpace(said.Remedy)
	return said
}

// Once keeps one finding for a fault that several renderings share, and has it name the others.
func Once(findings []finding.Finding) []finding.Finding {
	var u Findings
	var r report.Report
	u.Add(nil, validate.Result{Findings: findings})
	u.AddTo(&r)
	return r.Findings
}

// Written turns objects into what the engine is to check.
func Written(objects []*model.Object) []validate.Input {
	inputs := make([]validate.Input, len(objects))
	for i, o := range objects {
		inputs[i].Object = o
	}
	return inputs
}
