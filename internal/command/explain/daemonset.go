package explain

import (
	"fmt"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// daemonSetAnswer has the verdict "fits" for each pool on whose nodes the DaemonSet gets a pod.
type daemonSetAnswer struct {
	workloadName
	Pools []poolFit `json:"pools"`
}

func (e *Explainer) daemonSet(w *model.Workload) Answer {
	answer := &daemonSetAnswer{workloadName: nameWorkload(w)}
	for _, pool := range e.scheduler.Pools() {
		answer.Pools = append(answer.Pools, e.describeFit(e.scheduler.Runs(w, pool)))
	}
	return answer
}

func (a *daemonSetAnswer) write(p *page) {
	rows, pools := map[string][][]string{}, map[string][]string{}
	for _, pool := range a.Pools {
		pools[pool.Verdict] = append(pools[pool.Verdict], pool.Name)
		rows[pool.Verdict] = append(rows[pool.Verdict], pool.daemonRows()...)
	}
	if missed := pools[scheduling.No.String()]; missed != nil {
		p.answer(fmt.Sprintf("%s gets no pod on the nodes of %s.", a, text.Few(missed, "pool")))
	} else {
		p.answer(fmt.Sprintf("Nothing known keeps %s off any pool's nodes.", a))
	}
	p.section("Pools that it runs on", rows[scheduling.Fits.String()])
	p.section("Pools that it misses", rows[scheduling.No.String()])
	if unknown := rows[scheduling.Unknown.String()]; len(unknown) > 0 {
		p.section("Pools that it may run on", unknown)
	}
	for _, pool := range a.Pools {
		p.names("Instance types that it runs on in "+pool.Name, pool.Types)
	}
}

func (pool poolFit) daemonRows() [][]string {
	if pool.Types != nil {
		return [][]string{{pool.Name, "on " + text.Count(pool.Types.Count, "instance type")}}
	}
	rows := [][]string{{pool.Name}}
	for i, reason := range pool.Reasons {
		if i == 0 {
			rows[0] = append(rows[0], reason)
		} else {
			rows = append(rows, []string{"", reason})
		}
	}
	return rows
}
