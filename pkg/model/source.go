package model

import (
	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// Source is where an object or a workload is written, and how sure that is. One from a cluster has none.
type Source struct {
	Text finding.Text
	// Assumption returns a sentence for a field whose value is a default that someone may override, and otherwise "".
	// It may be nil.
	Assumption func(field.Path) string
	// Batch is the same for what is surely applied to one cluster together.
	Batch string
	// IsRendered is true where a tool makes the object, so that an unknown value may also turn out to be absent.
	IsRendered bool
	// IsPartial is true where a patch may complete the object, and IsPatch where it is a patch itself.
	IsPartial, IsPatch bool
	// Repeated lists the fields that the text sets twice.
	Repeated []string
	// Revealed is the object with the values that may not be shown, which are unknown in this one. It may be nil.
	Revealed *Object
	// Twin is another object of this kind and name that is applied with it, or nil.
	Twin *Object
	// Recreation is set where the object is deleted and created in place of an edit.
	Recreation *Recreation
}

// Recreation says why an object is deleted and created. The Cause is a clause, and the Remedy a sentence.
type Recreation struct{ Cause, Remedy string }

// AssumptionOn is Assumption for a Source that may be nil.
func (s *Source) AssumptionOn(at field.Path) string {
	if s == nil || s.Assumption == nil {
		return ""
	}
	return s.Assumption(at)
}

func (s *Source) text() finding.Text {
	if s == nil {
		return nil
	}
	return s.Text
}
