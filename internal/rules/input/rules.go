// Package input holds the rules about what Plumbline was given, and what it could not check.
package input

import "github.com/plumbline-k8s/plumbline/internal/rules/rule"

// Rules lists the rules of this package.
func Rules() []*rule.Rule {
	return []*rule.Rule{FileUnreadable, NotRead, NoObjects, NotChecked, AnnotationInvalid, IgnoreUnused, duplicateObject}
}
