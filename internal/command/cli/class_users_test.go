package cli_test

import (
	"strings"
	"testing"
)

func TestABrokenClassStopsAPoolThatKnowsItByNameAlone(t *testing.T) {
	const objects = `apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: web}
spec: {template: {spec: {nodeClassRef: {name: default}, requirements: []}}}
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata: {name: batch}
spec: {template: {spec: {nodeClassRef: {name: other}, requirements: []}}}
---
apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata: {name: default}
spec:
  amiFamily: Bottlerocket
  role: nodes
  subnetSelectorTerms: [{id: subnet-0123}]
  securityGroupSelectorTerms: [{id: sg-0123}]
`
	inFolder(t, map[string]string{"old.yaml": objects, "new.yaml": objects + "  userData: '[settings'\n"})
	if out := run(t, "", "diff old.yaml new.yaml --release aws/0.37.0"); !strings.Contains(out.stdout, "This change keeps web from launching nodes") {
		t.Errorf("got %+v", out)
	}
}
