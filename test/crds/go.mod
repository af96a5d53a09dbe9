// This module pins the release whose CRDs the tests and the demo install, so that the main module need not require it.
// It has no package, so go mod tidy would empty it. To move on, change the version here, and in this folder run
// go mod download github.com/aws/karpenter-provider-aws@VERSION.
module github.com/plumbline-k8s/plumbline/test/crds

go 1.26.8

require github.com/aws/karpenter-provider-aws v1.14.1
