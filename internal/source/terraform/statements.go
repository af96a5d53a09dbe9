package terraform

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

func (m *module) state(statement *manifest.Statement, at hclsyntax.Node) {
	if statement != nil && statement.Version != "" {
		statement.IsAssumed = statement.IsAssumed || m.guessed
	}
	place := at.Range()
	m.State(statement, manifest.Document{File: m.repo.Path(place.Filename), Line: place.Start.Line, Rendering: m.rendering})
}

// textOf returns an argument that is a known string, or "".
func (s *scope) textOf(b *block, name string) string {
	if b.argument(name) == nil {
		return ""
	}
	written, isKnown := asKnownText(s.evaluate(b.argument(name)))
	if !isKnown {
		return ""
	}
	return written
}

func member(value cty.Value, name string) cty.Value {
	if isMap(value) {
		if found, isSet := value.AsValueMap()[name]; isSet {
			return found
		}
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// versionName matches a variable or an argument that holds the version of Karpenter's chart.
var versionName = regexp.MustCompile(`^(helm_|chart_)?karpenter(_helm)?(_chart|_release|_addon)?_version$`)

const officialCharts = "public.ecr.aws/karpenter"

// stateRemoteCall reads the release and the node groups that a module from elsewhere is given.
func (m *module) stateRemoteCall(call *block) {
	top := m.top()
	if m.leadsToKarpenter[m.root] {
		m.state(manifest.Installing(top.textOf(call, "repository"), top.textOf(call, "chart"), top.textOf(call, "chart_version")), call)
	}
	for _, name := range slices.Sorted(maps.Keys(call.Body.Attributes)) {
		m.doubts = doubts{}
		switch {
		case versionName.MatchString(name):
			m.state(manifest.Installing(officialCharts, "karpenter", top.textOf(call, name)), call.argument(name))
		case name == "karpenter" || name == "karpenter_helm_config":
			settings := top.evaluate(call.argument(name))
			for _, key := range []string{"chart_version", "version"} {
				if version, isKnown := asKnownText(member(settings, key)); isKnown {
					m.state(manifest.Installing(officialCharts, "karpenter", version), call.argument(name))
				}
			}
		case strings.HasSuffix(name, "node_groups"):
			if groups := top.evaluate(call.argument(name)); isCollection(groups) {
				for _, group := range groups.Elements() {
					m.stateNodes(member(group, "labels"), call)
				}
			}
		}
	}
}

// stateDefault takes a variable's value for the release, where nothing that we can read installs it.
func (m *module) stateDefault(variable *block) {
	value, _ := m.variable(variable.Labels[0])
	if value == cty.NilVal {
		return
	}
	if version, isKnown := asKnownText(value); isKnown {
		m.guessed = true
		m.state(manifest.Installing(officialCharts, "karpenter", version), variable)
	}
}

// labelArguments names, for each type of resource that makes nodes, the argument that labels them.
var labelArguments = map[string]string{"aws_eks_node_group": "labels", "azurerm_kubernetes_cluster_node_pool": "node_labels"}

func (m *module) stateNodeGroup(group *block) {
	if labels := group.argument(labelArguments[group.Labels[0]]); labels != nil {
		m.eachInstance(group, func(instance *scope) { m.stateNodes(instance.evaluate(labels), group) })
	}
}

func (m *module) stateNodes(labels cty.Value, at hclsyntax.Node) {
	if !isMap(labels) {
		return
	}
	statement := &manifest.Statement{NodeLabels: map[string]string{}}
	for key, value := range labels.AsValueMap() {
		statement.NodeLabels[key] = fmt.Sprint(plain(value))
	}
	m.state(statement, at)
}

// stateMoves reads the moved blocks, and the removed blocks that destroy nothing.
func (m *module) stateMoves() {
	for _, b := range m.moves {
		if b.argument("from") == nil {
			continue
		}
		statement := &manifest.Statement{MovedFrom: m.prefix + addressText(m.source(b.argument("from")))}
		if b.argument("to") != nil {
			statement.MovedTo = m.prefix + addressText(m.source(b.argument("to")))
		} else if !m.isSwitchedOff(b, "destroy") {
			continue
		}
		m.state(statement, b)
	}
}

// addressText leaves out [0], since Terraform moves a resource there by itself when it gains a count.
func addressText(written string) string { return strings.ReplaceAll(written, "[0]", "") }

// isSwitchedOff reports whether a setting of the block's lifecycle is surely false.
func (m *module) isSwitchedOff(b *block, setting string) bool {
	for _, inner := range b.Body.Blocks {
		if attribute := inner.Body.Attributes[setting]; inner.Type == "lifecycle" && attribute != nil {
			result := m.top().attempt(attribute.Expr)
			isOn, isKnown := asBool(result.value)
			m.guessed = m.guessed || !isKnown || !isOn
			return isKnown && !isOn && !result.guessed
		}
	}
	return false
}

// addressOf returns the address of the instance of a block. It holds a placeholder where the key is unknown.
func (s *scope) addressOf(b *block) string {
	key := member(s.names["each"], "key")
	if key.IsNull() {
		key = member(s.names["count"], "index")
	}
	if key.IsNull() {
		return s.prefix + b.address
	}
	written, _ := json.Marshal(plain(key)) // a plain value can be encoded
	return s.prefix + addressText(fmt.Sprintf("%s[%s]", b.address, written))
}
