package chart

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

var everything = []string{
	"certificates.certManager.enabled=true", "hostNetwork=true", "networkPolicy.enabled=true", "serviceMonitor.enabled=true",
	"prometheusRule.enabled=true", "serviceMonitor.labels.release=x", "loadBalancerLabel.enabled=true", "preflight.to=1.8.6",
	"catalog.configMap=types", "webhook.failurePolicy=Fail", "ports.webhook=10260",
}

func TestRenderingIsDeterministic(t *testing.T) {
	first := render(t, everything...)
	second := render(t, everything...)
	if first.text != second.text {
		t.Error("two renderings differ")
	}
}

func TestOnlyWritesOfPoolsAndOverlaysCanFailClosed(t *testing.T) {
	r := render(t, everything...)
	var hooks []string
	for _, hook := range all[*admissionregistrationv1.MutatingWebhookConfiguration](r)[0].Webhooks {
		hooks = append(hooks, hook.Name+" "+string(*hook.FailurePolicy))
	}
	for _, hook := range all[*admissionregistrationv1.ValidatingWebhookConfiguration](r)[0].Webhooks {
		hooks = append(hooks, hook.Name+" "+string(*hook.FailurePolicy))
	}
	want := []string{
		"pools.mutate.plumbline Fail", "claims.mutate.plumbline Ignore", "nodes.mutate.plumbline Ignore",
		"pools.validate.plumbline Fail", "claims.validate.plumbline Ignore", "classes.validate.plumbline Ignore",
		"scale.validate.plumbline Ignore", "deletions.validate.plumbline Ignore",
	}
	if !slices.Equal(hooks, want) {
		t.Errorf("the hooks are %q, want %q", hooks, want)
	}
	if strings.Contains(render(t).text, "nodes.mutate.plumbline") {
		t.Error("the Node webhook should be there only when it is enabled")
	}
}

func TestPermissions(t *testing.T) {
	for _, c := range []struct {
		name           string
		values         []string
		clusterWide    []string
		roleNamespaces []string
	}{
		{name: "by default", clusterWide: []string{"deployments", "pods"}, roleNamespaces: []string{"plumbline"}},
		{name: "without workloads", values: []string{"workloads.enabled=false"}, roleNamespaces: []string{"default", "kube-system", "plumbline"}},
		{
			name:        "with Karpenter in a namespace that may not exist",
			values:      []string{"workloads.enabled=false", "karpenter.namespace=infra"},
			clusterWide: []string{"deployments"}, roleNamespaces: []string{"plumbline"},
		},
		{
			name:           "with Karpenter in a namespace that exists",
			values:         []string{"workloads.enabled=false", "karpenter.namespace=infra", "karpenter.namespaceExists=true"},
			roleNamespaces: []string{"default", "infra", "plumbline"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := render(t, c.values...)
			rules := all[*rbacv1.ClusterRole](r)[0].Rules
			for _, resource := range []string{"deployments", "pods", "secrets"} {
				granted := slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, resource) })
				if granted != slices.Contains(c.clusterWide, resource) {
					t.Errorf("%s are readable everywhere: %t", resource, granted)
				}
			}
			var namespaces []string
			for _, role := range all[*rbacv1.Role](r) {
				namespaces = append(namespaces, role.Namespace)
			}
			slices.Sort(namespaces)
			if !slices.Equal(namespaces, c.roleNamespaces) {
				t.Errorf("there are Roles in %q, want %q", namespaces, c.roleNamespaces)
			}
		})
	}
}

func TestTheGoRuntimeIsToldNineTenthsOfTheMemoryLimit(t *testing.T) {
	for limit, want := range map[string]string{
		"256Mi":     "241591910",
		"1.5Gi":     "1449551462",
		"500M":      "450000000",
		"300000000": "270000000",
		"1e9":       "900000000",
		"null":      "",
	} {
		t.Run(limit, func(t *testing.T) {
			got := render(t, "resources.limits.memory="+limit).environment("GOMEMLIMIT").Value
			if got != want {
				t.Errorf("GOMEMLIMIT is %q, want %q", got, want)
			}
		})
	}
}

func TestTheReleaseHoldsNoJobThatCouldFailIt(t *testing.T) {
	r := render(t, "preflight.to=1.8.6")
	if len(all[*batchv1.Job](r)) != 0 || len(all[*batchv1.CronJob](r)) != 1 {
		t.Error("the preflight should run from a CronJob alone")
	}
}

func TestCertManagerChain(t *testing.T) {
	r := render(t, "certificates.certManager.enabled=true")
	issuers := map[string]*certmanagerv1.Issuer{}
	for _, issuer := range all[*certmanagerv1.Issuer](r) {
		issuers[issuer.Name] = issuer
	}
	bySecret := map[string]*certmanagerv1.Certificate{}
	for _, certificate := range all[*certmanagerv1.Certificate](r) {
		bySecret[certificate.Spec.SecretName] = certificate
	}
	leaf := bySecret[r.pod().Volumes[1].Secret.SecretName]
	ca := bySecret[issuers[leaf.Spec.IssuerRef.Name].Spec.CA.SecretName]
	if !slices.Contains(leaf.Spec.DNSNames, "plumbline.plumbline.svc") || !ca.Spec.IsCA || issuers[ca.Spec.IssuerRef.Name].Spec.SelfSigned == nil {
		t.Errorf("the chain is broken: %+v, %+v", leaf.Spec, ca.Spec)
	}
	if strings.Count(r.text, certmanagerv1.WantInjectAnnotation+": plumbline/"+leaf.Name+"\n") != 2 {
		t.Error("both configurations should ask for the CA")
	}
	container := r.pod().Containers[0]
	if !slices.Contains(container.Args, "--cert-dir="+container.VolumeMounts[1].MountPath) {
		t.Error("the server should read its certificate from the volume")
	}
	if strings.Contains(r.text, "resources: [secrets]") || strings.Contains(r.text, "mutatingwebhookconfigurations") {
		t.Error("the server should have no access to Secrets or to its configurations")
	}
}

func TestTheServerReadsTheConfigValues(t *testing.T) {
	r := render(t,
		"config.rules.limit=off", "config.rules.duration=false", "config.strip=lossless", "config.targetRelease=aws/1.8.6",
		"karpenter.namespace=infra", "config.exclude={vendor}", "config.environments[0].name=prod", "config.environments[0].paths={prod}",
	)
	path := filepath.Join(t.TempDir(), "config.yaml")
	must(0, os.WriteFile(path, []byte(all[*corev1.ConfigMap](r)[0].Data["config.yaml"]), 0o600))
	loaded := must(config.Load(config.Sources{File: path}))
	if loaded.Policy.Rules["limit"] != validate.Off || loaded.Policy.Rules["duration"] != validate.Off || loaded.Target.String() != "aws/1.8.6" ||
		!slices.Equal(loaded.Policy.KarpenterUsers, []string{"system:serviceaccount:infra:karpenter"}) {
		t.Errorf("the server would read %+v", loaded)
	}
	if len(loaded.Exclude) != 1 || len(loaded.Environments) != 1 {
		t.Errorf("the keys that only the CLI uses were lost: %+v", loaded)
	}
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	for _, wrong := range []string{"config.warnonly=true", "config.rules.limits=off", "webhook.failurePolicy=fail", "replica=3", "workloads.enable=true"} {
		t.Run(wrong, func(t *testing.T) {
			out, err := template(t, wrong)
			if err == nil || !strings.Contains(string(out), "schema") {
				t.Errorf("the schema let it through: %v", err)
			}
		})
	}
}

func TestTheSchemaKnowsEveryRule(t *testing.T) {
	var values []string
	for _, rule := range validate.Rules() {
		values = append(values, "config.rules."+rule.Name+"=note")
	}
	out, err := template(t, values...)
	if err != nil {
		t.Errorf("run make generate: %s", out)
	}
}
