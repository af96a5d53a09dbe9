package validate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var unknownValue = Rule{
	Name: "unknown-value", Severity: finding.Warning, Kinds: allKinds,
	Summary:   "No known instance type or zone has this value: it has the wrong case, belongs to another key, or is newer than the catalog.",
	Karpenter: "The value matches nothing, and the pool stays Ready. New types keep coming, so this never refuses.",
	Example:   example("instance-family", "instance-category", examplePool(entry(awsInstance+"family", "In", "m, r"))),
	run: func(p *pass) {
		if p.Object.PoolOwned {
			return // its values come from the cloud, which knows better than any catalog
		}
		for entry, label := range p.entries {
			if label.Closed || label.Numeric || entry.Operator != requirement.In && entry.Operator != requirement.NotIn {
				continue
			}
			unknown, remedy := p.unknownValues(entry, label)
			if unknown == nil {
				continue
			}
			consequence := "only the other values count"
			if entry.Operator == requirement.NotIn {
				consequence = "NotIn keeps nothing out"
			} else if len(unknown) == len(entry.Values) {
				consequence = p.neverWorks()
			}
			p.report(fault{
				severity: finding.Warning, field: entry.Field, subject: label.Key, remedy: remedy,
				message: fmt.Sprintf("no known node has %s %s, so as far as is known %s.", label.Key, text.Or(unknown), consequence),
			})
		}
	},
}

func (p *pass) unknownValues(entry requirement.Entry, label provider.Label) (unknown []string, remedy string) {
	known, isKnown := label.Values, func(value string) bool { return slices.Contains(label.Values, value) }
	if p.catalog != nil && p.catalog.Values(label.Key) != nil {
		known, isKnown = p.catalog.Values(label.Key), func(value string) bool { return p.catalog.Has(label.Key, value) }
	}
	if label.Key == acceleratorName && !p.Release.Behaviour.NamesAccelerators && slices.ContainsFunc(entry.Values, isLaterNeuronName) {
		return slices.DeleteFunc(slices.Clone(entry.Values), func(v string) bool { return !isLaterNeuronName(v) }), "Before 1.1 every Neuron device is inferentia: select the family instead."
	}
	if known == nil {
		for _, value := range entry.Values {
			if fix := p.shapeRemedy(label.Key, value); fix != "" {
				unknown, remedy = append(unknown, value), fix
			}
		}
		return unknown, remedy
	}
	const examined = 20 // of a NotIn's values, since looking for what each was meant to be is slow
	for i, value := range entry.Values {
		// Keeping out a retired family is harmless, so a NotIn is only reported for what is plainly a slip.
		if !isKnown(value) && (entry.Operator == requirement.In || i < examined && p.slipRemedy(label.Key, value, known) != "") {
			unknown = append(unknown, value)
		}
	}
	if unknown == nil {
		return nil, ""
	}
	if remedy = p.slipRemedy(label.Key, unknown[0], known); remedy == "" {
		remedy = p.nearestRemedy(label, unknown[0], known)
	}
	return unknown, remedy
}

func isLaterNeuronName(value string) bool {
	return value == "inferentia2" || strings.HasPrefix(value, "trainium")
}

// slipRemedy recognises the wrong case, and a value of another key.
func (p *pass) slipRemedy(key, value string, known []string) string {
	if at := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, value) }); at >= 0 {
		return fmt.Sprintf("Write %s for %s.", known[at], value)
	}
	for _, other := range p.provider.Keys() {
		if label, _ := p.provider.Label(other); p.catalog != nil && other != key && !label.Numeric && value != "" && p.catalog.Has(other, value) {
			return fmt.Sprintf("Use the key %s, of which %s is a value.", other, value)
		}
	}
	return ""
}

func (p *pass) nearestRemedy(label provider.Label, value string, known []string) string {
	const orNew = " If it is new, update the catalog or ignore this."
	longer := slices.DeleteFunc(slices.Clone(known), func(k string) bool {
		return value == "" || !strings.HasPrefix(k, value) && !strings.HasSuffix(value, "-"+k)
	})
	switch meant := intended(value, known); {
	case len(longer) > 0:
		return "Did you mean " + text.Or(longer) + "?" + orNew
	case label.Values != nil:
		return "Use " + text.Or(known) + "."
	case meant != "":
		return "Did you mean " + meant + "?" + orNew
	}
	return "Check the spelling." + orNew
}

var (
	awsZoneID = regexp.MustCompile(`^[a-z]{3,6}\d+(-[a-z]+\d+)*-(az|wlz)\d+$`)
	awsRegion = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+$`)
	awsZone   = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-\d+[a-z]$`)
)

// shapeRemedy judges the values that no catalog lists by their form alone.
func (p *pass) shapeRemedy(key, value string) string {
	if p.provider == provider.Core || key != provider.Zone && key != provider.ZoneID && key != provider.Region && !strings.HasSuffix(key, "/sku-family") {
		return ""
	}
	if p.provider == provider.Azure {
		switch {
		case key == provider.Zone && len(value) == 1 && value != "0":
			return "Put the region before the zone's number, as in westeurope-" + value + "."
		case key != provider.Zone && key != provider.Region && value != strings.ToUpper(value) && len(value) <= 2:
			return fmt.Sprintf("Write %s for %s.", strings.ToUpper(value), value)
		}
		return ""
	}
	shape := key
	switch {
	case value != strings.ToLower(value):
		return fmt.Sprintf("Write %s for %s.", strings.ToLower(value), value)
	case awsZone.MatchString(value):
		shape = provider.Zone
	case awsZoneID.MatchString(value):
		shape = provider.ZoneID
	case awsRegion.MatchString(value):
		shape = provider.Region
	case len(value) <= 2:
		return "Write the whole name, such as eu-west-1a."
	}
	if shape == key {
		return ""
	}
	return fmt.Sprintf("Use the key %s, of which %s is a value.", shape, value)
}
