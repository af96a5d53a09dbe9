package validate

import (
	"strings"
)

// Example is an input that a rule reports, and the same input repaired.
type Example struct {
	// Command and RepairedCommand are the arguments of plumbline that come before the file. For "apply", the last object in
	// the input is applied to a cluster that has the others.
	Command, RepairedCommand string
	Failing, Repaired        string
}

// example is checked with plumbline check, and repaired by replacing wrong with right.
func example(wrong, right string, objects ...string) Example {
	failing := strings.Join(objects, "---\n")
	at := strings.LastIndex(failing, wrong)
	return Example{Command: "check", RepairedCommand: "check", Failing: failing, Repaired: failing[:at] + right + failing[at+len(wrong):]}
}

func (e Example) under(command string) Example {
	e.Command, e.RepairedCommand = command, command
	return e
}

// commandExample is repaired by running another command.
func commandExample(wrong, right string, objects ...string) Example {
	input := strings.Join(objects, "---\n")
	return Example{Command: wrong, RepairedCommand: right, Failing: input, Repaired: input}
}

const (
	awsInstance = "karpenter.k8s.aws/instance-"
	mainClass   = "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}"
)

// entry writes a requirement; values is the inside of a YAML list.
func entry(key, operator, values string) string {
	if values != "" {
		values = ", values: [" + values + "]"
	}
	return "- {key: " + key + ", operator: " + operator + values + "}"
}

func header(apiVersion, kind, name string) string {
	return "apiVersion: " + apiVersion + "\nkind: " + kind + "\nmetadata: {name: " + name + "}\nspec:\n"
}

// nodeSpec writes the entries among lines under requirements, and the other lines before them.
func nodeSpec(indent string, lines []string) string {
	var fields, entries string
	for _, line := range lines {
		if strings.HasPrefix(line, "- ") {
			entries += indent + line + "\n"
		} else {
			fields += indent + line + "\n"
		}
	}
	if entries == "" {
		return fields + indent + "requirements: []\n"
	}
	return fields + indent + "requirements:\n" + entries
}

// examplePool puts each line where its field belongs.
func examplePool(lines ...string) string {
	spec, metadata, node := "", "", []string{mainClass}
	for _, line := range lines {
		switch name, _, _ := strings.Cut(line, ":"); name {
		case "limits", "replicas", "weight":
			spec += "  " + line + "\n"
		case "budgets":
			spec += "  disruption:\n    consolidateAfter: 1m\n    " + strings.ReplaceAll(line, "\n", "\n    ") + "\n"
		case "labels", "annotations":
			metadata = "    metadata:\n      " + line + "\n"
		default:
			node = append(node, line)
		}
	}
	return header("karpenter.sh/v1", "NodePool", "web") + spec + "  template:\n" + metadata + "    spec:\n" + nodeSpec("      ", node)
}

func exampleOverlay(name string, lines ...string) string {
	return header("karpenter.sh/v1alpha1", "NodeOverlay", name) + nodeSpec("  ", lines)
}

func exampleClaim(pool string, lines ...string) string {
	return header("karpenter.sh/v1", "NodeClaim", "one-off, labels: {karpenter.sh/nodepool: "+pool+"}") + nodeSpec("  ", append([]string{mainClass}, lines...))
}

func exampleClass() string {
	return header("karpenter.k8s.aws/v1", "EC2NodeClass", "main") + "  amiSelectorTerms: [{alias: al2023@latest}]\n"
}

func exampleController(version, gates string) string {
	return header("apps/v1", "Deployment", "karpenter, labels: {app.kubernetes.io/name: karpenter, app.kubernetes.io/version: "+version+"}") +
		"  template:\n    spec:\n      containers:\n      - {name: controller, env: [{name: FEATURE_GATES, value: " + gates + "}]}\n"
}
