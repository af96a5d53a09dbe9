// Package worker runs renderings in a child process. Their input may come from anybody's pull request, and only a process
// can be ended whatever a library is doing.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/source/redact"
)

// Limits is what one rendering may use.
type Limits struct {
	Time time.Duration
	// Memory is in bytes.
	Memory uint64
}

// DefaultLimits returns those that the manual states.
func DefaultLimits() Limits { return Limits{Time: 10 * time.Second, Memory: 512 << 20} }

// ErrStopped is wrapped by the error for work that passed a limit.
var ErrStopped = errors.New("it was stopped")

// Job is a function that the child runs. Its input and its output travel as JSON.
type Job[In, Out any] struct {
	Name string
	Run  func(In) (Out, error)
}

type request struct {
	Job    string
	Memory uint64
	Input  json.RawMessage
}

type response struct {
	Output json.RawMessage
	// Failure has passed redact.Cause, so that no library's own text leaves the child.
	Failure string
}

// Process is a child that starts when it is first needed, and again after it was ended. It runs one job at a time.
type Process struct {
	Limits Limits

	command *exec.Cmd
	encoder *json.Encoder
	decoder *json.Decoder
}

// Call runs the job in the process.
func (j Job[In, Out]) Call(ctx context.Context, p *Process, in In) (out Out, err error) {
	input, err := json.Marshal(in)
	if err != nil {
		return out, err
	}
	answer, err := p.exchange(ctx, request{Job: j.Name, Memory: p.Limits.Memory, Input: input})
	switch {
	case err != nil:
		return out, err
	case answer.Failure != "":
		return out, redact.Harmless(answer.Failure)
	}
	return out, json.Unmarshal(answer.Output, &out)
}

func (p *Process) exchange(ctx context.Context, sent request) (answer response, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.Limits.Time, fmt.Errorf("it takes more than %s", p.Limits.Time))
	defer cancel()
	if ctx.Err() != nil {
		return answer, stopped(context.Cause(ctx).Error())
	}
	if err := p.start(); err != nil {
		return answer, redact.Harmless("Plumbline could not start the process that renders it: " + err.Error())
	}
	child := p.command.Process
	spare := context.AfterFunc(ctx, func() { _ = child.Kill() }) // it may have ended by itself
	err = p.encoder.Encode(sent)
	if err == nil {
		err = p.decoder.Decode(&answer)
	}
	isInTime := spare()
	if isInTime && err == nil {
		return answer, nil
	}
	switch status := p.end(); {
	case !isInTime:
		return answer, stopped(context.Cause(ctx).Error())
	case status == exitOutOfMemory:
		return answer, stopped(fmt.Sprintf("it needs more than %d MiB of memory", p.Limits.Memory>>20))
	}
	return answer, stopped("it nests without end, or made its library fail")
}

func stopped(why string) error {
	return errors.Join(redact.Harmless(why+", so "+ErrStopped.Error()), ErrStopped)
}

func (p *Process) start() error {
	if p.command != nil {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.Command(program, childFlag)
	requests, err := command.StdinPipe()
	if err != nil {
		return err
	}
	responses, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	p.command, p.encoder, p.decoder = command, json.NewEncoder(requests), json.NewDecoder(responses)
	return nil
}

// end returns the child's exit status.
func (p *Process) end() int {
	command := p.command
	p.command = nil
	_ = command.Process.Kill() // it may have ended by itself
	_ = command.Wait()         // the status says how
	return command.ProcessState.ExitCode()
}

// Close ends the child, if there is one.
func (p *Process) Close() {
	if p.command != nil {
		p.end()
	}
}
