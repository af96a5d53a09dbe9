package scheduling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/runtimecheck"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// provisionerName was the pool's label before the v1beta1 API.
const provisionerName = "karpenter.sh/provisioner-name"

func (need *demand) ignore(field, which, remedy string) {
	need.ignored = append(need.ignored, Reason{Kind: Ignored, Everywhere: true, PodField: field, tell: said("Karpenter ignores a pod that "+which, remedy)})
}

// findIgnored mirrors the checks that Karpenter makes of a pod before it looks at any pool.
func (need *demand) findIgnored(d *podReader) {
	pod := need.pod
	if pod.NamesNode {
		need.ignore("spec.nodeName", "sets nodeName", "Remove nodeName, and select the node by its labels.")
	}
	if pod.Gated {
		need.ignore("spec.schedulingGates", "has schedulingGates", "Karpenter sees the pod once its gates are removed.")
	}
	if pod.ClaimsDevices && d.release.Has(release.IgnoresDeviceClaims) {
		need.ignore("spec.resourceClaims", "has resourceClaims (dynamic resource allocation), unless IGNORE_DRA_REQUESTS is false",
			"Request the device as an extended resource, or give it a static pool.")
	}
	for _, entry := range need.selector {
		need.checkEntry(d, entry)
	}
	for _, term := range pod.Required {
		if term.MatchesFields {
			need.ignore(term.Field+".matchFields", "has matchFields in any required term", "Use matchExpressions on a label instead.")
		}
		for _, entry := range term.Entries {
			need.checkEntry(d, entry)
		}
	}
	need.checkOptOut()
}

func (need *demand) checkEntry(d *podReader, entry requirement.Entry) {
	key := d.provider.Canonical(entry.Key)
	switch {
	case !runtimecheck.IsLabelKey(key):
	case key == corev1.LabelHostname:
		need.ignore(entry.Field, "has any required rule on "+key,
			"Remove the rule or make it a preference. To keep pods apart, use pod anti-affinity.")
	case d.restricts(key):
		need.ignore(entry.Field, "requires "+key+", an unknown label in a reserved domain", d.otherKey(key))
	case !entry.Unresolved && entry.Operator == requirement.In:
		known := d.checkedValues(key)
		if known != nil && !slices.ContainsFunc(known, entry.Set().Has) {
			need.ignore(entry.Field, "requires "+entry.String()+", which has no valid value", "Choose from "+text.And(known)+".")
		}
	}
}

// checkOptOut looks where Karpenter does: at the first term and the heaviest preference.
func (need *demand) checkOptOut() {
	for _, terms := range [][]model.NodeTerm{need.pod.Required, need.pod.Preferred} {
		if len(terms) == 0 {
			continue
		}
		for _, entry := range terms[0].Entries {
			if entry.Key == provider.NodePool && entry.Operator == requirement.DoesNotExist {
				need.ignore(entry.Field, "asks to stay off its nodes with "+entry.String(), "If the pod should run on Karpenter's nodes, remove that entry.")
			}
		}
	}
}

// restricts reports whether the controller refuses the key in a pod.
func (d *podReader) restricts(key string) bool {
	label, described := d.provider.Label(key)
	group, _ := d.provider.NodeClass()
	switch {
	case inDomain(key, model.Group):
		return !described && (d.provider.IsKnown() || provider.Domain(key) == model.Group)
	case d.provider.Traits().HasReleases && inDomain(key, group):
		return label.Source == provider.ClassName || !d.allowlist.AllowsKey(key) || !described && (d.release.IsAssumed || d.release.Schema == nil)
	case inDomain(key, "kubernetes.io") || inDomain(key, "k8s.io"):
		return !described && d.release.Has(release.RestrictsKubernetesDomains) && !d.allowlist.AllowsKey(key)
	default:
		return false
	}
}

func inDomain(key, domain string) bool {
	own := provider.Domain(key)
	return own == domain || strings.HasSuffix(own, "."+domain)
}

// otherKey is the remedy for a restricted key.
func (d *podReader) otherKey(key string) string {
	label, described := d.provider.Label(key)
	switch {
	case key == provisionerName || label.Source == provider.ClassName:
		return "Select on " + provider.NodePool + " instead."
	case described || !inDomain(key, model.Group) && provider.ForKey(key) == provider.Core:
		return fmt.Sprintf("Select on another label, or run a release later than %s.", d.release.ID)
	default:
		return strings.TrimSpace(cmp.Or(text.DidYouMean(key, d.provider.Keys()), "Select on a well-known label, or on one in your own domain."))
	}
}

// checkedValues returns the values of which an In must have one, or nil if the controller does not check the key.
func (d *podReader) checkedValues(key string) []string {
	label, _ := d.provider.Label(key)
	isChecked := label.Closed && provider.ForKey(key) != provider.Core && d.release.Has(release.ChecksProviderValues)
	if key == provider.CapacityType {
		isChecked = d.release.Has(release.ChecksCapacityType) && d.provider.IsKnown()
	}
	if !isChecked {
		return nil
	}
	return runtimecheck.KnownValues(label, d.release)
}
