package cli

import (
	"fmt"
	"strings"
)

const (
	amd64 = `{key: kubernetes.io/arch, operator: In, values: [amd64]}`
	arm64 = `{key: kubernetes.io/arch, operator: In, values: [arm64]}`
	// x86 is an error in every release.
	x86 = `{key: kubernetes.io/arch, operator: In, values: [x86]}`

	flexKey = "karpenter.k8s.aws/instance-capability-flex"
	// noFlex has a key that the CRD lacks before 1.7.
	noFlex = `{key: ` + flexKey + `, operator: In, values: ["false"]}`

	awsClassRef   = `{group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}`
	azureClassRef = `{group: karpenter.azure.com, kind: AKSNodeClass, name: main}`

	chartFile = "{apiVersion: v2, name: pools, version: 1.0.0}\n"
)

// awsClass ends in its spec, so that a field can be appended.
func awsClass(name string) string {
	return `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: ` + name + `
spec:
  role: node
  amiSelectorTerms: [{alias: al2023@v20260101}]
  subnetSelectorTerms: [{tags: {net: a}}]
  securityGroupSelectorTerms: [{tags: {net: a}}]
`
}

func pool(name string, requirements ...string) string { return labelledPool(name, "", requirements...) }

// labelledPool takes the template's labels as "key: value, key: value".
func labelledPool(name, labels string, requirements ...string) string {
	return fmt.Sprintf(`apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: %s
spec:
  template:
    metadata:
      labels: {%s}
    spec:
      nodeClassRef: %s
      requirements:
        - %s
`, name, labels, awsClassRef, strings.Join(requirements, "\n        - "))
}

func onAzure(pool string) string { return strings.Replace(pool, awsClassRef, azureClassRef, 1) }

// jsonPool is on one line, and has one requirement, with the operator In.
func jsonPool(name, key, value string) string {
	return fmt.Sprintf(`{"apiVersion":"karpenter.sh/v1","kind":"NodePool","metadata":{"name":%q},"spec":{"template":{"spec":{`+
		`"nodeClassRef":{"group":"karpenter.k8s.aws","kind":"EC2NodeClass","name":"main"},`+
		`"requirements":[{"key":%q,"operator":"In","values":[%q]}]}}}}`, name, key, value)
}

// deployment takes its node selector as "key: value".
func deployment(name, selector string) string {
	return fmt.Sprintf(`apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, namespace: shop}
spec:
  template:
    spec:
      nodeSelector: {%s}
      containers: [{name: app, image: app}]
`, name, selector)
}

func documents(each ...string) string { return strings.Join(each, "---\n") }

// terraformManifest is a resource that applies the YAML.
func terraformManifest(yaml string) string {
	return "resource \"kubectl_manifest\" \"pool\" {\n  yaml_body = <<YAML\n" + yaml + "YAML\n}\n"
}

// endlessChart has a value that passes itself to tpl.
func endlessChart() files {
	return files{
		"endless/Chart.yaml":          chartFile,
		"endless/values.yaml":         `name: "{{ tpl .Values.name . }}-pool"`,
		"endless/templates/pool.yaml": pool("{{ tpl .Values.name . }}", amd64),
	}
}
