package classes

import (
	"regexp"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var amiAnyVersion = &rule.Rule{
	Name: "ami-any-version", Severity: finding.Warning, Kinds: rule.Classes,
	Summary:   "An AMI name has a wildcard where the Kubernetes version belongs.",
	Karpenter: "It takes the newest image that matches, whatever its Kubernetes version, and replaces the nodes whenever another appears.",
	Example:   example.Replacing("standard-*", "standard-1.33-*", exampleClassOf("name: amazon-eks-node-al2023-x86_64-standard-*", "amiFamily: AL2023")),
	Run: func(p *rule.Pass) {
		for i, term := range p.Object.Class.Images {
			// Tags, or an account that holds only copies of its own, may settle the version.
			isNarrowed := len(term.Tags) > 0 || term.Owner == "self"
			if !isEC2Class(p.Object) || isNarrowed || p.Object.IsPlaceholder(term.Name) || !leavesVersionOpen(term.Name) {
				continue
			}
			p.Report(rule.Fault{
				Severity: finding.Warning, Field: imageField(i, "name"), Subject: rule.OnField("spec.amiSelectorTerms.name"),
				Cause:       text.Quote(term.Name) + " leaves the Kubernetes version open",
				Consequence: rule.Effect("nodes get the newest image of any version, even one that the cluster does not support"),
				Remedy:      "Put the cluster's version in the name, or use an alias, which follows the cluster.",
			})
		}
	},
}

// kubernetesVersion matches 1.33, but not the start of Bottlerocket's own v1.33.0.
var kubernetesVersion = regexp.MustCompile(`(^|[^v\d.])1\.\d\d([^.\d]|$)`)

// versionedImage matches further names of images that are published for each Kubernetes version.
var versionedImage = regexp.MustCompile(`^(amazon-eks-|bottlerocket-(aws-)?\*|ubuntu-eks(-pro)?/)`)

func leavesVersionOpen(name string) bool {
	isPublished := aws.PublishedFamily(name) != "" || versionedImage.MatchString(name)
	return isPublished && strings.ContainsAny(name, "*?") && !kubernetesVersion.MatchString(name)
}
