package cli_test

import (
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
)

func TestExplainGivesNoLineForAWholeFileThatItDidNotRead(t *testing.T) {
	inFolder(t, map[string]string{"web.yaml": Web()})
	if out := run(t, "", "explain web.yaml -"); !strings.HasPrefix(out.stderr, "<stdin>: standard input is empty") {
		t.Errorf("got %+v", out)
	}
}
