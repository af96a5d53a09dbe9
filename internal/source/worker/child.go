package worker

import (
	"encoding/json"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/source/redact"
)

const (
	childFlag       = "--render-for-parent"
	exitOutOfMemory = 3
	largestStack    = 128 << 20
	sampleEvery     = 5 * time.Millisecond
)

// Handler is a Job of any types.
type Handler interface {
	name() string
	handle(input json.RawMessage) (json.RawMessage, error)
}

func (j Job[In, Out]) name() string { return j.Name }

func (j Job[In, Out]) handle(input json.RawMessage) (json.RawMessage, error) {
	var in In
	if err := json.Unmarshal(input, &in); err != nil {
		return nil, err
	}
	out, err := j.Run(in)
	if err != nil {
		return nil, err
	}
	return json.Marshal(out)
}

// ServeIfChild returns at once unless this program was started by a Process. Then it runs jobs until its parent is gone.
// Every program that calls a Job must call this first.
func ServeIfChild(jobs ...Handler) {
	if len(os.Args) != 2 || os.Args[1] != childFlag {
		return
	}
	encoder := json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // a library may print
	debug.SetMaxStack(largestStack)
	var memory atomic.Uint64
	requests := make(chan request)
	go receive(requests)
	go watchMemory(&memory)
	for next := range requests {
		// Near its limit the collector works harder, so that garbage alone never ends a job.
		debug.SetMemoryLimit(int64(next.Memory) * 3 / 4)
		memory.Store(next.Memory)
		job := jobs[slices.IndexFunc(jobs, func(job Handler) bool { return job.name() == next.Job })]
		var answer response
		var err error
		if answer.Output, err = job.handle(next.Input); err != nil {
			answer.Failure = redact.Cause(err)
		}
		_ = encoder.Encode(answer) // if the parent is gone, receive sees that
	}
}

// receive reads on while a job runs, so that the child ends with its parent.
func receive(requests chan<- request) {
	decoder := json.NewDecoder(os.Stdin)
	for {
		var next request
		if decoder.Decode(&next) != nil {
			os.Exit(0)
		}
		requests <- next
	}
}

func watchMemory(limit *atomic.Uint64) {
	inUse := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(sampleEvery) {
		metrics.Read(inUse)
		if most := limit.Load(); most > 0 && inUse[0].Value.Uint64() > most {
			os.Exit(exitOutOfMemory)
		}
	}
}
