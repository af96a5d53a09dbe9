package fix_test

import (
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/tree"
)

func TestMain(m *testing.M) {
	tree.ServeIfChild()
	m.Run()
}
