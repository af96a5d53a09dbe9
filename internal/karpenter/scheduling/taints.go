package scheduling

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Tolerates reports whether one of the tolerations is for the taint, as a release reads them.
func Tolerates(tolerations []corev1.Toleration, taint corev1.Taint, running release.Release) bool {
	for i := range tolerations {
		if tolerations[i].ToleratesTaint(logr.Discard(), &taint, running.Has(release.ComparesTolerations)) {
			return true
		}
	}
	return false
}

func (d *podReader) tolerates(tolerations []corev1.Toleration, taint model.Taint) bool {
	return Tolerates(tolerations, corev1.Taint{Key: taint.Key, Value: taint.Value, Effect: corev1.TaintEffect(taint.Effect)}, d.release)
}

func isSoft(taint model.Taint) bool {
	return taint.Effect == string(corev1.TaintEffectPreferNoSchedule)
}

// discourages reports whether the pool has a PreferNoSchedule taint that puts it last for the pod.
func (p *stock) discourages(need *demand) bool {
	return slices.ContainsFunc(p.pool.Node.Taints, func(taint model.Taint) bool {
		return isSoft(taint) && !p.reader.tolerates(need.tolerations, taint)
	})
}

func (t *trial) checkTaints() {
	for i, taint := range t.pool.Node.Taints {
		switch {
		case t.relaxed && isSoft(taint), t.reader.tolerates(t.need.tolerations, taint):
		case t.need.pod.UnresolvedTolerations:
			t.add(doubt("one of the pod's tolerations holds a placeholder, and the pool has the taint %s", writeTaint(taint)))
		case t.pool.IsPlaceholder(taint.Key + taint.Effect), t.pool.IsPlaceholder(taint.Value) && t.need.toleratesSomeValueOf(taint):
			t.add(doubt("the pool's taint %s holds a placeholder", writeTaint(taint)))
		case taint.Key == "" && t.pool.Unresolved:
			t.add(doubt("one of the pool's taints is a placeholder"))
		case t.need.missingRuntimeClass:
			t.add(doubt("RuntimeClass %q is not in the input, and may add a toleration for the taint %s", t.need.pod.RuntimeClass, writeTaint(taint)))
		case t.need.mayBeGivenToleration(taint):
			t.add(doubt("the pod does not tolerate the taint %s, unless the cluster's ExtendedResourceToleration admission plugin adds the toleration", writeTaint(taint)))
		default:
			t.add(untolerated(t.pool, i))
		}
	}
}

func (need *demand) toleratesSomeValueOf(taint model.Taint) bool {
	return slices.ContainsFunc(need.tolerations, func(t corev1.Toleration) bool { return t.Key == taint.Key })
}

// mayBeGivenToleration reports whether the taint is named for an extended resource that the pod requests. Managed
// clusters commonly run the plugin that tolerates those.
func (need *demand) mayBeGivenToleration(taint model.Taint) bool {
	isExtended := provider.Domain(taint.Key) != ""
	return !need.pod.Admitted && isExtended && need.requests[taint.Key] > 0 && taint.Effect == string(corev1.TaintEffectNoSchedule)
}

func untolerated(pool *model.Object, index int) Reason {
	taint := pool.Node.Taints[index]
	return Reason{Kind: Taint, Subject: taint.Key + ":" + taint.Effect, PodField: "spec.tolerations", tell: func() wording {
		return wording{
			cause:     "the pod does not tolerate the pool's taint " + writeTaint(taint),
			remedy:    fmt.Sprintf("Give the pod the toleration %s, or remove the taint from %s.", writeToleration(taint), nameOf(pool)),
			poolField: pool.NodeField("taints[" + strconv.Itoa(index) + "]"),
		}
	}}
}

func writeTaint(taint model.Taint) string {
	if taint.Value == "" {
		return taint.Key + ":" + taint.Effect
	}
	return taint.Key + "=" + taint.Value + ":" + taint.Effect
}

func writeToleration(taint model.Taint) string {
	if taint.Value == "" {
		return fmt.Sprintf("{key: %s, operator: Exists, effect: %s}", taint.Key, taint.Effect)
	}
	return fmt.Sprintf("{key: %s, value: %q, effect: %s}", taint.Key, taint.Value, taint.Effect)
}

func nameOf(o *model.Object) string { return o.At("").Object() }
