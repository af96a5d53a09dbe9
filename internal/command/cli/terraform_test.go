package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// soundObjects have no fault, and depend on each other in most of the ways that rules look at.
const soundObjects = `
- apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: web}
  spec:
    weight: 10
    limits: {cpu: "100", memory: 400Gi}
    disruption:
      consolidationPolicy: WhenEmpty
      consolidateAfter: 1m
      budgets: [{nodes: "0", schedule: 0 9 * * *, duration: 8h, reasons: [Drifted]}, {nodes: 10%}]
    template:
      metadata: {labels: {team: shop}}
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
        expireAfter: 720h
        taints: [{key: team, value: shop, effect: NoSchedule}]
        requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, c5], minValues: 2}
        - {key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["3"]}
        - {key: tier, operator: In, values: [front]}
- apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: main}
  spec:
    role: nodes
    amiFamily: AL2023
    amiSelectorTerms: [{id: ami-0123456789abcdef0}]
    subnetSelectorTerms: [{tags: {cluster: main}}]
    securityGroupSelectorTerms: [{id: sg-0123456789abcdef0}]
    kubelet: {maxPods: 20, kubeReserved: {memory: 1Gi}, evictionSoft: {memory.available: 5%}, evictionSoftGracePeriod: {memory.available: 1m}}
    blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 100Gi, volumeType: gp3}}]
    userData: "#!/bin/bash\necho ready\n"
- apiVersion: karpenter.sh/v1alpha1
  kind: NodeOverlay
  metadata: {name: discount}
  spec:
    priceAdjustment: -10%
    requirements: [{key: team, operator: In, values: [shop]}]
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: cart}
  spec:
    template:
      spec:
        nodeSelector: {karpenter.sh/nodepool: web, team: shop, tier: front}
        tolerations: [{key: team, operator: Equal, value: shop, effect: NoSchedule}]
        containers: [{name: cart, resources: {requests: {cpu: "1", ephemeral-storage: 50Gi}}}]
`

const unknownMark = "<unknown>"

// eachWithUnknown hides each part of the value in turn: as an unknown value or, in a map, among unknown keys.
func eachWithUnknown(value any, field string, visit func(field string)) {
	switch value := value.(type) {
	case []any:
		for i, element := range value {
			value[i] = unknownMark
			visit(fmt.Sprintf("%s[%d]", field, i))
			value[i] = element
			eachWithUnknown(element, fmt.Sprintf("%s[%d]", field, i), visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if field == "" && (key == "apiVersion" || key == "kind") {
				continue
			}
			element := value[key]
			value[key] = unknownMark
			visit(field + "." + key)
			delete(value, key)
			value[unknownMark] = unknownMark
			visit(field + "." + key + " among unknown keys")
			delete(value, unknownMark)
			value[key] = element
			eachWithUnknown(element, field+"."+key, visit)
		}
	}
}

func TestWhatTerraformLeavesUnknownIsNeverAFault(t *testing.T) {
	var objects []map[string]any
	if err := yaml.Unmarshal([]byte(soundObjects), &objects); err != nil {
		t.Fatal(err)
	}
	mark, _ := json.Marshal(unknownMark)
	asReference := strings.NewReplacer(string(mark), "(var.open)")
	check := func(t *testing.T) {
		t.Helper()
		var module strings.Builder
		for i, object := range objects {
			data, _ := json.Marshal(object) // it was read from YAML, and JSON is also an HCL expression
			fmt.Fprintf(&module, "resource \"kubernetes_manifest\" \"object%d\" {\n  manifest = %s\n}\n", i, asReference.Replace(string(data)))
		}
		inFolder(t, map[string]string{"main.tf": module.String()})
		out := run(t, "", "check . -o github")
		if out.status != 0 || !strings.Contains(out.stdout, "objects checked: 0 errors, 0 warnings, 0 notes.") {
			t.Error(out.stdout, out.stderr)
		}
	}
	t.Run("all known", check)
	for _, object := range objects {
		eachWithUnknown(object, "", func(field string) { t.Run(fmt.Sprint(object["kind"], field), check) })
	}
}
