package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

const fileVersion = 1

// Parse reads a user's catalog from UTF-8 text: the JSON output of `aws ec2 describe-instance-types`, or the YAML or JSON
// format that docs/configuration.md describes.
func Parse(data []byte) (*Catalog, error) {
	if bytes.Contains(data, []byte(`"InstanceTypes"`)) {
		return fromDescribed(data)
	}
	var file struct {
		Version        int    `yaml:"version"`
		NodeClassGroup string `yaml:"nodeClassGroup"`
		Types          []struct {
			Name   string            `yaml:"name"`
			Labels map[string]string `yaml:"labels"`
			Absent []string          `yaml:"absent"`
		} `yaml:"types"`
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&file); err != nil {
		return nil, fmt.Errorf("it is neither a Plumbline catalog nor the output of `aws ec2 describe-instance-types --output json`: %w", err)
	}
	switch {
	case cmp.Or(file.Version, fileVersion) != fileVersion:
		return nil, fmt.Errorf("it has version %d, and this Plumbline reads version %d", file.Version, fileVersion)
	case file.NodeClassGroup == "":
		return nil, errors.New("nodeClassGroup is missing: give the API group of the provider's NodeClass, such as karpenter.azure.com")
	case len(file.Types) == 0:
		return nil, errors.New("it lists no types")
	}
	b, seen := newBuilder(file.NodeClassGroup), map[string]bool{}
	for i, t := range file.Types {
		if t.Name == "" || seen[t.Name] {
			return nil, fmt.Errorf("types[%d] needs a name of its own, and has %q", i, t.Name)
		}
		seen[t.Name] = true
		if t.Labels == nil {
			t.Labels = map[string]string{}
		}
		b.add(instanceType{name: t.Name, labels: t.Labels, absent: t.Absent})
	}
	return b.finish(), nil
}

type describedDevice struct {
	Name, Manufacturer string
	Count              int64
	MemoryInfo         struct{ SizeInMiB int64 }
}

type describedType struct {
	InstanceType, Hypervisor string
	ProcessorInfo            struct {
		SupportedArchitectures []string
		Manufacturer           string
	}
	VCpuInfo            struct{ DefaultVCpus int64 }
	MemoryInfo          struct{ SizeInMiB int64 }
	InstanceStorageInfo struct {
		TotalSizeInGB int64
		NvmeSupport   string
	}
	GpuInfo                  struct{ Gpus []describedDevice }
	NeuronInfo               struct{ NeuronDevices []describedDevice }
	InferenceAcceleratorInfo struct{ Accelerators []describedDevice }
}

func fromDescribed(data []byte) (*Catalog, error) {
	var described struct{ InstanceTypes []describedType }
	if err := json.Unmarshal(data, &described); err != nil {
		return nil, fmt.Errorf("it is not JSON as describe-instance-types writes it: %w", err)
	}
	if len(described.InstanceTypes) == 0 {
		return nil, errors.New("it lists no types")
	}
	b, seen := newBuilder(ec2Group), map[string]bool{}
	for _, d := range described.InstanceTypes {
		if d.VCpuInfo.DefaultVCpus == 0 || len(d.ProcessorInfo.SupportedArchitectures) == 0 {
			return nil, fmt.Errorf("%q lacks VCpuInfo or ProcessorInfo: run describe-instance-types without --query", d.InstanceType)
		}
		// Karpenter passes over types that run neither architecture, such as Macs.
		if facts := d.facts(); facts.arch != "" && !seen[facts.name] {
			seen[facts.name] = true
			b.add(facts.instanceType())
		}
	}
	return b.finish(), nil
}

func (d *describedType) facts() ec2Facts {
	t := ec2Facts{
		name: d.InstanceType, hypervisor: d.Hypervisor, maker: labelCase(d.ProcessorInfo.Manufacturer),
		cpus: d.VCpuInfo.DefaultVCpus, memoryMiB: d.MemoryInfo.SizeInMiB,
		gpu: onlyDevice(d.GpuInfo.Gpus), accelerator: onlyDevice(d.InferenceAcceleratorInfo.Accelerators),
	}
	for _, arch := range d.ProcessorInfo.SupportedArchitectures {
		t.arch = cmp.Or(t.arch, map[string]string{"x86_64": "amd64", "arm64": "arm64"}[arch])
	}
	if d.InstanceStorageInfo.NvmeSupport != "unsupported" {
		t.nvmeGB = d.InstanceStorageInfo.TotalSizeInGB
	}
	if len(d.NeuronInfo.NeuronDevices) > 0 {
		t.accelerator = onlyDevice(d.NeuronInfo.NeuronDevices)
		t.accelerator.maker = "aws"
	}
	return t
}

// onlyDevice mirrors the AWS provider, which labels a type only if it has one model of device.
func onlyDevice(devices []describedDevice) device {
	if len(devices) != 1 {
		return device{}
	}
	d := devices[0]
	return device{maker: labelCase(d.Manufacturer), name: labelCase(d.Name), count: d.Count, memoryMiB: d.MemoryInfo.SizeInMiB}
}

func labelCase(s string) string { return strings.ToLower(strings.ReplaceAll(s, " ", "-")) }
