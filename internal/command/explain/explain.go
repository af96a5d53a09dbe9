// Package explain answers the questions that Karpenter leaves open about pools, overlays and workloads.
//
// Each answer is first worked out as data, which is the JSON output, and the text is then written from that data.
package explain

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// Input is what an Explainer knows.
type Input struct {
	World   *model.World
	Options validate.Options
	// Obstacle returns what the engine finds that keeps a pool from launching, or nil.
	Obstacle func(*model.Object) *supply.Obstacle
	// Start is the moment, in the reader's time zone, on whose day the timeline of budgets begins.
	Start time.Time
	// NamesTypes lists instance types by name, where they are otherwise only counted.
	NamesTypes bool
}

// Explainer answers for the objects of one world.
type Explainer struct {
	Input
	scheduler *scheduling.Scheduler
}

// New returns an Explainer.
func New(in Input) *Explainer {
	return &Explainer{Input: in, scheduler: scheduling.New(in.scheduling())}
}

func (in Input) scheduling() scheduling.Input {
	return scheduling.Input{
		World:                    in.World,
		Catalog:                  in.Options.Catalog,
		Obstacle:                 in.Obstacle,
		OverlaysReadRequirements: in.Options.OverlaysReadPoolRequirements,
	}
}

func (e *Explainer) matcher(o *model.Object) reach.Matcher {
	return reach.Matcher{
		World:             e.World,
		Catalog:           e.Options.Catalog,
		ReadsRequirements: e.Options.OverlaysReadPoolRequirements,
		Release:           e.World.Release(e.World.ProviderOf(o)),
	}
}

// Answer is one explanation, ready to be written.
type Answer interface {
	write(*page)
}

// WriteText writes the answer for people.
func WriteText(w io.Writer, answer Answer, screen terminal.Screen) error {
	p := &page{screen: screen}
	answer.write(p)
	_, err := io.WriteString(w, p.String())
	return err
}

// WriteJSON writes the answer for programs.
func WriteJSON(w io.Writer, answer Answer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}

// typeList counts instance types of the catalog, and names them if that was asked for.
type typeList struct {
	Count    int      `json:"count"`
	Smallest string   `json:"smallest,omitempty"`
	Names    []string `json:"names,omitempty"`
}

func (e *Explainer) listTypes(count int, names func() []string) *typeList {
	list := &typeList{Count: count}
	if e.NamesTypes {
		list.Names = names()
	}
	return list
}

func writeWeight(weight int64) string {
	if weight == 0 {
		return "no weight"
	}
	return fmt.Sprintf("weight %d", weight)
}
