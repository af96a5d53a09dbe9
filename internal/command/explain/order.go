package explain

import (
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/supply"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

type orderAnswer struct {
	Pools   []triedPool   `json:"pools"`
	LeftOut []leftOutPool `json:"leftOut"`
}

type triedPool struct {
	Name   string        `json:"name"`
	Weight int64         `json:"weight"`
	Types  *typeList     `json:"instanceTypes,omitempty"`
	Taints []model.Taint `json:"taints,omitempty"`
}

type leftOutPool struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Order gives the order in which Karpenter tries the pools for a pending pod.
func (e *Explainer) Order() Answer {
	answer := &orderAnswer{Pools: []triedPool{}, LeftOut: []leftOutPool{}}
	for _, pool := range e.scheduler.Pools() {
		if reason := e.whyLeftOut(pool); reason != "" {
			answer.LeftOut = append(answer.LeftOut, leftOutPool{Name: pool.Name, Reason: reason})
			continue
		}
		answer.Pools = append(answer.Pools, triedPool{Name: pool.Name, Weight: pool.Weight, Types: e.typesOf(pool), Taints: pool.Node.Taints})
	}
	return answer
}

// typesOf returns nil where there is no catalog for the pool.
func (e *Explainer) typesOf(pool *model.Object) *typeList {
	own := supply.Of(pool, e.World, e.Options.Catalog)
	if own.Catalog == nil {
		return nil
	}
	allowed := own.Types()
	return e.listTypes(allowed.Len(), allowed.Names)
}

func (e *Explainer) whyLeftOut(pool *model.Object) string {
	if found := e.Obstacle(pool); found != nil {
		return found.Cause + "."
	}
	if pool.Pool.Replicas != nil {
		return "it is static, so it keeps its replicas and launches nothing for pending pods."
	}
	for _, name := range []string{"cpu", "memory", "nodes", "pods"} {
		amount, isSet := pool.Pool.Limits[name].Value()
		if isSet && amount == 0 {
			return "its limit on " + name + " is 0, which pauses it."
		}
	}
	return ""
}

func (a *orderAnswer) write(p *page) {
	p.answer("Karpenter tries the pools in this order: heaviest first, then by name from Z to A.")
	for i, pool := range a.Pools {
		p.row(strconv.Itoa(i+1)+".", pool.Name, writeWeight(pool.Weight), pool.summary())
	}
	if len(a.Pools) == 0 {
		p.row("none")
	}
	if len(a.LeftOut) > 0 {
		p.heading("Left out")
	}
	for _, pool := range a.LeftOut {
		p.row(pool.Name, pool.Reason)
	}
	for _, pool := range a.Pools {
		p.names("Instance types of "+pool.Name, pool.Types)
	}
}

func (pool triedPool) summary() string {
	var parts, taints []string
	if pool.Types != nil {
		parts = append(parts, text.Count(pool.Types.Count, "known type"))
	}
	for _, taint := range pool.Taints {
		taints = append(taints, taint.Key)
	}
	if len(taints) > 0 {
		parts = append(parts, "for pods that tolerate "+text.And(taints))
	}
	return strings.Join(parts, ", ")
}
