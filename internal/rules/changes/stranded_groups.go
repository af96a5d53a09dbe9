package changes

import (
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/impact"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// ruleWorkloadStranded is the rule's name, which its own Run cannot read from it.
const ruleWorkloadStranded = "workload-stranded"

// mostObstacles bounds the findings of one object. Further workloads are grouped by their fate alone.
const mostObstacles = 8

type groupKey struct {
	fate     disruption.Fate
	obstacle string
	// isExcused keeps apart those that the annotation names, which the policy then drops.
	isExcused bool
}

// groupStranded gathers the workloads that one sentence can speak of, and leaves out those whose owners have silenced the rule.
func groupStranded(all []impact.Stranded) [][]impact.Stranded {
	var groups [][]impact.Stranded
	index := map[groupKey]int{}
	obstacles := map[*scheduling.Reason]string{}
	for _, s := range all {
		isThroughPool := s.Culprit.Pool == nil
		if s.Workload.Ignores(ruleWorkloadStranded) || isThroughPool && (s.Pool.Ignores(ruleWorkloadStranded) || excuses(s.Pool, s.Workload)) {
			continue
		}
		if _, isWorded := obstacles[s.Obstacle]; !isWorded {
			obstacles[s.Obstacle] = obstacleOf(s)
		}
		key := groupKey{s.Fate, obstacles[s.Obstacle], excuses(s.Culprit, s.Workload)}
		if _, exists := index[key]; !exists && len(groups) >= mostObstacles {
			key.obstacle = ""
		}
		if _, exists := index[key]; !exists {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], s)
	}
	return groups
}

func obstacleOf(s impact.Stranded) string {
	if s.Obstacle == nil {
		return ""
	}
	return s.Pool.Name + ": " + s.Obstacle.String()
}

func shareObstacle(group []impact.Stranded) bool {
	first := obstacleOf(group[0])
	return !slices.ContainsFunc(group[1:], func(s impact.Stranded) bool { return s.Obstacle != group[0].Obstacle && obstacleOf(s) != first })
}

// excuses reports whether the object's annotation excuses the stranding of this one workload.
func excuses(o *model.Object, w *model.Workload) bool {
	return o.Annotations[model.IgnoreAnnotation] != "" && slices.Contains(o.Excuses(), model.Excuse{Rule: ruleWorkloadStranded, What: w.ShortName()})
}
