package scheduling

import (
	"fmt"
	"strconv"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/allocatable"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// checkSizeLabels holds the pod's requests against the pool's own bounds on CPUs and memory. Those settle the matter
// where the catalog lacks the sizes, as it does some of Azure's.
func (t *trial) checkSizeLabels() {
	keys := t.reader.provider.Traits().Hardware
	t.checkSizeLabel(allocatable.CPU, keys.CPU, allocatable.One)
	t.checkSizeLabel(allocatable.Memory, keys.Memory, allocatable.Mi)
}

func (t *trial) checkSizeLabel(resource, key string, unit int64) {
	has := t.defined.Get(key)
	if has == nil || isUnresolved(has) {
		return
	}
	greatest, isBounded := greatestOf(has.Set)
	// Some of a node is always reserved, so a request for all of it is too much.
	if !isBounded || t.need.requests[resource]/unit < greatest {
		return
	}
	t.add(Reason{Kind: Resources, Subject: resource, PodField: "spec.containers", tell: func() wording {
		whole := Describe(resource, greatest*unit)
		return wording{
			cause:     fmt.Sprintf("the pod needs %s, and with %s the pool's nodes leave less than %s", t.writeNeed(resource), writeEntries(has), whole),
			remedy:    fmt.Sprintf("Request well below %s, or widen that requirement of %s.", whole, nameOf(t.pool)),
			poolField: lastEntry(has).Field,
		}
	}})
}

// greatestOf returns the greatest number in the set, or false if it has no positive one or no greatest.
func greatestOf(set requirement.Set) (greatest int64, found bool) {
	values, isListed := set.Values()
	if !isListed {
		_, high, isBounded := set.Bounds()
		return high, isBounded && high > 0
	}
	for _, value := range values {
		number, _ := strconv.ParseInt(value, 10, 64) // no node has a value that is no number
		greatest = max(greatest, number)
	}
	return greatest, greatest > 0
}
