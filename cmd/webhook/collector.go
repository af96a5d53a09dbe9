package main

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector gives garbage about the same room whatever the heap's size. A small heap is then seldom collected, and a
// cluster's pods do not take twice their size.
func paceCollector() {
	const room, leastPercent, mostPercent = 40 << 20, 40, 150
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for {
		metrics.Read(live)
		debug.SetGCPercent(int(min(max(100*room/(live[0].Value.Uint64()+1), leastPercent), mostPercent)))
		time.Sleep(time.Second)
	}
}
