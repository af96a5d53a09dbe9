package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const fileVersion = 1

var errNoTypes = errors.New("it lists no types")

// Parse reads a user's catalog from UTF-8 text: the JSON output of `aws ec2 describe-instance-types` or of
// `az vm list-skus`, or the YAML or JSON format that docs/catalogs.md describes.
func Parse(data []byte) (*Catalog, error) {
	switch {
	case bytes.Contains(data, []byte(`"InstanceTypes"`)):
		return fromDescribed(data)
	case bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")):
		return fromListedSKUs(data)
	default:
		return fromOwnFormat(data)
	}
}

type fileType struct {
	Name        string                    `yaml:"name"`
	Labels      map[string]string         `yaml:"labels"`
	Absent      []string                  `yaml:"absent"`
	Capacity    map[string]model.Quantity `yaml:"capacity"`
	Allocatable map[string]model.Quantity `yaml:"allocatable"`
}

type catalogFile struct {
	Version        int        `yaml:"version"`
	NodeClassGroup string     `yaml:"nodeClassGroup"`
	Types          []fileType `yaml:"types"`
}

func fromOwnFormat(data []byte) (*Catalog, error) {
	var file catalogFile
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("it is neither a Plumbline catalog nor the JSON output of `aws ec2 describe-instance-types` or `az vm list-skus`: %w", err)
	}
	switch {
	case cmp.Or(file.Version, fileVersion) != fileVersion:
		return nil, fmt.Errorf("it has version %d, and this Plumbline reads version %d", file.Version, fileVersion)
	case file.NodeClassGroup == "":
		return nil, errors.New("nodeClassGroup is missing: give the API group of the provider's NodeClass, such as karpenter.azure.com")
	case len(file.Types) == 0:
		return nil, errNoTypes
	}
	b := newBuilder(file.NodeClassGroup)
	for i, t := range file.Types {
		if t.Name == "" || b.holds(t.Name) {
			return nil, fmt.Errorf("types[%d] needs a name of its own, and has %q", i, t.Name)
		}
		if t.Labels == nil {
			t.Labels = map[string]string{}
		}
		hardware := t.hardware(b.provider)
		if err := t.state(&hardware); err != nil {
			return nil, fmt.Errorf("types[%d]: %w", i, err)
		}
		b.add(instanceType{name: t.Name, labels: t.Labels, absent: t.Absent, hardware: hardware})
	}
	return b.finish(), nil
}

// hardware takes what figures it can from the labels.
func (t *fileType) hardware(id provider.ID) Hardware {
	keys := id.Traits().Hardware
	h := unknownHardware()
	h.CPUs = parseFigure(t.Labels[keys.CPU])
	h.MemoryMiB = parseFigure(t.Labels[keys.Memory])
	count := parseFigure(t.Labels[keys.GPUCount])
	switch {
	case t.Labels[keys.GPUMaker] != "":
		h.setGPUs(t.Labels[keys.GPUMaker], count)
	case count == 0 || slices.Contains(t.Absent, keys.GPUCount) || slices.Contains(t.Absent, keys.GPUMaker):
		h.setGPUs("", 0)
	}
	return h
}

// state adds the type's resources to its figures.
func (t *fileType) state(h *Hardware) error {
	if t.Capacity == nil && t.Allocatable == nil {
		return nil
	}
	capacity, err := thousandths("capacity", t.Capacity)
	if err != nil {
		return err
	}
	allocatable, err := thousandths("allocatable", t.Allocatable)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(allocatable)) {
		if allocatable[name] > capacity[name] {
			return fmt.Errorf("allocatable has more %s than capacity", name)
		}
	}
	h.Stated = &Stated{Capacity: capacity, Allocatable: allocatable}
	const unit, mebibyte = 1000, 1000 << 20
	if cpu, isSet := capacity["cpu"]; isSet {
		h.CPUs = cpu / unit
	}
	if memory, isSet := capacity["memory"]; isSet {
		h.MemoryMiB = memory / mebibyte
	}
	if h.NVIDIAGPUs <= 0 && h.AMDGPUs <= 0 {
		h.NVIDIAGPUs, h.AMDGPUs = capacity["nvidia.com/gpu"]/unit, capacity["amd.com/gpu"]/unit
	}
	return nil
}

func thousandths(field string, written map[string]model.Quantity) (map[string]int64, error) {
	amounts := map[string]int64{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		amount, isQuantity := written[name].Thousandths()
		if !isQuantity || amount < 0 {
			return nil, fmt.Errorf("%s has %q for %q, which is not a quantity such as 4 or 16Gi", field, written[name], name)
		}
		amounts[name] = amount
	}
	return amounts, nil
}
