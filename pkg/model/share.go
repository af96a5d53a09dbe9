package model

// defaultMemoryOverhead is that of both providers.
const defaultMemoryOverhead = 0.075

// Share is a controller's VM_MEMORY_OVERHEAD_PERCENT. The zero Share is the default.
type Share struct {
	// Value counts where IsSet. IsHidden is true where the setting comes from something that is not read.
	Value           float64
	IsSet, IsHidden bool
}

// Least returns the least that the share may be.
func (s Share) Least() float64 {
	if s.IsHidden {
		return 0
	}
	return s.Most()
}

// Most returns the most. Nobody raises the default to fit more pods, so it also bounds a hidden one.
func (s Share) Most() float64 {
	if s.IsSet {
		return s.Value
	}
	return defaultMemoryOverhead
}
