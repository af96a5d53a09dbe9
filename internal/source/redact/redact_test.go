package redact_test

import (
	"errors"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/redact"
)

func TestMask(t *testing.T) {
	words := redact.Words{}
	words.Add("role: nodes, userData, values")
	for line, want := range map[string]string{
		`  role: nodes`: `  role: nodes`,
		`{"role": "nodes", "userData": "#!/bin/sh\nkey=$a!%"}`: `{"role": "nodes", "userData": "…"}`,
		`role: nodes # was hunter2`:                            `role: nodes # …`,
		`values: [{{ .Values.arch | default "hunter2" }}]`:     `values: [{{ .Values.arch | default "…" }}]`,
	} {
		if got := words.WithCodeOf(line).Mask(line); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCauseRepeatsNoValue(t *testing.T) {
	for said, want := range map[string]string{
		"yaml: unknown anchor 'hunter2' referenced":                           "a value starts with *, which refers to an anchor that is not defined",
		`executing "t" at <.Values.a>: range can't iterate over hunter2`:      "it ranges over a value that is no list or map",
		"no matches for Id NodePool.v1.karpenter.sh/web.[noNs]; with hunter2": "a patch is for NodePool.v1.karpenter.sh/web.[noNs], which it does not have",
		"yaml: line 3: did not find expected ',' or ']' after hunter2":        "did not find expected ',' or ']'",
		"an error that nobody has seen before, about the literal KEY=hunter2": "the cause is not shown, since it may hold a secret",
	} {
		if got := redact.Cause(errors.New(said)); got != want {
			t.Errorf("%s became %q", said, got)
		}
	}
}
