// Package controller recognises Karpenter's Deployment and reads its settings.
package controller

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Selector finds the Deployment that Karpenter's charts make.
const Selector = "app.kubernetes.io/name=karpenter"

type deployment struct {
	Metadata struct{ Labels map[string]string }
	Spec     struct {
		Replicas *int
		Template struct {
			Spec struct{ Containers []container }
		}
	}
}

type container struct {
	Image   string
	Args    []string
	EnvFrom []struct{}
	Env     []variable
}

type variable struct {
	Name, Value string
	ValueFrom   *struct{}
}

// FromDeployment returns nil unless the Deployment is Karpenter's.
func FromDeployment(data []byte) *model.Controller {
	var d deployment
	_ = json.Unmarshal(data, &d) // a field of the wrong type is one that tells nothing
	running := d.controllerContainer()
	if running == nil {
		return nil
	}
	c := &model.Controller{Version: running.version(), IsStopped: d.Spec.Replicas != nil && *d.Spec.Replicas == 0}
	if c.Version.IsZero() {
		c.Version, _ = release.Parse(d.Metadata.Labels["app.kubernetes.io/version"])
	}
	if gates, isSeen := running.setting("FEATURE_GATES"); isSeen {
		c.SetGates = parseGates(gates)
		c.FeatureGates = allGates(running, c)
	}
	c.MemoryOverhead = running.memoryOverhead()
	policy, isSeen := running.setting("MIN_VALUES_POLICY")
	switch {
	case !c.Version.IsZero() && c.Version.Supported() == nil && !c.Version.Has(release.HasMinValuesPolicy):
		c.MinValuesPolicy = model.MinValuesStrict
	case !isSeen:
		c.MinValuesPolicy = model.MinValuesHidden
	case policy == string(model.MinValuesBestEffort):
		c.MinValuesPolicy = model.MinValuesBestEffort
	default:
		c.MinValuesPolicy = model.MinValuesStrict
	}
	return c
}

func (c *container) memoryOverhead() model.Share {
	written, isSeen := c.setting("VM_MEMORY_OVERHEAD_PERCENT")
	value, err := strconv.ParseFloat(written, 64)
	return model.Share{Value: value, IsSet: isSeen && err == nil && value >= 0 && value < 1, IsHidden: !isSeen}
}

func (d *deployment) controllerContainer() *container {
	containers := d.Spec.Template.Spec.Containers
	isLabelled := d.Metadata.Labels["app.kubernetes.io/name"] == "karpenter"
	isKarpenters := func(v variable) bool { return v.Name == "FEATURE_GATES" || v.Name == "KARPENTER_SERVICE" }
	for i, c := range containers {
		if (isLabelled || strings.Contains(c.Image, "karpenter")) && slices.ContainsFunc(c.Env, isKarpenters) {
			return &containers[i]
		}
	}
	if isLabelled && len(containers) > 0 {
		return &containers[0]
	}
	return nil
}

// version reads the image's tag, and returns the zero ID for one that is no version.
func (c *container) version() release.ID {
	image, _, _ := strings.Cut(c.Image, "@")
	tag := image[strings.LastIndexByte(image, ':')+1:]
	number, _, _ := strings.Cut(tag, "-")
	version, _ := release.Parse(number)
	return version
}

// setting reads an option by the name of its variable. The flag of the same name wins, as it does in Karpenter.
// An option is not seen where its value comes from another object, or is filled in later.
func (c *container) setting(name string) (value string, isSeen bool) {
	isSeen = len(c.EnvFrom) == 0
	for _, v := range c.Env {
		if v.Name == name {
			value = v.Value
			isSeen = v.ValueFrom == nil
		}
	}
	flag := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	for i, arg := range c.Args {
		written, inline, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if written != flag {
			continue
		}
		value = inline
		isSeen = true
		if !hasValue && i+1 < len(c.Args) {
			value = c.Args[i+1]
		}
	}
	return value, isSeen && !strings.Contains(value, "$")
}

// Agreed returns the controller that several Deployments all describe, or nil if there is none or they differ.
func Agreed(controllers []*model.Controller) *model.Controller {
	differs := func(other *model.Controller) bool { return !reflect.DeepEqual(other, controllers[0]) }
	if len(controllers) == 0 || slices.ContainsFunc(controllers, differs) {
		return nil
	}
	return controllers[0]
}
