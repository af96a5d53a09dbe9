package requirements

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var unknownValue = &rule.Rule{
	Name: "unknown-value", Severity: finding.Warning, Kinds: rule.OwnKinds,
	Summary:   "No known instance type or zone has this value: it has the wrong case, belongs to another key, or is newer than the catalog.",
	Karpenter: "The value matches nothing, and the pool stays Ready. New types keep coming, so this never refuses.",
	Example:   example.Replacing("instance-family", "instance-category", example.Pool(example.Entry(example.AWSInstance+"family", "In", "m, r"))),
	Run: func(p *rule.Pass) {
		if p.Object.PoolOwned {
			return // its values come from the cloud, which knows better than any catalog
		}
		for entry, label := range p.Entries {
			if label.Source == 0 && p.Provider.IsKnown() || label.Closed || label.Numeric || !listsValues(entry) {
				continue
			}
			unknown, remedy := unknownValues(p, entry, label)
			if len(unknown) == 0 {
				continue
			}
			consequence := othersCount
			if entry.Operator == requirement.NotIn {
				consequence = rule.Effect("listing " + text.Plural(len(unknown), "it", "them") + " in NotIn excludes nothing")
			} else if len(unknown) == len(entry.Values) {
				consequence = p.NeverWorks()
			}
			consequence.Text = "as far as is known " + consequence.Text
			p.Report(rule.Fault{
				Severity: finding.Warning, Field: entry.Field, Subject: rule.OnLabel(label.Key),
				Cause: "no known node has " + label.Key + " " + text.Or(unknown), Consequence: consequence, Remedy: remedy,
			})
		}
	},
}

func unknownValues(p *rule.Pass, entry requirement.Entry, label provider.Label) (unknown []string, remedy string) {
	if label.Key == p.Provider.Traits().Hardware.AcceleratorName && !p.Release.Has(release.NamesAccelerators) {
		unknown = slices.DeleteFunc(slices.Clone(entry.Values), isEarlyNeuronName)
		if len(unknown) > 0 {
			return unknown, "Before 1.1 every Neuron device is inferentia: select the family instead."
		}
	}
	known := label.Values
	isKnown := func(value string) bool { return slices.Contains(known, value) }
	if p.Catalog != nil && p.Catalog.Values(label.Key) != nil {
		known = p.Catalog.Values(label.Key)
		isKnown = func(value string) bool {
			return p.Catalog.Has(label.Key, value) || isOlderHardware(p.Provider, label.Key, value)
		}
	}
	if known == nil {
		return misshapenValues(p.Provider, label.Key, entry.Values)
	}
	const examined = 20 // of a NotIn's values, since looking for what each was meant to be is slow
	strange := slices.DeleteFunc(slices.Clone(entry.Values), isKnown)
	for i, value := range strange {
		// Keeping out a retired family is harmless, so a NotIn is only reported for what is plainly a slip.
		if entry.Operator == requirement.In || i < examined && isSlip(p, label.Key, value, known) {
			unknown = append(unknown, value)
		}
	}
	if len(unknown) == 0 {
		return nil, ""
	}
	remedy = slipRemedy(p, label.Key, unknown[0], known)
	if remedy == "" {
		remedy = cmp.Or(respeltRemedy(p, label.Key, unknown[0]), nearestRemedy(label, unknown[0], known))
	}
	return unknown, remedy
}

func isOlderHardware(id provider.ID, key, value string) bool {
	isType := strings.Contains(value, ".")
	isOfHardware := key == provider.InstanceType || key == id.Traits().Hardware.Family || strings.Contains(key, "-gpu-")
	return isOfHardware && isType == (key == provider.InstanceType) && slices.Contains(id.Traits().OlderHardware, value)
}

func isSlip(p *rule.Pass, key, value string, known []string) bool {
	return slipRemedy(p, key, value, known) != "" || isMisspelt(p.Provider, value, known)
}

func isEarlyNeuronName(value string) bool {
	return value != "inferentia2" && !strings.HasPrefix(value, "trainium")
}

// slipRemedy recognises the wrong case, and a value of another key.
func slipRemedy(p *rule.Pass, key, value string, known []string) string {
	for _, candidate := range known {
		if strings.EqualFold(candidate, value) {
			return fmt.Sprintf("Write %s for %s.", candidate, value)
		}
	}
	if p.Catalog == nil || value == "" {
		return ""
	}
	for _, other := range p.Provider.Keys() {
		label, _ := p.Provider.Label(other)
		if other != key && !label.Numeric && p.Catalog.Has(other, value) {
			return otherKeyRemedy(other, value)
		}
	}
	return ""
}

// respeltRemedy recognises a size or a series as Azure's portal spells it: D4s_v5 for Standard_D4s_v5, or Dsv5 for Ds_v5.
func respeltRemedy(p *rule.Pass, key, value string) string {
	if p.Catalog == nil {
		return ""
	}
	bare := func(name string) string {
		return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, "_", "")), "standard")
	}
	wanted := bare(value)
	for _, other := range append([]string{key}, p.Provider.Keys()...) {
		candidates := p.Catalog.Values(other)
		at := slices.IndexFunc(candidates, func(candidate string) bool { return candidate != value && bare(candidate) == wanted })
		switch {
		case at < 0 || wanted == "":
		case other == key:
			return fmt.Sprintf("Write %s for %s.", candidates[at], value)
		default:
			return fmt.Sprintf("Use the key %s, and write %s for %s.", other, candidates[at], value)
		}
	}
	return ""
}

func otherKeyRemedy(key, value string) string {
	return fmt.Sprintf("Use the key %s, of which %s is a value.", key, value)
}

func nearestRemedy(label provider.Label, value string, known []string) string {
	const orNew = " If it is new or retired, update the catalog or ignore this."
	if label.Values == nil {
		known = ofSameFamily(value, known)
	}
	var longer []string
	for _, candidate := range known {
		if value != "" && (strings.HasPrefix(candidate, value) || strings.HasSuffix(value, "-"+candidate)) {
			longer = append(longer, candidate)
		}
	}
	if longer != nil {
		return "Did you mean " + text.Or(longer) + "?" + orNew
	}
	if label.Values != nil {
		return "Use " + text.Or(known) + "."
	}
	if meant := intended(value, known); meant != "" {
		return "Did you mean " + meant + "?" + orNew
	}
	const fewEnoughToList = 15
	if len(known) <= fewEnoughToList {
		return "The known values are " + strings.Join(known, ", ") + "." + orNew
	}
	return "Check the spelling." + orNew
}

// ofSameFamily keeps the instance types of the value's family, if there are any: a1.metal is no spelling of i3.metal.
func ofSameFamily(value string, known []string) []string {
	family, _, isType := strings.Cut(value, ".")
	siblings := slices.DeleteFunc(slices.Clone(known), func(candidate string) bool { return !strings.HasPrefix(candidate, family+".") })
	if !isType || len(siblings) == 0 {
		return known
	}
	return siblings
}
