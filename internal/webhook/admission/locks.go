package admission

import (
	"golang.org/x/sync/semaphore"
)

// writeLocks let writes that bear on each other be judged one at a time, so that two that arrive together see each other.
type writeLocks struct {
	// overlays has the locks that weights share. Their number is a prime, so that round weights spread evenly.
	overlays [61]*semaphore.Weighted
	// deletions is for all pools and overlays: a prune deletes them side by side, and each may be all that the other's pods have left.
	deletions *semaphore.Weighted
}

func newWriteLocks() *writeLocks {
	t := &writeLocks{deletions: semaphore.NewWeighted(1)}
	for i := range t.overlays {
		t.overlays[i] = semaphore.NewWeighted(1)
	}
	return t
}

// of returns the lock that a write needs, or nil.
func (t *writeLocks) of(w *write) *semaphore.Weighted {
	switch o := w.subject(); {
	case w.dryRun:
		return nil
	case o.Class == nil && w.isDeletion():
		return t.deletions
	case o.Overlay != nil:
		return t.overlays[uint64(o.Weight)%uint64(len(t.overlays))]
	default:
		return nil
	}
}
