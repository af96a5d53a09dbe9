package testenv

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
)

const configuration = `---
apiVersion: admissionregistration.k8s.io/v1
kind: %sWebhookConfiguration
metadata: {name: plumbline}
webhooks:
- name: %s.plumbline.test
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  failurePolicy: %s
  clientConfig: {url: "https://%s/%[2]s", caBundle: %[5]s}
  rules:
  - {apiGroups: [karpenter.sh], apiVersions: [v1, v1alpha1], operations: [CREATE, UPDATE], resources: [nodepools, nodeclaims, nodeoverlays]}
`

// validatedOnly are further rules of the validating hook.
const validatedOnly = `  - {apiGroups: [karpenter.sh], apiVersions: ["*"], operations: [DELETE], resources: [nodepools, nodeoverlays]}
  - {apiGroups: [karpenter.sh], apiVersions: ["*"], operations: [UPDATE], resources: [nodepools/scale]}
  - {apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [ec2nodeclasses, kwoknodeclasses]}
`

// probe is a pool that the CRD accepts and the webhook warns of, so that it leaves no refusal in the metrics.
const probe = `---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: probe}, spec: {template: {spec: {
requirements: [],
nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: missing}}}}}`

func (c *Cluster) sendProbe() Output {
	return c.Kubectl(probe, "create", "--dry-run=server", "-f", "-")
}

// Register sends the server every write that the chart hooks, with no match conditions to shield it, and waits until they arrive.
func (c *Cluster) Register(s *Server, failurePolicy string) error {
	bundle := base64.StdEncoding.EncodeToString(s.CA)
	mutating := fmt.Sprintf(configuration, "Mutating", "mutate", failurePolicy, s.Address, bundle)
	validating := fmt.Sprintf(configuration, "Validating", "validate", failurePolicy, s.Address, bundle) + validatedOnly
	mutated := func() float64 { return s.Sum(`plumbline_reviews_total{hook="mutate"`) }
	validated := func() float64 { return s.Sum(`plumbline_reviews_total{hook="validate"`) }
	mutatedBefore := mutated()
	validatedBefore := validated()
	out := c.Kubectl(mutating+validating, "apply", "-f", "-")
	if out.Status != 0 {
		return errors.New(out.String())
	}
	return Await("reviews to arrive", func() bool {
		c.sendProbe()
		return mutated() > mutatedBefore && validated() > validatedBefore
	})
}

// Unregister takes the webhook out, and waits until writes pass without it.
func (c *Cluster) Unregister() error {
	c.Kubectl("", "delete", "validatingwebhookconfiguration,mutatingwebhookconfiguration", "plumbline", "--ignore-not-found")
	return Await("writes to pass without the webhook", func() bool { return !strings.Contains(c.sendProbe().Stderr, "plumbline") })
}
