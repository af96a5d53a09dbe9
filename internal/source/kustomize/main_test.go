package kustomize_test

import (
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/kustomize"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
)

func TestMain(m *testing.M) {
	worker.ServeIfChild(kustomize.Job)
	m.Run()
}
