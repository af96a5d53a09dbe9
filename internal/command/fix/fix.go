// Package fix makes in source files the changes that stripping makes in a cluster.
package fix

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/united"
	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Plan works out the rewrites for a target. The report says what changes, and as errors what is left for the user.
// It edits the files as they are written, with no kustomization built, and then looks at what the builds add.
func Plan(ctx context.Context, request inventory.Request, settings *config.Config) ([]Rewrite, *report.Report, error) {
	built, err := inventory.Read(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	request.Sources.AsWritten = true
	written, err := inventory.Read(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	rewrites, r, err := newPlanner(written, settings).plan()
	if err != nil {
		return nil, nil, err
	}
	return rewrites, r, newPlanner(built, settings).addBuilt(r)
}

var inFix = validate.Circumstances{Occasion: validate.InFix}

type planner struct {
	settings *config.Config
	objects  []*model.Object
	// worlds holds the world of each object's first environment.
	worlds map[*model.Object]*model.World
	report *report.Report
	// planStripping is mutate.Plan, but in the test of a panic.
	planStripping func(mutate.Input) mutate.Result
	// outcomes holds each object's, since a pool's is needed again for each of its claims.
	outcomes map[*model.Object]outcome
}

func newPlanner(in *inventory.Inventory, settings *config.Config) *planner {
	r := new(report.Report)
	r.Findings = settings.Policy.Judge(nil, inFix, report.AboutInput(in)...)
	worlds := map[*model.Object]*model.World{}
	for _, environment := range in.Environments().Chosen() {
		world := environment.World().With(func(facts *model.Facts) { facts.Target = settings.Target })
		for _, o := range environment.Judged() {
			worlds[o] = cmp.Or(worlds[o], world)
		}
	}
	return &planner{
		settings:      settings,
		objects:       in.Environments().ChosenObjects(),
		worlds:        worlds,
		report:        r,
		planStripping: mutate.Plan,
		outcomes:      map[*model.Object]outcome{},
	}
}

func (p *planner) plan() ([]Rewrite, *report.Report, error) {
	var files []string
	var rendered []*model.Object
	objectsIn := map[string][]*model.Object{}
	for _, o := range p.objects {
		doc := inventory.DocumentOf(o.Source)
		p.report.AddChecked(o)
		_, err := p.strip(o)
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("%s: %w", doc.File, err)
		case doc.Rendering != nil:
			rendered = append(rendered, o)
			continue
		case objectsIn[doc.File] == nil:
			files = append(files, doc.File)
		}
		objectsIn[doc.File] = append(objectsIn[doc.File], o)
	}

	var rewrites []Rewrite
	for _, file := range files {
		rewrite := p.planFile(file, objectsIn[file])
		if rewrite.Diff != "" {
			rewrites = append(rewrites, rewrite)
		}
	}
	for _, o := range rendered {
		p.report.Findings = append(p.report.Findings, p.leftToUser(o, "Change it by hand where it is written: fix does not edit templates, values or Terraform.")...)
	}
	p.report.Findings = united.Once(p.report.Findings)
	return rewrites, p.report, nil
}

// addBuilt reports what only a build shows, such as an entry that a JSON patch adds.
func (p *planner) addBuilt(r *report.Report) error {
	isReported := map[string]bool{}
	for _, f := range r.Findings {
		isReported[f.File] = isReported[f.File] || f.Kind != ""
	}
	var added []finding.Finding
	for _, o := range p.objects {
		doc := inventory.DocumentOf(o.Source)
		if doc.Rendering == nil || doc.Rendering.Tool != manifest.Kustomize {
			continue
		}
		if _, err := p.strip(o); err != nil {
			return fmt.Errorf("%s: %w", doc.File, err)
		}
		for _, f := range p.leftToUser(o, "Change it by hand: fix does not edit JSON patches, or those inside a kustomization.") {
			if !isReported[f.File] {
				added = append(added, f)
			}
		}
	}
	r.Findings = append(r.Findings, united.Once(added)...)
	return nil
}

// planFile reports on a file's objects, and returns the zero Rewrite if the file stays as it is.
func (p *planner) planFile(file string, objects []*model.Object) Rewrite {
	var edits []manifest.Edit
	wanted := map[string][]byte{}
	for _, o := range objects {
		wanted[string(o.JSON)] = p.outcomes[o].stripped
		for _, operation := range p.outcomes[o].Patch {
			edits = append(edits, editsFor(inventory.DocumentOf(o.Source), operation)...)
		}
	}
	rewrite, err := rewriteFile(file, edits, wanted, p.quotable(objects))
	for _, o := range objects {
		findings := p.edited(o)
		if err != nil {
			findings = p.leftToUser(o, fmt.Sprintf("Edit it by hand: the file is left as it is, since %v.", err))
		}
		p.report.Findings = append(p.report.Findings, findings...)
	}
	return rewrite
}

func editsFor(doc *manifest.Document, operation mutate.Operation) []manifest.Edit {
	edit := manifest.Edit{Document: doc, Field: field.ParsePointer(strings.TrimSuffix(operation.Path, "/-"))}
	switch {
	case bytes.HasPrefix(operation.Value, []byte("[")):
		return nil // it only makes sure of a list, which the text has or else is left as it is
	case bytes.HasPrefix(operation.Value, []byte("{")):
		_ = json.Unmarshal(operation.Value, &edit.Requirement) // the plan has just encoded it
	default:
		edit.Value = strings.Trim(string(operation.Value), `"`)
	}
	return []manifest.Edit{edit}
}

func (p *planner) quotable(objects []*model.Object) redact.Words {
	words := redact.Words{}
	for _, o := range objects {
		maps.Copy(words, inventory.DocumentOf(o.Source).Quotable())
		for _, operation := range p.outcomes[o].Patch {
			words.Add(string(operation.Value))
		}
	}
	return words
}

// edited returns the findings for an object whose changes are made. Stripping's own remedies are for a cluster.
func (p *planner) edited(o *model.Object) []finding.Finding {
	findings := slices.Clone(p.outcomes[o].Findings)
	for i, f := range findings {
		if !moves.Stripped.Made(f) {
			continue
		}
		findings[i].Remedy = ""
		if field.Within(f.Field, "spec.template.metadata.labels") {
			findings[i].Remedy = "If the pool in the cluster has this label, applying the change replaces its nodes."
		}
	}
	return findings
}

// leftToUser returns the findings for an object whose changes cannot be made.
func (p *planner) leftToUser(o *model.Object, remedy string) []finding.Finding {
	findings := slices.DeleteFunc(slices.Clone(p.outcomes[o].Findings), moves.Stripped.Made)
	for _, change := range p.outcomes[o].Changes {
		refusal := moves.Refusal{
			Object:  o,
			Field:   change.Entry.Field,
			Problem: change.Entry.String() + " is not allowed",
			Target:  "the target release " + p.settings.Target.String(),
			Remedy:  remedy,
		}
		findings = append(findings, p.settings.Policy.Judge(o, inFix, refusal.Finding())...)
	}
	return findings
}
