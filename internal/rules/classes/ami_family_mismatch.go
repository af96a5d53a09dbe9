package classes

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var amiFamilyMismatch = &rule.Rule{
	Name: "ami-family-mismatch", Severity: finding.Warning, Kinds: rule.Classes,
	Summary:   "An AMI selector names one of AWS's images, and amiFamily is another family.",
	Karpenter: "It writes user data for amiFamily, which the image does not read. Instances launch, never join, and are replaced after 15 minutes.",
	Example:   example.Replacing("amiFamily: AL2023", "amiFamily: AL2", exampleClassOf("name: amazon-eks-node-1.32-v2025*", "amiFamily: AL2023")),
	Run: func(p *rule.Pass) {
		family := familyTitle(p.Object.Class.ImageFamily)
		if !isEC2Class(p.Object) || family == "" || family == customFamily {
			return
		}
		for i, term := range p.Object.Class.Images {
			checkImageFamily(p, imageField(i, "name"), term.Name)
			checkImageFamily(p, imageField(i, "ssmParameter"), term.SSMParameter)
		}
	},
}

func checkImageFamily(p *rule.Pass, field, name string) {
	declared := familyTitle(p.Object.Class.ImageFamily)
	selected := familyTitle(aws.PublishedFamily(name))
	if selected == "" || selected == declared {
		return
	}
	f := rule.Fault{
		Severity: finding.Warning, Field: field, Subject: rule.OnField("spec.amiFamily"),
		Cause:       fmt.Sprintf("%s selects images of %s, and amiFamily is %s", text.Quote(name), selected, declared),
		Consequence: rule.Effect("instances get user data that they do not read, and never join the cluster"),
		Remedy:      fmt.Sprintf("Write amiFamily: %s, or select images of %s.", selected, declared),
	}
	if strings.HasPrefix(selected, "Windows") && strings.HasPrefix(declared, "Windows") {
		f.Consequence = rule.Effect("Karpenter expects another Windows build than the nodes have")
	}
	p.Report(f)
}
