package allocatable

// Room answers for one type at a time, which costs less than a Table where the first few settle the question.
type Room struct {
	sizer Sizer
}

// NewRoom returns the Room under one class.
func NewRoom(arithmetic Sizer) Room { return Room{arithmetic} }

// Shortage is a resource of which a node has less than is held back. Amounts are in thousandths.
type Shortage struct {
	Resource           string
	Capacity, HeldBack int64
}

// Shortage says why the type at an index surely has room for no pod, or returns false if it may have.
func (r Room) Shortage(index int) (Shortage, bool) {
	sized := r.sizer.Size(index)
	if sized.Pods.Allocatable.Most < One {
		return Shortage{Resource: Pods}, true
	}
	for _, resource := range []struct {
		name string
		Supply
	}{{Storage, sized.Storage}, {CPU, sized.CPU}, {Memory, sized.Memory}} {
		if resource.Allocatable.Most < 0 {
			capacity := resource.Capacity.Most
			return Shortage{Resource: resource.name, Capacity: capacity, HeldBack: capacity - resource.Allocatable.Most}, true
		}
	}
	return Shortage{}, false
}

// Pods returns how many pods the type at an index takes.
func (r Room) Pods(index int) Amount { return r.sizer.Size(index).Pods.Capacity }

// Exclusions lists the types that are ruled out whatever the pod.
func (r Room) Exclusions() []Exclusion { return r.sizer.Exclusions() }
