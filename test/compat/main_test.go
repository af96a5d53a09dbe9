//go:build compat

// Package compat holds the Go packages, the built programs and the chart to what the last release documented, and to what
// any release stored. `make compat` runs it.
//
// The files in testdata are as a release read or wrote them. They change only when a new release is made.
package compat

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

type output struct {
	stdout string
	stderr string
	status int
}

func (o output) String() string {
	return fmt.Sprintf("exit status %d\n%s%s", o.status, o.stderr, o.stdout)
}

// fromMake returns a setting that the Makefile passes in.
func fromMake(t *testing.T, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		t.Fatalf("%s is not set: run make compat", variable)
	}
	return value
}

func built(t *testing.T, program string) string {
	t.Helper()
	return filepath.Join(fromMake(t, "PLUMBLINE_BIN"), program)
}

// run runs a program in testdata.
func run(t *testing.T, program string, args ...string) output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Dir = "testdata"
	command.Stdout = &stdout
	command.Stderr = &stderr
	err := command.Run()
	if command.ProcessState == nil {
		t.Fatal(err)
	}
	return output{stdout: stdout.String(), stderr: stderr.String(), status: command.ProcessState.ExitCode()}
}

func plumbline(t *testing.T, args ...string) output {
	t.Helper()
	return run(t, built(t, "plumbline"), args...)
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// kubeconfigFor serves the handler on loopback, in place of an API server, and returns a kubeconfig that leads there.
func kubeconfigFor(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	const layout = `
apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test}}]
clusters: [{name: test, cluster: {server: %q}}]
`
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(path, fmt.Appendf(nil, layout, server.URL), 0o600))
	return path
}
