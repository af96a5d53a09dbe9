package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/reach"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const longestPrice = 20

type overlayAnswer struct {
	Kind string `json:"kind"`
	overlaySummary
	Reaches  []reachedPool `json:"reaches"`
	Misses   []leftOutPool `json:"misses"`
	Meetings []meeting     `json:"meetings"`
}

type overlaySummary struct {
	Name            string                    `json:"name"`
	Weight          int64                     `json:"weight"`
	Price           string                    `json:"price,omitempty"`
	PriceAdjustment string                    `json:"priceAdjustment,omitempty"`
	Capacity        map[string]model.Quantity `json:"capacity,omitempty"`
	// Unused says why Karpenter does not use the overlay at all.
	Unused string `json:"unused,omitempty"`
}

type reachedPool struct {
	Name string `json:"name"`
	typeShare
}

// typeShare is those of a pool's types that an overlay reaches. Types is nil where there is no catalog.
type typeShare struct {
	Types     *typeList `json:"instanceTypes,omitempty"`
	PoolTypes int       `json:"poolInstanceTypes,omitempty"`
}

type meeting struct {
	Overlay string `json:"overlay"`
	Weight  int64  `json:"weight"`
	// Winner is empty where both are dropped.
	Winner  string `json:"winner"`
	Outcome string `json:"outcome"`
	What    string `json:"what"`
	Where   string `json:"where"`
}

// Overlay gives the pools that an overlay reaches, why it misses the others, and who wins where it meets another.
func (e *Explainer) Overlay(overlay *model.Object) Answer {
	answer := &overlayAnswer{
		Kind:           model.NodeOverlay,
		overlaySummary: e.summarize(overlay),
		Reaches:        []reachedPool{},
		Misses:         []leftOutPool{},
		Meetings:       []meeting{},
	}
	matcher := e.matcher(overlay)
	for _, pool := range e.World.Pools() {
		miss := matcher.Miss(overlay, pool)
		if miss.Reason == reach.Reached {
			answer.Reaches = append(answer.Reaches, reachedPool{Name: pool.Name, typeShare: e.shareOf(overlay, pool)})
		} else {
			answer.Misses = append(answer.Misses, leftOutPool{Name: pool.Name, Reason: miss.Why()})
		}
	}
	for _, other := range scheduling.ByPrecedence(e.World.Overlays()) {
		if other == overlay {
			continue
		}
		if met := e.scheduler.Meeting(overlay, other); met != nil {
			winner, outcome := e.winner(overlay, other)
			answer.Meetings = append(answer.Meetings, meeting{
				Overlay: other.Name, Weight: other.Weight, Winner: winner, Outcome: outcome, What: met.What(), Where: met.Where(),
			})
		}
	}
	return answer
}

func (e *Explainer) summarize(overlay *model.Object) overlaySummary {
	return overlaySummary{
		Name:            overlay.Name,
		Weight:          overlay.Weight,
		Price:           overlay.Overlay.Price,
		PriceAdjustment: overlay.Overlay.PriceAdjustment,
		Capacity:        overlay.Overlay.Capacity,
		Unused:          e.whyUnused(overlay),
	}
}

func (e *Explainer) whyUnused(overlay *model.Object) string {
	if controller.IsOff(e.World.Facts(), controller.NodeOverlay) {
		return "not applied, since the controller's NodeOverlay feature gate is off"
	}
	drop := e.scheduler.Dropped(overlay)
	switch {
	case drop == nil:
		return ""
	case drop.Rival != nil:
		return "dropped entirely, for a tie with " + drop.Rival.Name
	default:
		return "dropped, since " + drop.Problem
	}
}

func (e *Explainer) shareOf(overlay, pool *model.Object) typeShare {
	allowed, isKnown := e.matcher(pool).PoolTypes(pool)
	if !isKnown {
		return typeShare{}
	}
	reached, _ := e.matcher(overlay).Types(overlay, pool)
	return typeShare{Types: e.listTypes(reached.Len(), reached.Names), PoolTypes: allowed.Len()}
}

func (e *Explainer) winner(overlay, other *model.Object) (name, outcome string) {
	ranked := scheduling.ByPrecedence([]*model.Object{overlay, other})
	first := ranked[0]
	second := ranked[1]
	switch {
	case e.whyUnused(first) == "" && first.Weight == second.Weight:
		return first.Name, first.Name + " wins the tie"
	case e.whyUnused(first) == "":
		return first.Name, first.Name + " wins"
	case e.whyUnused(second) == "":
		return second.Name, second.Name + " wins, as the other is dropped"
	default:
		return "", "both are dropped"
	}
}

func (a *overlayAnswer) write(p *page) {
	name := a.Kind + " " + text.Quote(a.Name)
	switch pools := len(a.Reaches) + len(a.Misses); {
	case a.Unused != "":
		p.answer(name + " does nothing: it is " + a.Unused + ".")
	case pools == 0:
		p.answer(name + " has no pool in the input to reach.")
	case len(a.Reaches) == 0:
		p.answer(name + " does nothing, since it reaches no pool.")
	default:
		p.answer(fmt.Sprintf("%s reaches %d of %s.", name, len(a.Reaches), text.Count(pools, "pool")))
	}
	p.line(fmt.Sprintf("It has %s. It sets %s.", writeWeight(a.Weight), strings.Replace(a.effect(), "no effect", "nothing", 1)))
	var reached, missed, meetings [][]string
	for _, pool := range a.Reaches {
		reached = append(reached, []string{pool.Name, pool.share()})
	}
	for _, pool := range a.Misses {
		missed = append(missed, []string{pool.Name, pool.Reason})
	}
	for _, met := range a.Meetings {
		meetings = append(meetings, []string{met.Overlay, writeWeight(met.Weight), fmt.Sprintf("%s: %s of %s", met.Outcome, met.What, met.Where)})
	}
	p.section("Pools that it reaches", reached)
	p.section("Pools that it misses", missed)
	p.section("Where it meets other overlays", meetings)
	for _, pool := range a.Reaches {
		p.names("Instance types that it reaches in "+pool.Name, pool.Types)
	}
}

func (s overlaySummary) effect() string {
	var parts []string
	if price := s.Price + s.PriceAdjustment; price != "" {
		parts = append(parts, "price "+text.Cut(price, longestPrice))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Capacity)) {
		parts = append(parts, fmt.Sprintf("%s=%s", name, s.Capacity[name]))
	}
	if len(parts) == 0 {
		return "no effect"
	}
	return strings.Join(parts, ", ")
}

func (s typeShare) share() string {
	if s.Types == nil {
		return "types not known"
	}
	return fmt.Sprintf("%d of its %s", s.Types.Count, text.Count(s.PoolTypes, "known type"))
}
