// Package events writes findings as Events, at a limited rate.
package events

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// longestMessage is within the API server's limit of 1 KiB.
const longestMessage = 1000

// On reports a finding about one of Karpenter's objects. The Event is in the namespace default, whose readers need not be
// allowed to see workloads.
func On(o *model.Object, f finding.Finding) *corev1.Event {
	event := newEvent(f, o.UID+f.Rule+f.Message)
	event.InvolvedObject = corev1.ObjectReference{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Name, UID: types.UID(o.UID)}
	if f.NamesWorkloads {
		f = Summary(f, "The webhook's log names the workloads.")
	}
	event.Message = text.Cut(f.String(), longestMessage)
	return event
}

// Summary has what the rule says in general in place of the finding's own words.
func Summary(f finding.Finding, remedy string) finding.Finding {
	made, _ := validate.Lookup(f.Rule) // every finding's rule is listed
	f.Message, f.Remedy = text.FirstSentence(made.Summary), remedy
	return f
}

// OnWorkload reports a finding about a workload or a node. Its message counts pods, so that is no part of the fault.
func OnWorkload(f finding.Finding) *corev1.Event {
	event := newEvent(f, f.Object()+f.Rule)
	event.InvolvedObject = corev1.ObjectReference{Kind: f.Kind, Namespace: f.Namespace, Name: f.Name}
	event.Message = text.Cut(f.Object()+": "+f.String(), longestMessage)
	event.Namespace = cmp.Or(f.Namespace, event.Namespace) // those who may read the workload, and no others, see it
	return event
}

// newEvent names the Event after the fault, so that every replica renews the same one.
func newEvent(f finding.Finding, fault string) *corev1.Event {
	digest := sha256.Sum256([]byte(fault))
	reason := "PlumblineWarning"
	if f.Severity == finding.Error {
		reason = "PlumblineError"
	}
	return &corev1.Event{
		// Events on cluster-scoped objects live in the default namespace.
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: fmt.Sprintf("plumbline.%x", digest[:12])},
		Type:       corev1.EventTypeWarning,
		Reason:     reason,
		Source:     corev1.EventSource{Component: "plumbline"},
		Count:      1,
	}
}

// write creates the Event, or renews the one of its name.
func write(ctx context.Context, client corev1client.EventsGetter, event *corev1.Event) error {
	events := client.Events(event.Namespace)
	event.FirstTimestamp, event.LastTimestamp = metav1.Now(), metav1.Now()
	_, err := events.Create(ctx, event, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	// The first patch also reads the count, which spares the server the right to read Events.
	patch, _ := json.Marshal(map[string]any{"lastTimestamp": event.LastTimestamp, "message": event.Message}) // a time and a string
	stored, err := events.Patch(ctx, event.Name, types.MergePatchType, patch, metav1.PatchOptions{})
	if err == nil {
		_, err = events.Patch(ctx, event.Name, types.MergePatchType, fmt.Appendf(nil, `{"count":%d}`, stored.Count+1), metav1.PatchOptions{})
	}
	return err
}

// Each Event is a write to etcd, and one audit or sync may have thousands of findings.
const (
	Burst    = 25
	Interval = time.Second
)

func newLimiter() *rate.Limiter { return rate.NewLimiter(rate.Every(Interval), Burst) }
