package catalog

import (
	"cmp"
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

const (
	ec2Group  = "karpenter.k8s.aws"
	ec2Prefix = ec2Group + "/instance-"
)

//go:embed ec2.txt
var ec2Table string

// EC2 returns the built-in catalog of EC2 instance types.
func EC2() *Catalog { return builtIn() }

var builtIn = sync.OnceValue(func() *Catalog {
	b := newBuilder(ec2Group)
	for line := range strings.Lines(ec2Table) {
		if traits, sizes, found := strings.Cut(line, "|"); found && !strings.HasPrefix(line, "#") {
			addFamily(b, strings.Fields(traits), strings.Fields(sizes))
		}
	}
	return b.finish()
})

// ec2Facts is one EC2 type, from the table or from the API.
type ec2Facts struct {
	name, arch, maker, hypervisor string
	cpus, memoryMiB               int64
	nvmeGB                        int64
	gpu, accelerator              device
}

type device struct {
	maker, name      string
	count, memoryMiB int64
}

// addFamily reads one line of ec2.txt, whose format is described at its top.
func addFamily(b builder, traits, sizes []string) {
	family := ec2Facts{arch: "amd64", maker: traits[1], hypervisor: "nitro"}
	if family.maker == "aws" {
		family.arch = "arm64"
	}
	for _, size := range sizes {
		own := strings.Split(size, ",")
		t, name := family, own[0]
		if strings.HasSuffix(name, "x") {
			name += "large"
		}
		t.name = traits[0] + "." + name
		t.cpus = usualCPUs(name)
		nvmePerCPU := 0.0
		for _, trait := range append(traits[3:len(traits):len(traits)], own[1:]...) {
			if rate, found := strings.CutPrefix(trait, "nvme/cpu="); found {
				nvmePerCPU, _ = strconv.ParseFloat(rate, 64)
			} else {
				t.apply(trait)
			}
		}
		if strings.HasPrefix(name, "metal") {
			t.hypervisor = ""
		}
		gibPerCPU, _ := strconv.ParseFloat(traits[2], 64)
		t.memoryMiB = cmp.Or(t.memoryMiB, int64(gibPerCPU*1024)*t.cpus)
		t.nvmeGB = cmp.Or(t.nvmeGB, int64(nvmePerCPU*float64(t.cpus)))
		b.add(t.instanceType())
	}
}

func usualCPUs(size string) int64 {
	switch size {
	case "medium":
		return 1
	case "large":
		return 2
	case "xlarge":
		return 4
	}
	multiple, _ := strconv.ParseInt(strings.TrimRight(strings.TrimPrefix(size, "metal-"), "xlarge"), 10, 64)
	return 4 * multiple
}

func (t *ec2Facts) apply(trait string) {
	name, value, _ := strings.Cut(trait, "=")
	n, _ := strconv.ParseInt(value, 10, 64)
	maker, model, _ := strings.Cut(value, "/")
	switch name {
	case "xen":
		t.hypervisor = name
	case "cpu":
		t.cpus = n
	case "mib":
		t.memoryMiB = n
	case "nvme":
		t.nvmeGB = n
	case "gpu":
		t.gpu = device{maker: maker, name: model, count: 1}
	case "accelerator":
		t.accelerator = device{maker: maker, name: model, count: 1}
	case "gpumib":
		t.gpu.memoryMiB = n
	case "n":
		t.gpu.count, t.accelerator.count = n, n
	}
}

// ec2Name splits a family as the AWS provider does: u-6tb1 is category u, generation 1.
var ec2Name = regexp.MustCompile(`^([a-z]+)(?:-[0-9]+tb)?([0-9]+)`)

func (t *ec2Facts) instanceType() instanceType {
	it := instanceType{name: t.name, labels: map[string]string{provider.Arch: t.arch}}
	state := func(name, value string, present bool) {
		if present {
			it.labels[ec2Prefix+name] = value
		} else {
			it.absent = append(it.absent, ec2Prefix+name)
		}
	}
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	family, size, _ := strings.Cut(t.name, ".")
	state("family", family, true)
	state("size", size, true)
	state("capability-flex", strconv.FormatBool(strings.Contains(family, "-flex")), true)
	if parts := ec2Name.FindStringSubmatch(family); parts != nil {
		state("category", parts[1], true)
		state("generation", parts[2], true)
	}
	state("cpu", number(t.cpus), true)
	state("memory", number(t.memoryMiB), true)
	state("hypervisor", t.hypervisor, true)
	if t.maker != "" {
		state("cpu-manufacturer", t.maker, true)
	}
	state("local-nvme", number(t.nvmeGB), t.nvmeGB > 0)
	state("gpu-memory", number(t.gpu.memoryMiB), t.gpu.name != "")
	for kind, d := range map[string]device{"gpu": t.gpu, "accelerator": t.accelerator} {
		state(kind+"-name", d.name, d.name != "")
		state(kind+"-manufacturer", d.maker, d.name != "")
		state(kind+"-count", number(d.count), d.name != "")
	}
	return it
}
