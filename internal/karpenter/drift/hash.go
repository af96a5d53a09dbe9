package drift

import (
	"cmp"
	"reflect"
	"strconv"
	"time"

	fastjson "github.com/goccy/go-json"
	"github.com/mitchellh/hashstructure/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Hash returns the hash that Karpenter gives a pool's template.
func Hash(pool []byte) string { return readTemplate(pool).hash() }

type template struct {
	Metadata struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		Taints                 []corev1.Taint   `json:"taints"`
		StartupTaints          []corev1.Taint   `json:"startupTaints"`
		NodeClassRef           *model.ClassRef  `json:"nodeClassRef"`
		TerminationGracePeriod *metav1.Duration `json:"terminationGracePeriod"`
		ExpireAfter            string           `json:"expireAfter"`
	} `json:"spec"`
}

func readTemplate(pool []byte) template {
	var object struct {
		APIVersion string `json:"apiVersion"`
		Spec       struct {
			Template template `json:"template"`
			// Disruption held the expiry in v1beta1.
			Disruption struct {
				ExpireAfter string `json:"expireAfter"`
			} `json:"disruption"`
		} `json:"spec"`
	}
	_ = fastjson.Unmarshal(pool, &object) // other rules report what does not decode
	t := object.Spec.Template
	if object.APIVersion == model.Group+"/v1beta1" {
		t.Spec.ExpireAfter = object.Spec.Disruption.ExpireAfter
	}
	t.Spec.ExpireAfter = cmp.Or(t.Spec.ExpireAfter, "720h") // the CRD's default, which files lack
	return t
}

// hash rebuilds Karpenter's types, since the names and the order of their fields are part of the hash.
func (t template) hash() string {
	type (
		ObjectMeta            struct{ Labels, Annotations map[string]string }
		NodeClassReference    struct{ Kind, Name, Group string }
		NillableDuration      struct{ *time.Duration }
		NodeClaimTemplateSpec struct {
			Taints, StartupTaints  []corev1.Taint
			NodeClassRef           *NodeClassReference
			TerminationGracePeriod *metav1.Duration
			ExpireAfter            NillableDuration
		}
		NodeClaimTemplate struct {
			ObjectMeta
			Spec NodeClaimTemplateSpec
		}
	)
	spec := NodeClaimTemplateSpec{Taints: t.Spec.Taints, StartupTaints: t.Spec.StartupTaints, TerminationGracePeriod: t.Spec.TerminationGracePeriod}
	if ref := t.Spec.NodeClassRef; ref != nil {
		spec.NodeClassRef = &NodeClassReference{ref.Kind, ref.Name, ref.Group}
	}
	if lifetime, err := time.ParseDuration(t.Spec.ExpireAfter); err == nil {
		spec.ExpireAfter.Duration = &lifetime
	}
	options := &hashstructure.HashOptions{SlicesAsSets: true, IgnoreZeroValue: true, ZeroNil: true}
	sum, _ := hashstructure.Hash(NodeClaimTemplate{ObjectMeta(t.Metadata), spec}, hashstructure.FormatV2, options) // every type here can be hashed
	return strconv.FormatUint(sum, 10)
}

// changedFields lists the fields whose change changes the hash.
func changedFields(before, after template) []string {
	var fields []string
	note := func(field string, isChanged bool) {
		if isChanged {
			fields = append(fields, "spec.template."+field)
		}
	}
	// The hash takes lists as sets and durations by their length, so there it must decide itself.
	changesHash := func(edit func(t *template)) bool {
		trial := before
		edit(&trial)
		return !reflect.DeepEqual(trial.Spec, before.Spec) && trial.hash() != before.hash()
	}
	note("metadata.labels", !reflect.DeepEqual(before.Metadata.Labels, after.Metadata.Labels))
	note("metadata.annotations", !reflect.DeepEqual(before.Metadata.Annotations, after.Metadata.Annotations))
	note("spec.taints", changesHash(func(t *template) { t.Spec.Taints = after.Spec.Taints }))
	note("spec.startupTaints", changesHash(func(t *template) { t.Spec.StartupTaints = after.Spec.StartupTaints }))
	note("spec.nodeClassRef", changesHash(func(t *template) { t.Spec.NodeClassRef = after.Spec.NodeClassRef }))
	note("spec.terminationGracePeriod", changesHash(func(t *template) { t.Spec.TerminationGracePeriod = after.Spec.TerminationGracePeriod }))
	note("spec.expireAfter", changesHash(func(t *template) { t.Spec.ExpireAfter = after.Spec.ExpireAfter }))
	return fields
}
