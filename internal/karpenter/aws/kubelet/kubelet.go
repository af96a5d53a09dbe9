// Package kubelet mirrors how the AWS provider's controller validates an EC2NodeClass's spec.kubelet. It does that in
// the releases whose CRD takes any map there, and a class that fails is not Ready.
package kubelet

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/plumbline-k8s/plumbline/internal/field"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Consequence is what follows from a Refusal.
const Consequence = "the class is not Ready and its pools launch nothing"

// Refusal is one reason for which the controller refuses the settings.
type Refusal struct {
	Field, Problem, Remedy string
	// OnceIgnored is true for a setting that earlier releases took, and left out when they set up a node.
	OnceIgnored bool
}

var (
	signals   = []string{"memory.available", "nodefs.available", "nodefs.inodesFree", "imagefs.available", "imagefs.inodesFree", "pid.available"}
	resources = []string{"cpu", "memory", "ephemeral-storage", "pid"}
	// managed are the settings that Karpenter itself reads. Others are passed on to the node, by the families that can.
	managed = []string{
		"clusterDNS", "cpuCFSQuota", "evictionHard", "evictionMaxPodGracePeriod", "evictionSoft", "evictionSoftGracePeriod",
		"imageGCHighThresholdPercent", "imageGCLowThresholdPercent", "kubeReserved", "maxPods", "podsPerCore", "systemReserved",
	}
)

type checker struct {
	class    *model.Object
	settings map[string]json.RawMessage
	found    []Refusal
}

func newChecker(class *model.Object) *checker {
	var object struct {
		Spec struct {
			Kubelet map[string]json.RawMessage `json:"kubelet"`
		} `json:"spec"`
	}
	_ = json.Unmarshal(class.JSON, &object) // the CRD refuses what is not a map
	maps.DeleteFunc(object.Spec.Kubelet, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return &checker{class: class, settings: object.Spec.Kubelet}
}

// Refusals lists what the controller refuses. It knows the kubelet's other settings by name, and not by type.
func Refusals(class *model.Object) []Refusal {
	c := newChecker(class)
	c.checkNames()
	c.checkNumbers()
	c.checkEvictions()
	c.checkReserved("kubeReserved")
	c.checkReserved("systemReserved")
	read[bool](c, "cpuCFSQuota", "true or false")
	c.checkFamily()
	if c.settings["registerWithTaints"] != nil {
		c.refuse(path("registerWithTaints"), "Karpenter sets registerWithTaints itself, and refuses it here", "Put the taints in the pool.")
	}
	return c.found
}

func path(name string) string { return "spec.kubelet." + name }

func entryPath(name, key string) string { return path(name) + "[" + key + "]" }

func (c *checker) refuse(field, problem, remedy string) {
	c.found = append(c.found, Refusal{Field: field, Problem: problem, Remedy: remedy})
}

func (c *checker) isText(name string) bool { return strings.HasPrefix(string(c.settings[name]), `"`) }

// read refuses a setting of another type than T. It fails for that, and for one that is absent.
func read[T any](c *checker, name, wanted string) (value T, ok bool) {
	raw := c.settings[name]
	if raw == nil {
		return value, false
	}
	err := json.Unmarshal(raw, &value)
	if err != nil && !c.class.IsPlaceholder(string(raw)) {
		c.refuse(path(name), "this is not "+wanted, "Write "+wanted+".")
	}
	return value, err == nil
}

func (c *checker) stringMap(name string) map[string]string {
	entries, ok := read[map[string]string](c, name, "a map of quoted strings")
	if !ok {
		return nil
	}
	return entries
}

func (c *checker) unmanaged() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.settings)), func(name string) bool {
		return slices.Contains(managed, name) || c.class.IsPlaceholder(name)
	})
}

// meant returns the managed setting that the name misspells, or "". None of the kubelet's own is that close to one.
func meant(name string) string { return text.Nearest(name, managed, 2) }

func (c *checker) checkNames() {
	for _, name := range c.unmanaged() {
		problem := "the kubelet has no setting " + text.Quote(name)
		switch {
		case meant(name) != "":
			c.refuse(path(name), problem, "Did you mean "+meant(name)+"?")
		case !slices.Contains(knownSettings, name):
			remedy := "Correct or remove it." + text.DidYouMean(name, knownSettings)
			c.found = append(c.found, Refusal{Field: path(name), Problem: problem, Remedy: remedy, OnceIgnored: true})
		}
	}
}

func (c *checker) count(name string) (int32, bool) {
	value, ok := read[int32](c, name, "a whole number")
	if value < 0 {
		c.refuse(path(name), fmt.Sprintf("%d is negative", value), "Write 0 or more.")
	}
	return value, ok
}

func (c *checker) percentage(name string) (int32, bool) {
	value, ok := c.count(name)
	if value > 100 {
		c.refuse(path(name), fmt.Sprintf("%d is above 100 percent", value), "Lower it.")
	}
	return value, ok
}

func (c *checker) checkNumbers() {
	if !c.isText("maxPods") {
		c.count("maxPods")
	}
	c.count("podsPerCore")
	c.count("evictionMaxPodGracePeriod")
	high, hasHigh := c.percentage("imageGCHighThresholdPercent")
	low, hasLow := c.percentage("imageGCLowThresholdPercent")
	if hasHigh && hasLow && high <= low {
		c.refuse(path("imageGCHighThresholdPercent"), fmt.Sprintf("%d is not above imageGCLowThresholdPercent, which is %d", high, low),
			"Raise it, or lower imageGCLowThresholdPercent.")
	}
}

// valueForm is what the values of a map must look like.
type valueForm struct {
	name, example string
	fits          func(string) bool
}

// checkEntries returns the map, whether or not its entries pass.
func (c *checker) checkEntries(name string, keys []string, form valueForm) map[string]string {
	entries := c.stringMap(name)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		value := entries[key]
		switch {
		case c.class.IsPlaceholder(key) || c.class.IsPlaceholder(value):
		case !slices.Contains(keys, key):
			c.refuse(entryPath(name, key), "the key "+text.Quote(key)+" is not one of "+strings.Join(keys, ", "), "Choose one of those."+text.DidYouMean(key, keys))
		case !form.fits(value):
			c.refuse(entryPath(name, key), text.Quote(value)+" is not "+form.name, "Write a value such as "+form.example+".")
		}
	}
	return entries
}

func (c *checker) checkEvictions() {
	threshold := valueForm{name: "a percentage or a quantity of 0 or more", example: "5% or 500Mi", fits: isThreshold}
	period := valueForm{name: "a duration of 0 or more", example: "1m30s", fits: isPeriod}
	c.checkEntries("evictionHard", signals, threshold)
	c.checkEntries("evictionMinimumReclaim", signals, threshold)
	soft := c.checkEntries("evictionSoft", signals, threshold)
	periods := c.checkEntries("evictionSoftGracePeriod", signals, period)
	c.checkPaired("evictionSoft", soft, "evictionSoftGracePeriod", periods)
	c.checkPaired("evictionSoftGracePeriod", periods, "evictionSoft", soft)
}

func (c *checker) checkPaired(name string, entries map[string]string, otherName string, others map[string]string) {
	unreadable := others == nil && (c.settings[otherName] != nil || c.class.MayHave(field.Path{"spec", "kubelet", otherName}))
	hasUnknownKeys := slices.ContainsFunc(slices.Collect(maps.Keys(others)), c.class.IsPlaceholder)
	if unreadable || hasUnknownKeys {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		_, paired := others[key]
		if !paired && slices.Contains(signals, key) {
			c.refuse(entryPath(name, key), otherName+" has no entry for "+key, "List it in both evictionSoft and evictionSoftGracePeriod, or in neither.")
		}
	}
}

func isThreshold(value string) bool {
	number, isPercentage := strings.CutSuffix(value, "%")
	if isPercentage {
		percent, err := strconv.ParseFloat(number, 64)
		return err == nil && percent >= 0 && percent <= 100
	}
	quantity, err := resource.ParseQuantity(value)
	return err == nil && quantity.Sign() >= 0
}

func isPeriod(value string) bool {
	period, err := time.ParseDuration(value)
	return err == nil && period >= 0
}

func (c *checker) checkReserved(name string) {
	notNegative := func(value string) bool { return !strings.HasPrefix(value, "-") }
	c.checkEntries(name, resources, valueForm{name: "a quantity of 0 or more", example: "100m or 1Gi", fits: notNegative})
}

// checkFamily refuses what the image family has no way to hand to the kubelet.
func (c *checker) checkFamily() {
	family := c.class.Class.ImageFamily
	servers, _ := read[[]string](c, "clusterDNS", "a list of addresses")
	if family != "al2" && family != "bottlerocket" && !strings.HasPrefix(family, "windows") {
		return
	}
	for _, name := range c.unmanaged() {
		if slices.Contains(knownSettings, name) && name != "registerWithTaints" {
			c.refuse(path(name), "the "+family+" family cannot apply "+text.Quote(name), "Remove it, or set it in userData.")
		}
	}
	if len(servers) > 1 {
		c.found = append(c.found, Refusal{
			Field: path("clusterDNS"), OnceIgnored: true,
			Problem: fmt.Sprintf("the %s family takes one clusterDNS address, and this lists %d", family, len(servers)),
			Remedy:  "Keep the first, which is the only one that its nodes use.",
		})
	}
	if family == "bottlerocket" && c.settings["podsPerCore"] != nil {
		c.found = append(c.found, Refusal{
			Field: path("podsPerCore"), OnceIgnored: true,
			Problem: "the bottlerocket family cannot apply podsPerCore",
			Remedy:  "Remove it; it has no effect on these nodes.",
		})
	}
}
