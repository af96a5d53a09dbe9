// Package runtimecheck predicts the validation that Karpenter's controller runs on stored pools and overlays.
package runtimecheck

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

// Refusal is one reason for ValidationSucceeded=False.
type Refusal struct {
	Field string
	// Label or Taint is the key that is refused, if the Refusal is of one.
	Label, Taint    string
	Problem, Remedy string
	// LacksKnownValue is true where the Refusal rests on the list of a label's values.
	LacksKnownValue bool
}

// Remedies that several checks share.
const (
	KeyRemedy   = "Use a name of at most 63 letters, digits, '-', '_' and '.', after an optional lower-case domain and '/'."
	ValueRemedy = "Use at most 63 letters, digits, '-', '_' and '.', and start and end with a letter or digit."
)

// Consequence says what Karpenter does with an object of the kind that fails.
func Consequence(kind string) string {
	if kind == model.NodeOverlay {
		return "Karpenter's own validation fails and the overlay is never applied"
	}
	return "Karpenter's own validation fails and the pool never becomes Ready"
}

// Refusals lists what the release's controller refuses. Where the release is assumed or has no Schema, keys that it may not know pass.
func Refusals(o *model.Object, id provider.ID, r release.Release) []Refusal {
	c := checker{object: o, provider: id, release: r}
	for _, entry := range o.Entries {
		c.entry(entry)
	}
	if o.Pool != nil {
		seen := map[model.Taint]bool{}
		c.taints("taints", o.Node.Taints, seen)
		c.taints("startupTaints", o.Node.StartupTaints, seen)
	}
	if o.Overlay != nil {
		for _, name := range slices.Sorted(maps.Keys(o.Overlay.Capacity)) {
			if isReserved(id, name) {
				problem, remedy := ReservedResource(name)
				c.found = append(c.found, Refusal{Field: "spec.capacity[" + name + "]", Problem: problem, Remedy: remedy})
			}
		}
	}
	return c.found
}

// ReservedResource words an overlay's use of a resource that the CRD or the controller reserves.
func ReservedResource(name string) (problem, remedy string) {
	return name + " is a resource that only the provider may report", "Remove it from capacity."
}

func isReserved(id provider.ID, name string) bool {
	isCore := name == "cpu" || name == "memory" || name == "ephemeral-storage" || name == "pods"
	return isCore || slices.Contains(id.Traits().ReservedResources, name)
}

type checker struct {
	object   *model.Object
	provider provider.ID
	release  release.Release
	found    []Refusal
}

func (c *checker) entry(e requirement.Entry) {
	key := c.provider.Canonical(e.Key)
	refuse := func(problem, remedy string) {
		c.found = append(c.found, Refusal{Field: e.Field, Label: key, Problem: problem, Remedy: remedy})
	}
	label, wellKnown := c.provider.Label(key)
	switch {
	case e.Unresolved || key == "" && !e.IsLabel: // no CRD lets such an entry reach the controller
		return
	case !wellKnown && !IsLabelKey(key):
		refuse(text.Quote(key)+" is not a valid label key", KeyRemedy)
	case label.Source == provider.ClassName || c.object.Overlay != nil && isClassKey(key):
		refuse(key+" is reserved for Karpenter's own NodeClaims", "Remove it: nodeClassRef chooses a pool's class, and karpenter.sh/nodepool chooses an overlay's pools.")
	case key == provider.NodePool && c.object.Pool != nil, key == "kubernetes.io/hostname", !wellKnown && inDomain(key, model.Group):
		refuse(key+" is reserved for Karpenter", "Remove it, or use a key in your own domain.")
	case c.tooNew(key, wellKnown):
		refuse(fmt.Sprintf("the %s controller does not allow %s", c.release.ID, key), "Remove it, or run a release that allows it.")
	}
	if bad := slices.IndexFunc(e.Values, func(v string) bool { return !IsLabelValue(v) }); bad >= 0 {
		remedy := ValueRemedy
		if strings.ContainsAny(e.Values[bad], ", ") {
			remedy = "Give each value its own item in the list."
		} else if strings.Contains(e.Values[bad], "*") {
			remedy = "There are no wildcards: list each value, or use a broader key."
		}
		refuse(fmt.Sprintf("%s is not a valid value for the label %s", text.Quote(e.Values[bad]), key), remedy)
	}
	if e.Operator == requirement.In && !e.IsLabel && c.checksValues(label) {
		c.knownValues(e, label)
	}
}

func (c *checker) knownValues(e requirement.Entry, label provider.Label) {
	if !c.release.Has(release.ChecksProviderValues) {
		label, _ = provider.Core.Label(label.Key)
	}
	known := KnownValues(label, c.release)
	valid := len(slices.DeleteFunc(slices.Clone(e.Values), func(v string) bool { return !slices.Contains(known, v) }))
	needed := max(e.MinValues, 1)
	if valid < needed && len(e.Values) >= needed {
		c.found = append(c.found, Refusal{
			Field: e.Field, Label: label.Key, LacksKnownValue: true,
			Problem: fmt.Sprintf("%s has %s and needs %d", e, text.Count(valid, "valid value"), needed), Remedy: "Choose from " + text.And(known) + ".",
		})
	}
}

func isClassKey(key string) bool {
	label, _ := provider.ForKey(key).Label(key)
	return label.Source == provider.ClassName
}

func inDomain(key, domain string) bool {
	own := provider.Domain(key)
	return own == domain || strings.HasSuffix(own, "."+domain)
}

// tooNew matters where the CRDs are newer than the controller: its own NodePool CRD lists the keys that it knows.
func (c *checker) tooNew(key string, wellKnown bool) bool {
	group, _ := c.provider.NodeClass()
	suspect := wellKnown && provider.Domain(key) == group ||
		!wellKnown && c.release.Has(release.RestrictsKubernetesDomains) && (inDomain(key, "kubernetes.io") || inDomain(key, "k8s.io"))
	return suspect && !c.release.IsAssumed && !c.release.Schema.Kind(model.Group, model.NodePool).Allowlist("v1").AllowsKey(key)
}

func (c *checker) checksValues(label provider.Label) bool {
	if label.Key == provider.CapacityType {
		return c.release.Has(release.ChecksCapacityType) && !MayAddCapacityTypes(c.object)
	}
	return label.Closed && provider.ForKey(label.Key).IsKnown() && c.release.Has(release.ChecksProviderValues)
}

// MayAddCapacityTypes reports whether the object is for a provider whose capacity types we cannot know. Kwok has the core's.
func MayAddCapacityTypes(o *model.Object) bool {
	return !o.Provider.IsKnown() && o.Node != nil && o.Node.ClassRef.Group != "karpenter.kwok.sh"
}

// KnownValues returns the label's values in a release.
func KnownValues(label provider.Label, running release.Release) []string {
	if label.Key == provider.CapacityType && !running.Has(release.KnowsReserved) {
		return []string{"on-demand", "spot"}
	}
	return label.Values
}

func (c *checker) taints(list string, taints []model.Taint, seen map[model.Taint]bool) {
	for i, taint := range taints {
		field := c.object.NodeField(list + "[" + strconv.Itoa(i) + "]")
		refuse := func(problem, remedy string) {
			c.found = append(c.found, Refusal{Field: field, Taint: taint.Key, Problem: problem, Remedy: remedy})
		}
		identity := model.Taint{Key: taint.Key, Effect: taint.Effect}
		switch {
		case c.object.IsPlaceholder(taint.Key + taint.Value):
		case !IsLabelKey(taint.Key):
			refuse(text.Quote(taint.Key)+" is not a valid taint key", KeyRemedy)
		case taint.Value != "" && !IsLabelKey(taint.Value):
			refuse(fmt.Sprintf("%s is not a valid value for the taint %s", text.Quote(taint.Value), taint.Key), ValueRemedy)
		case seen[identity]:
			refuse(fmt.Sprintf("the taint %s:%s appears twice across taints and startupTaints", taint.Key, taint.Effect), "Keep one: in taints if it stays, in startupTaints if something removes it.")
		}
		seen[identity] = true
	}
}
