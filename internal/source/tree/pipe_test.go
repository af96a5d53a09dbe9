//go:build unix

package tree_test

import (
	"syscall"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/internal/testing/testrepo"
)

func TestPipeCostsOnlyItself(t *testing.T) {
	testrepo.Enter(t, testrepo.Files{"kustomization.yaml": "resources: [pool.yaml, pipe.yaml]", "pool.yaml": testrepo.Pool("web")})
	if err := syscall.Mkfifo("pipe.yaml", 0o600); err != nil {
		t.Fatal(err)
	}
	testrepo.Expect(t, read(t, tree.Options{}), "unbuilt kustomization.yaml:1: ...not a regular file...", "NodePool web in pool.yaml")
}
