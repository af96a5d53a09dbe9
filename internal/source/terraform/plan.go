package terraform

import (
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

const planTool manifest.Tool = "Terraform output"

// planStart matches the output as Terraform writes it, and with its keys sorted as jq can.
var planStart = regexp.MustCompile(`^\s*\{\s*("format_version"\s*:\s*"[\d.]+"\s*(,\s*"terraform_version"|\})|"applyable"\s*:)`)

// IsPlan reports whether a file that starts with head is what "terraform show -json" prints, for a plan or a state.
func IsPlan(head []byte) bool { return planStart.Match(head) }

type plan struct {
	// Changes has every resource of a plan, changed or not.
	Changes []struct {
		plannedResource
		Change struct {
			Actions         []string        `json:"actions"`
			Before          json.RawMessage `json:"before"`
			BeforeSensitive json.RawMessage `json:"before_sensitive"`
			After           json.RawMessage `json:"after"`
			AfterUnknown    json.RawMessage `json:"after_unknown"`
			AfterSensitive  json.RawMessage `json:"after_sensitive"`
		} `json:"change"`
	} `json:"resource_changes"`
	// State is set in place of Changes where there is no plan.
	State struct {
		Root stateModule `json:"root_module"`
	} `json:"values"`
	Variables     map[string]struct{ Value any } `json:"variables"`
	Configuration struct {
		Root struct {
			Variables map[string]struct{ Sensitive bool } `json:"variables"`
		} `json:"root_module"`
	} `json:"configuration"`
}

type stateModule struct {
	Resources []plannedResource `json:"resources"`
	Children  []stateModule     `json:"child_modules"`
}

type plannedResource struct {
	Address string          `json:"address"`
	Mode    string          `json:"mode"`
	Type    string          `json:"type"`
	Values  json.RawMessage `json:"values"`
	// Sensitive and unknown have the shape of Values, with true where a value is sensitive, or known only after apply.
	Sensitive json.RawMessage `json:"sensitive_values"`
	unknown   json.RawMessage
}

// ReadPlan reads what a plan does to objects, or those that exist in a state. The input is UTF-8.
func ReadPlan(file string, input io.Reader) manifest.Output {
	var out manifest.Output
	var decoded plan
	limited := &io.LimitedReader{R: input, N: maxPlan}
	err := json.NewDecoder(limited).Decode(&decoded)
	if err != nil {
		problem := &manifest.SyntaxError{File: file, Line: 1, Problem: "this is not valid JSON: " + redact.Cause(err), Remedy: "Give the whole output of terraform show -json."}
		if limited.N == 0 {
			problem.Problem = fmt.Sprintf("this plan is larger than %d MiB", maxPlan>>20)
			problem.Remedy = "Plan only the pools, with terraform plan -target."
		}
		out.Problems = append(out.Problems, problem)
		return out
	}
	// No line of the input is shown: it is one long line, with secrets in it.
	from := manifest.Origin{Rendering: &manifest.Rendering{Tool: planTool, Folder: file}, File: file, Line: 1}
	sensitive := decoded.sensitiveTexts()
	for _, resource := range decoded.State.Root.all() {
		resource.addTo(&out, from, sensitive)
	}
	for _, planned := range decoded.Changes {
		var before, after manifest.Output
		change, resource := planned.Change, planned.plannedResource
		resource.Values, resource.Sensitive = change.Before, change.BeforeSensitive
		resource.addTo(&before, from, sensitive)
		resource.Values, resource.Sensitive, resource.unknown = change.After, change.AfterSensitive, change.AfterUnknown
		resource.addTo(&after, from, sensitive)
		pairPlanned(&after, before.Documents, slices.Contains(change.Actions, "delete"))
		out.Merge(after)
	}
	return out
}

// pairPlanned gives each object of a resource its earlier version, and adds those that the plan deletes.
func pairPlanned(after *manifest.Output, before []*manifest.Document, deletes bool) {
	for _, doc := range after.Documents {
		doc.Planned = &manifest.Planned{}
	}
	for _, earlier := range before {
		at := slices.IndexFunc(after.Documents, func(doc *manifest.Document) bool { return idOf(contentOf(doc.JSON)) == idOf(contentOf(earlier.JSON)) })
		switch {
		case at >= 0:
			after.Documents[at].Planned = &manifest.Planned{Before: earlier, Replaces: deletes}
		case deletes && after.Problems == nil:
			earlier.Planned = &manifest.Planned{Deletes: true}
			after.Documents = append(after.Documents, earlier)
		}
	}
}

func (m stateModule) all() []plannedResource {
	resources := m.Resources
	for _, child := range m.Children {
		resources = append(resources, child.all()...)
	}
	return resources
}

func (r plannedResource) addTo(out *manifest.Output, from manifest.Origin, sensitive []string) {
	notice := func(problem, remedy string) {
		problem = fmt.Sprintf(problem, text.Quote(r.Address))
		out.Problems = append(out.Problems, &manifest.Notice{File: from.File, Line: 1, Problem: problem, Remedy: remedy})
	}
	if r.Type == "helm_release" && givesPools(contentOf(r.Values)) {
		notice("%s passes pools to a chart as values, which were not checked", releaseRemedy)
	}
	argument := bodyArguments[r.Type]
	if argument == "" || r.Mode != "managed" {
		return
	}
	unknown := contentOf(r.unknown)[argument]
	if unknown == true {
		if poolWord.MatchString(r.Address) || mentionsKarpenter(r.Address) {
			notice("the object that %s applies is known only after apply, so it was not checked", "Check the module's folder too, where its known parts can be read.")
		}
		return
	}
	var shown, revealed manifest.Output
	addBody(&revealed, from, markUnknown(contentOf(r.Values)[argument], unknown))
	body := r.showableBody(argument, unknown)
	if body == nil && slices.ContainsFunc(revealed.Documents, (*manifest.Document).IsKarpenters) {
		notice("the object that %s applies is sensitive as a whole, so it was not checked", "Check the module's folder too, where its other parts can be read.")
	}
	addBody(&shown, from, body)
	for _, doc := range shown.Documents {
		if content := contentOf(doc.JSON); !reflect.DeepEqual(conceal(content, sensitive), content) {
			var concealed manifest.Output
			data, _ := json.Marshal(conceal(content, sensitive)) // what was decoded from JSON can be encoded
			concealed.Add(from, data)
			for _, instead := range concealed.Documents {
				*doc = *instead
			}
		}
	}
	pairRevealed(shown.Documents, revealed.Documents)
	out.Merge(shown)
}

// showableBody returns what Terraform itself would print of the object, or nil.
func (r plannedResource) showableBody(argument string, unknown any) any {
	values := contentOf(r.Values)
	marks := contentOf(r.Sensitive)[argument]
	if marks == true {
		return values["yaml_body_parsed"] // the kubectl provider marks every yaml_body, and prints this instead
	}
	return markUnknown(markUnknown(values[argument], unknown), marks)
}

func addBody(out *manifest.Output, from manifest.Origin, body any) {
	switch body := body.(type) {
	case string:
		_, err := firstObject([]byte(body))
		if err == nil || karpenterVersion.MatchString(body) {
			out.Add(from, []byte(body))
		}
	case map[string]any:
		data, _ := asSent(body) // what was decoded from JSON can be encoded
		out.Add(from, data)
	}
}

func givesPools(release map[string]any) bool {
	values, _ := release["values"].([]any)
	for _, value := range values {
		document, _ := value.(string)
		if setsPools(document) {
			return true
		}
	}
	return false
}

// markUnknown puts a placeholder wherever the plan says that a value is known only after apply.
func markUnknown(value, unknown any) any {
	switch unknown := unknown.(type) {
	case bool:
		if unknown {
			return manifest.Unknown("known after apply")
		}
	case map[string]any:
		object, isObject := value.(map[string]any)
		for key, inner := range unknown {
			if isObject && inner != false {
				object[key] = markUnknown(object[key], inner)
			}
		}
	case []any:
		list, _ := value.([]any)
		for i := range min(len(list), len(unknown)) {
			list[i] = markUnknown(list[i], unknown[i])
		}
	}
	return value
}
