package aws

import (
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// publishedImages match the names and the SSM parameters of the images that AWS publishes for EKS.
var publishedImages = []struct {
	family  string
	pattern *regexp.Regexp
}{
	{"al2023", regexp.MustCompile(`^amazon-eks-node-al2023|^/aws/service/eks/optimized-ami/[^/]+/amazon-linux-2023/`)},
	{"al2", regexp.MustCompile(`^amazon-eks-(node-1\.|(arm64|gpu)-node-)|^/aws/service/eks/optimized-ami/[^/]+/amazon-linux-2[-/]`)},
	{"bottlerocket", regexp.MustCompile(`^bottlerocket-aws-k8s|^/aws/service/bottlerocket/`)},
	{"windows2019", regexp.MustCompile(`Windows_Server-2019-English-\w+-EKS_Optimized`)},
	{"windows2022", regexp.MustCompile(`Windows_Server-2022-English-\w+-EKS_Optimized`)},
	{"windows2025", regexp.MustCompile(`Windows_Server-2025-English-\w+-EKS_Optimized`)},
}

// PublishedFamily returns the family of a published image's name or parameter, or "".
func PublishedFamily(name string) string {
	for _, image := range publishedImages {
		if image.pattern.MatchString(name) {
			return image.family
		}
	}
	return ""
}

var (
	armImage = regexp.MustCompile(`[-/](arm64|aarch64)[-/*]`)
	x86Image = regexp.MustCompile(`[-/]x86_64[-/*]|^amazon-eks-(node-1\.|gpu-node-)|/amazon-linux-2(-gpu)?/`)
	// plainImage matches those that have no driver for a GPU.
	plainImage = regexp.MustCompile(`[-/]standard[-/*]|^amazon-eks-(node-1\.|arm64-node-)|/amazon-linux-2(-arm64)?/|aws-k8s-[\d.]+[-/](x86_64|aarch64|arm64)`)
)

// ImageArchitecture returns that which the name or the parameter of a published image states, or "".
func ImageArchitecture(term model.ImageTerm) string {
	switch name := term.Name + term.SSMParameter; {
	case PublishedFamily(name) == "":
		return ""
	case armImage.MatchString(name):
		return "arm64"
	case x86Image.MatchString(name):
		return "amd64"
	}
	return ""
}

// IsPlainImage reports whether the term selects only published images that have no driver for a GPU.
func IsPlainImage(term model.ImageTerm) bool {
	name := term.Name + term.SSMParameter
	return PublishedFamily(name) != "" && plainImage.MatchString(name)
}

// HasPublishedImages reports whether all of a class's images are AWS's own.
func HasPublishedImages(class *model.Class) bool {
	isOwn := func(term model.ImageTerm) bool {
		return term.Alias == "" && PublishedFamily(term.Name+term.SSMParameter) == ""
	}
	return len(class.Images) > 0 && !slices.ContainsFunc(class.Images, isOwn)
}

// imageExclusions lists the types for which the class has no image. Karpenter schedules onto them, and their launch fails.
func (e *ec2) imageExclusions() []allocatable.Exclusion {
	images := e.class.Images
	if len(images) == 0 {
		return nil
	}
	if strings.HasPrefix(images[0].Alias, "al2@") {
		types := labelled(e.Catalog, provider.Arch, "arm64").Intersect(labelled(e.Catalog, ec2Prefix+"gpu-manufacturer", "nvidia"))
		return []allocatable.Exclusion{{Types: types, Why: "the alias al2 has no image for arm64 with a GPU"}}
	}
	only := ImageArchitecture(images[0])
	if only == "" || slices.ContainsFunc(images, func(term model.ImageTerm) bool { return ImageArchitecture(term) != only }) {
		return nil
	}
	other := map[string]string{"amd64": "arm64", "arm64": "amd64"}[only]
	return []allocatable.Exclusion{{Types: labelled(e.Catalog, provider.Arch, other), Why: "amiSelectorTerms selects no image for " + other}}
}
