package worker_test

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
)

func nest(depth int) int { return nest(depth+1) + 1 } //nolint:staticcheck // It is meant to have no end.

var job = worker.Job[string, string]{Name: "test", Run: func(task string) (string, error) {
	switch task {
	case "wait":
		time.Sleep(time.Hour)
	case "grow":
		var held [][]byte
		for {
			held = append(held, bytes.Repeat([]byte{1}, 1<<20)) //nolint:staticcheck // It is only held.
		}
	case "nest":
		return strconv.Itoa(nest(0)), nil
	case "fail":
		return "", errors.New("a library quotes hunter2")
	}
	fmt.Println("what a library prints")
	return "done: " + task, nil
}}

func TestMain(m *testing.M) {
	worker.ServeIfChild(job)
	m.Run()
}

func TestAJobThatFailsCostsOnlyItself(t *testing.T) {
	process := new(worker.Process)
	defer process.Close()
	for task, want := range map[string]string{"wait": "takes more than", "grow": "more than 64 MiB", "nest": "without end", "fail": "not shown"} {
		process.Limits = worker.Limits{Time: time.Minute, Memory: 64 << 20}
		if task == "wait" {
			process.Limits.Time = 50 * time.Millisecond
		}
		_, err := job.Call(t.Context(), process, task)
		if err == nil || !strings.Contains(redact.Cause(err), want) || errors.Is(err, worker.ErrStopped) == (task == "fail") {
			t.Errorf("%s: %v", task, err)
		}
		process.Limits.Time = time.Minute
		if got, err := job.Call(t.Context(), process, "next"); got != "done: next" {
			t.Errorf("after %s: %q, %v", task, got, err)
		}
	}
}
