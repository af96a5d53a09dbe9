// Package sniff tells from a file's text, without parsing it, what the file holds. The text may be broken YAML, a
// template or a program.
package sniff

import (
	"bytes"
	"iter"
	"regexp"
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Content is what a text holds.
type Content struct {
	// Mentions is true for any word of Karpenter's, if only in a comment or a label.
	Mentions bool
	// NamesKind is true where a field names one of Karpenter's kinds, if only as the target of a patch.
	NamesKind bool
	// Kind is that of an object of Karpenter's that is written in the text, a pool if there is one. Line is where.
	Kind string
	Line int
	// Nested is true where that object is inside another structure, such as a chart's values or a program.
	Nested bool
	// PoolValues is true for a pool's settings without its kind, as in the values of a chart that makes pools.
	PoolValues bool
	// GitOps is true where Flux or Argo CD may be told what to apply.
	GitOps bool
	// InstallsFromGit is true where Flux may install a chart that is in this repository.
	InstallsFromGit bool
	// Deploys is true where a chart may be installed in another way, or nodes made that are not Karpenter's.
	Deploys bool
	// Referable is true for what a deployer of Flux's may refer to.
	Referable bool
	// Workload is true for pods, and for what decides where they can run.
	Workload bool
	// Placed is true where pods choose their nodes.
	Placed bool
	// Selects is true where a selector is written out, and is not only the empty one that most charts offer.
	Selects bool
	// OnlyFreePods is true for a Workload whose pods can run on any node, and bear on no others.
	OnlyFreePods bool
}

// HoldsObject reports whether an object of Karpenter's is written in the text.
func (c Content) HoldsObject() bool { return c.Kind != "" }

// HoldsClassOnly reports whether the only objects written in the text are NodeClasses.
func (c Content) HoldsClassOnly() bool {
	return model.IsClassKind(c.Kind) || c.Kind == "AWSNodeTemplate"
}

const kindNames = `(NodePool|NodeClaim|NodeOverlay|Provisioner|AWSNodeTemplate|\w*NodeClass)(?:List)?`

var (
	kindField = regexp.MustCompile(`^[kK]ind\\?["']?\]?\s*[:=(]\s*(?:[\w.]+\()?\\?["'` + "`" + `]?` + kindNames + `\b`)
	// constructor is how CDK, cdk8s and Pulumi programs make a pool without spelling out its kind.
	constructor = regexp.MustCompile(`\b(?:(?:New|add)?NodePool(?:V1\w*)?\(|add_node_pool\(|nodePoolSpec\s*:\s*\{)`)
	apiVersion  = regexp.MustCompile(`karpenter[\w.]*/v\d|eks\.amazonaws\.com/v\d`)
	// computedVersion is an apiVersion that a variable gives, wholly or in part.
	computedVersion = regexp.MustCompile(`(?i)api_?version["']? ?[:=] ?([a-z_][\w.]*,|[^\n]*(\$\{|\{\{|/\{))`)
	topVersion      = regexp.MustCompile(`(?m)^apiVersion\s*:\s*["']?karpenter[\w.]*/`)
	// body matches what an object has, and a reference to one has not: a field, or fields that a program merges in.
	body = regexp.MustCompile(`(?i)\bspec\b|node_?class_?ref|requirements|, (\.\.\.|\*\*)\w|\} \+ \w`)
	// inClassRef matches the text before the kind of a reference to a class.
	inClassRef = regexp.MustCompile(`nodeClassRef:\s*((apiVersion|group|name):[^\n]*\s*)*$`)
	poolValues = regexp.MustCompile(`(?m)^[^#\n]*\bkey["']?:\s*["']?karpenter\.`)
	// poolsKey starts a block of pools in a chart's values. A list of plain names, as eksctl has, is none.
	poolsKey = regexp.MustCompile(`(?m)^ *(?:karpenterN|n)ode[pP]ools:[ \r]*\n[ -]+[\w-]+:`)
)

var writtenSelector = regexp.MustCompile(`(?m)^[ \t]*(?:nodeAffinity:|nodeSelector:\s*\{?\s*["']?[\w./-]+["']?:)`)

// nearby is how many bytes may lie between an object's kind and its apiVersion.
const nearby = 300

// Text looks through a text.
func Text(text []byte) Content {
	if bytes.IndexByte(text, 0) >= 0 {
		// This makes the words of UTF-16 visible, with or without its byte-order mark.
		text = bytes.TrimLeft(bytes.ReplaceAll(text, []byte{0}, nil), "\xff\xfe")
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	content := Content{
		Mentions:  containsAny(text, "arpenter", "NodePool", "NodeClass", "NodeClaim", "NodeOverlay", "AWSNodeTemplate"),
		Placed:    containsAny(text, "nodeSelector", "nodeAffinity", "tolerations"),
		GitOps:    containsAny(text, "kustomize.toolkit.fluxcd.io/v", "helm.toolkit.fluxcd.io/v", "argoproj.io/v1alpha1"),
		Deploys:   containsAny(text, "helm_release", "helmCharts", "node_group", "cluster_node_pool", "eksctl.io/"),
		Referable: containsAny(text, "kind: ConfigMap", "source.toolkit.fluxcd.io/"),
	}
	content.Selects = content.Placed && writtenSelector.Match(text)
	content.InstallsFromGit = content.GitOps && containsAny(text, "helm.toolkit.fluxcd.io/v") && containsAny(text, "GitRepository")
	isBound := content.Placed ||
		containsAny(text, "topologySpread", "runtimeClassName", "nodeName", "Unschedulable", "allocatable") ||
		containsAny(text, "DaemonSet", "PersistentVolume", "StorageClass", "RuntimeClass", "PodDisruptionBudget")
	content.Workload = isBound || containsAny(text, "containers")
	content.OnlyFreePods = content.Workload && !isBound
	if !content.Mentions {
		return content
	}
	content.findObject(text)
	if !content.HoldsObject() {
		content.findPoolValues(text)
	}
	return content
}

func (c *Content) findPoolValues(text []byte) {
	before, after, hasRequirements := bytes.Cut(text, []byte("requirements:"))
	if hasRequirements && poolValues.Match(after) {
		c.PoolValues = true
		c.set("", before)
		return
	}
	if !containsAny(text, "arpenter") || !containsAny(text, "ools:") || containsAny(text, "openAPIV3Schema") {
		return
	}
	if at := poolsKey.FindIndex(text); at != nil {
		c.PoolValues = true
		c.set("", text[:at[0]])
	}
}

// kindFields yields the offset and the kind of each field that names one of Karpenter's kinds.
func kindFields(text []byte) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		// A search for a word is many times quicker than one for a pattern.
		for start := 0; start+1 < len(text); start++ {
			skipped := bytes.Index(text[start+1:], []byte("ind"))
			if skipped < 0 {
				return
			}
			start += skipped
			parts := kindField.FindSubmatch(text[start:min(start+nearby, len(text))])
			if parts != nil && !yield(start, string(parts[1])) {
				return
			}
		}
	}
}

func (c *Content) findObject(text []byte) {
	for start, kind := range kindFields(text) {
		c.NamesKind = true
		isTop := start == 0 || text[start-1] == '\n' || text[start-1] == '\r'
		isBetter := c.Kind == "" || c.HoldsClassOnly() && !model.IsClassKind(kind) || kind == model.NodePool && (isTop || c.Kind != kind)
		if isBetter && (isTop && isTopObject(text, kind) || !isTop && isNestedObject(text, start)) {
			c.set(kind, text[:start])
			c.Nested = !isTop
		}
		if c.Kind == model.NodePool && !c.Nested {
			return
		}
	}
	if c.Kind != "" {
		return
	}
	if at := topVersion.FindIndex(text); at != nil {
		c.set("object", text[:at[0]])
		return
	}
	if !containsAny(text, "karpenter") || !containsAny(text, "odeClassRef", "node_class_ref", "nodePoolSpec", "imports/karpenter") {
		return
	}
	if at := constructor.FindIndex(text); at != nil {
		c.set(model.NodePool, text[:at[0]])
		c.Nested = true
	}
}

func (c *Content) set(kind string, before []byte) {
	c.Kind = kind
	c.Line = 1 + bytes.Count(before, []byte("\n"))
}

// isTopObject tells Karpenter's kinds from those of other projects that have the same name.
func isTopObject(text []byte, kind string) bool {
	return model.IsClassKind(kind) || containsAny(text, "karpenter", "nodeClassRef")
}

// isNestedObject tells an object from a reference to one, and from a CRD's list of names.
func isNestedObject(text []byte, at int) bool {
	around := text[max(at-nearby, 0):min(at+nearby, len(text))]
	line := text[bytes.LastIndexByte(text[:at], '\n')+1 : at]
	isComment := bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) || bytes.HasPrefix(bytes.TrimSpace(line), []byte("//"))
	hasVersion := apiVersion.Match(around) || computedVersion.Match(around) && containsAny(text[at:], "nodeClassRef")
	return !isComment && !inClassRef.Match(text[max(at-nearby, 0):at]) && hasVersion && body.Match(text[at:])
}

func containsAny(text []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}
