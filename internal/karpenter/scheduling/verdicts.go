package scheduling

import (
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

type verdictKey struct {
	shape *model.Workload
	pool  *model.Object
}

// Gives is the verdict of Serves, without its reasons. It judges each shape once, and most pools by the selector alone.
func (s *Scheduler) Gives(w *model.Workload, pool *model.Object) Verdict {
	if selectsOthers(w.Pod, pool) {
		return No
	}
	key := verdictKey{w.Shape(), pool}
	verdict, isKnown := s.verdicts[key]
	if !isKnown {
		verdict = s.Serves(w, pool).Verdict
		s.verdicts[key] = verdict
	}
	return verdict
}

// selectsOthers reports whether the pod's selector names another pool, or another value of one of the pool's labels.
func selectsOthers(pod *model.Pod, pool *model.Object) bool {
	if pod.UnreadableField != "" || pool.Unresolved {
		return false
	}
	for _, entry := range pod.Selector {
		has, isDefined := pool.Pool.TemplateLabels[entry.Key]
		if entry.Key == provider.NodePool {
			has, isDefined = pool.Name, true
		}
		if isDefined && !entry.Unresolved && has != entry.Values[0] {
			return true
		}
	}
	return false
}
