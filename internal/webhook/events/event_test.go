package events

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func pool(uid string) *model.Object {
	return &model.Object{APIVersion: "karpenter.sh/v1", Kind: model.NodePool, Name: "web", UID: uid}
}

func warningOf(message string) finding.Finding {
	return finding.Finding{Rule: "workload-stranded", Severity: finding.Warning, Message: message}
}

func storedEvents(t *testing.T, client *fake.Clientset) []corev1.Event {
	t.Helper()
	list, err := client.CoreV1().Events(metav1.NamespaceAll).List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return list.Items
}

func TestAnEventOnAPoolNamesNoWorkload(t *testing.T) {
	for _, namesWorkloads := range []bool{true, false} {
		f := warningOf("This change leaves shop/cart with no pool.")
		f.Remedy, f.NamesWorkloads = "Change shop/cart first.", namesWorkloads
		message := On(pool("real"), f).Message
		if strings.Contains(message, "cart") == namesWorkloads || !strings.Contains(message, "workload-stranded") {
			t.Errorf("where the finding names workloads (%t), the Event says %q", namesWorkloads, message)
		}
	}
}

func TestAnEventOnAWorkloadIsInItsNamespace(t *testing.T) {
	for namespace, want := range map[string]string{"shop": "shop", "": "default"} {
		f := warningOf("No pool fits it.")
		f.Kind, f.Namespace, f.Name = "Deployment", namespace, "cart"
		if got := OnWorkload(f).Namespace; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
