package helm_test

import (
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/helm"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
)

func TestMain(m *testing.M) {
	worker.ServeIfChild(helm.Job)
	m.Run()
}
