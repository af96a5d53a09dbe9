package aws

import (
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// The eviction signals that take from what pods can use.
const (
	MemorySignal  = "memory.available"
	StorageSignal = "nodefs.available"
)

// threshold is an eviction threshold: a quantity, or a percentage of the capacity.
type threshold struct {
	allocatable.Setting
	share        float64
	isPercentage bool
}

func thresholdOf(q model.Quantity) threshold {
	digits, isPercentage := strings.CutSuffix(string(q), "%")
	share, err := strconv.ParseFloat(digits, 64)
	if !isPercentage || err != nil || !(share >= 0 && share <= 100) {
		return threshold{Setting: allocatable.SettingOf(q)}
	}
	// For the kubelet, 100% turns a threshold off.
	if share == 100 {
		share = 0
	}
	return threshold{Setting: allocatable.Setting{Given: true}, share: share, isPercentage: true}
}

func (t threshold) of(capacity allocatable.Amount) allocatable.Amount {
	if t.isPercentage {
		return capacity.Percent(t.share)
	}
	return t.Amount
}

// reservation is what a class holds back of one resource.
type reservation struct {
	kube, system allocatable.Setting
	thresholds   []threshold
	hidden       bool
}

func reservationOf(kubelet model.Kubelet, resource string, thresholds ...model.Quantity) reservation {
	r := reservation{
		kube:   allocatable.SettingOf(kubelet.KubeReserved[resource]),
		system: allocatable.SettingOf(kubelet.SystemReserved[resource]),
		hidden: kubelet.Hidden,
	}
	for _, written := range thresholds {
		if written != "" {
			r.thresholds = append(r.thresholds, thresholdOf(written))
		}
	}
	return r
}

// takeFrom reserves a part of the capacity. The defaults hold where the class sets nothing.
func (r *reservation) takeFrom(capacity, defaultKube, defaultEviction allocatable.Amount) allocatable.Supply {
	if r.hidden {
		return allocatable.Reserving(capacity, allocatable.AnyAmount())
	}
	eviction := defaultEviction
	if len(r.thresholds) > 0 {
		eviction = allocatable.Amount{}
	}
	for _, t := range r.thresholds {
		eviction = eviction.AtLeast(t.of(capacity))
	}
	return allocatable.Reserving(capacity, r.kube.Or(defaultKube).Plus(r.system.Amount).Plus(eviction))
}

func (r *reservation) isKnown() bool {
	for _, t := range r.thresholds {
		if !t.Amount.Known() {
			return false
		}
	}
	return !r.hidden && r.kube.Amount.Known() && r.system.Amount.Known()
}
