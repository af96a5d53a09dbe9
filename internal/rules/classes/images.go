package classes

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const customFamily = "Custom"

// isEC2Class reports whether the object is a class with an AMI family, volumes and userData.
func isEC2Class(o *model.Object) bool { return o.Provider == provider.AWS }

// familyTitle spells an image family as amiFamily does.
func familyTitle(family string) string {
	if strings.HasPrefix(family, "al2") {
		return strings.ToUpper(family)
	}
	if family == "" {
		return ""
	}
	return strings.ToUpper(family[:1]) + family[1:]
}

func imageField(index int, name string) string {
	return fmt.Sprintf("spec.amiSelectorTerms[%d].%s", index, name)
}

// exampleClassOf is the examples' class with another AMI selector term.
func exampleClassOf(term string, lines ...string) string {
	return strings.Replace(example.Class(lines...), "alias: al2023@v20260101", term, 1)
}
