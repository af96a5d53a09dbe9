package validate

import (
	"cmp"
	"iter"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/disruption"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/scheduling"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// judgeWorkloads runs the rules on each workload of the world after the change.
func (j *judgement) judgeWorkloads(effects *rule.Change) Result {
	world := j.around()
	if effects != nil {
		world = effects.After()
	}
	if j.withdrawn != nil {
		world = world.Changed(j.withdrawn, nil) // their own faults are told, and explain what does not fit
	}
	var all Result
	if world.Workloads() == nil || j.circumstances.Occasion == BeforeMove {
		return all
	}
	scheduler := j.scheduler(world, false)
	cluster := disruption.New(world, scheduler)
	earlier := j.earlierWorkloadFaults(effects)
	for variants := range variantsIn(world.Workloads()) {
		if j.ctx.Err() != nil {
			break
		}
		all.add(j.judgeWorkload(&rule.WorkloadPass{World: world, Scheduler: scheduler, Cluster: cluster, Variants: variants, Change: effects}, earlier))
	}
	return all
}

// earlierWorkloadFaults returns a function that finds the faults which a workload had before the change. One that no pool
// fitted, and that is as it was, has lost nothing: all its faults are old.
func (j *judgement) earlierWorkloadFaults(effects *rule.Change) func(*rule.WorkloadPass) []rule.Fault {
	var byName map[model.WorkloadRef][][]*model.Workload
	var scheduler *scheduling.Scheduler
	return func(now *rule.WorkloadPass) (faults []rule.Fault) {
		if effects == nil || !j.circumstances.Occasion.HasPast() {
			return nil
		}
		if byName == nil {
			byName = map[model.WorkloadRef][][]*model.Workload{}
			for variants := range variantsIn(effects.Before.Workloads()) {
				byName[variants[0].WorkloadRef] = append(byName[variants[0].WorkloadRef], variants)
			}
			scheduler = j.scheduler(effects.Before, false)
		}
		for _, variants := range byName[now.Variants[0].WorkloadRef] {
			if variants[0].Pod.Digest == now.Variants[0].Pod.Digest && scheduler.Verdict(variants[0]) == scheduling.No && now.Scheduler.Verdict(now.Variants[0]) == scheduling.No {
				return now.Faults
			}
			pass := &rule.WorkloadPass{World: effects.Before, Scheduler: scheduler, Variants: variants}
			pass.Run(j.rules.all)
			faults = append(faults, pass.Faults...)
		}
		return faults
	}
}

func (j *judgement) judgeWorkload(pass *rule.WorkloadPass, earlier func(*rule.WorkloadPass) []rule.Fault) (result Result) {
	w := pass.Variants[0]
	defer j.survive(w.At(""), &result)
	pass.Run(j.rules.all)
	result.Skipped = j.options.Policy.Heeded(pass.Skipped...)
	if len(pass.Faults) == 0 {
		return result
	}
	before := earlier(pass)
	for _, fault := range pass.Faults {
		known := standing{isOld: slices.ContainsFunc(before, func(old rule.Fault) bool { return old.Rule == fault.Rule })}
		known.doubt = func() string {
			doubt := w.Source.AssumptionOn(field.Parse(fault.On.Field))
			for _, pool := range pass.World.Pools() { // any of them might have fitted
				doubt = cmp.Or(doubt, pool.Source.AssumptionOn(field.Path{"spec"}))
			}
			return doubt
		}
		f := fault.Finding(nil)
		if !w.Ignores(f.Rule) && j.options.Policy.decide(&f, nil, j.circumstances, known) {
			result.Findings = append(result.Findings, f)
		}
	}
	return result
}

// variantsIn yields the sets of like pods of each workload. The several templates of one object come apart.
func variantsIn(set *model.Workloads) iter.Seq[[]*model.Workload] {
	return func(yield func([]*model.Workload) bool) {
		for rest := slices.Concat(set.Twins(), set.All(), set.DaemonSets()); len(rest) > 0; {
			count := 1
			for count < len(rest) && rest[count].WorkloadRef == rest[0].WorkloadRef && (!rest[count].IsDeclared() || rest[count].Pod == rest[0].Pod) {
				count++
			}
			if !yield(rest[:count]) {
				return
			}
			rest = rest[count:]
		}
	}
}
