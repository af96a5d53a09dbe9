package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// usage is one of a pool's limits. Used is empty where the pool has no status.
type usage struct {
	Resource string         `json:"resource"`
	Limit    model.Quantity `json:"limit"`
	Used     model.Quantity `json:"used,omitempty"`
}

func usageOf(pool *model.Object, used map[string]model.Quantity) []usage {
	var limits []usage
	for _, name := range slices.Sorted(maps.Keys(pool.Pool.Limits)) {
		u := usage{Resource: name, Limit: pool.Pool.Limits[name], Used: used[name]}
		if u.Used == "" && used != nil {
			u.Used = "0"
		}
		limits = append(limits, u)
	}
	return limits
}

func (u usage) isReached() bool {
	limit, isLimitKnown := u.Limit.Thousandths()
	used, isUsedKnown := u.Used.Thousandths()
	return isLimitKnown && isUsedKnown && used >= limit
}

func writeUsage(p *page, limits []usage) {
	if len(limits) == 0 {
		return
	}
	p.heading("Limits")
	for _, u := range limits {
		limit, isLimitKnown := u.Limit.Thousandths()
		used, isUsedKnown := u.Used.Thousandths()
		if !isLimitKnown || !isUsedKnown {
			p.row(u.Resource, string(u.Limit))
			continue
		}
		inUse := fmt.Sprintf("%s of %s in use", scheduling.WriteAmount(u.Resource, used), scheduling.WriteAmount(u.Resource, limit))
		p.row(u.Resource, inUse, strings.TrimSpace(bar(used, limit)+" "+writeShare(used, limit)))
	}
}

func writeShare(used, limit int64) string {
	if used >= limit {
		return "reached"
	}
	return fmt.Sprintf("%d%%", int(float64(used)*100/float64(limit)))
}
