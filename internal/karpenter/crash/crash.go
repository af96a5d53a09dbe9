// Package crash describes the classes on which a provider's controller fails although their CRD admits them.
package crash

import (
	"time"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Reach is how much of the controller's work a Cause stops.
type Reach int

// The reaches, the least first.
const (
	// Launches: no node is launched with the class.
	Launches Reach = iota
	// Listing: the instance types cannot be listed, which every pool waits for.
	Listing
	// Decoding: no class can be read at all.
	Decoding
)

// Cause is something in a class that its CRD admits and its controller cannot take.
type Cause struct {
	// Problem is a clause, and Remedy a sentence.
	Field, Problem, Remedy string
	Reach                  Reach
	// IsLikely is true where the failure is not proven by the provider's own code.
	IsLikely bool
}

// OfDuration returns nothing if the controller can decode the value as a duration.
func OfDuration(class *model.Object, field, value string) []Cause {
	if _, err := time.ParseDuration(value); err == nil || class.IsPlaceholder(value) {
		return nil
	}
	return []Cause{{Field: field, Problem: text.Quote(value) + " is not a duration", Remedy: "Write a number and a unit, such as 90s or 100ms.", Reach: Decoding}}
}
