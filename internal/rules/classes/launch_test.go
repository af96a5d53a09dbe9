package classes_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

const (
	crashes  = "error class-crashes"
	mismatch = "warning nodeclass-mismatch"

	standardX86 = "{name: amazon-eks-node-al2023-x86_64-standard-1.33-v20260701}"
	standardArm = "{name: amazon-eks-node-al2023-arm64-standard-1.33-v20260701}"
	nvidiaX86   = "{name: amazon-eks-node-al2023-x86_64-nvidia-1.33-v20260701}"
)

func mapping(family string, mappings ...string) string {
	return spec(family, "blockDeviceMappings: ["+strings.Join(mappings, ", ")+"]")
}

func selecting(terms ...string) string {
	return "amiFamily: AL2023, amiSelectorTerms: [" + strings.Join(terms, ", ") + "]"
}

func aksWith(fields string) string { return aksClass("Ubuntu2204, " + fields) }

func TestCrashes(t *testing.T) {
	const (
		unnamed = "{ebs: {volumeSize: 20Gi}}"
		first   = "{deviceName: /dev/xvda, ebs: {volumeSize: 50Gi}}"
		last    = "aws/1.14.1"
	)
	kubelet := func(settings string) string { return spec(al2023, "kubelet: {"+settings+"}") }
	soft := func(threshold, period string) string {
		return kubelet("evictionSoft: {memory.available: '" + threshold + "'}, evictionSoftGracePeriod: {memory.available: '" + period + "'}")
	}
	ruletest.Run(t, "crashes.txt",
		ruletest.Create("no deviceName", crashes, mapping(al2023, unnamed)),
		ruletest.Create("no deviceName, with RAID0", crashes, mapping(al2023+", instanceStorePolicy: RAID0", unnamed)),
		ruletest.Create("no deviceName after the pods' disk", "warning class-crashes", mapping(al2023, first, unnamed)),
		ruletest.Create("no deviceName before Bottlerocket's second disk", crashes, mapping(bottlerocket, "{deviceName: /dev/xvda, ebs: {volumeSize: 4Gi}}", unnamed)),
		ruletest.Create("no deviceName on a root volume", "warning class-crashes", mapping(al2023, "{rootVolume: true, ebs: {volumeSize: 20Gi}}")),
		ruletest.Create("no ebs on the pods' disk", crashes, mapping(al2023, "{deviceName: /dev/xvda}")),
		ruletest.Create("no ebs on another disk", crashes, mapping(al2023, first, "{deviceName: /dev/xvdb}")),
		ruletest.Create("an empty threshold", crashes, kubelet("evictionHard: {memory.available: ''}")).Under(last),
		ruletest.Create("an empty threshold that is validated", "error kubelet-invalid", kubelet("evictionHard: {memory.available: ''}")),
		ruletest.Create("an empty threshold that is not parsed", "", kubelet("evictionHard: {pid.available: ''}")).Under(last),
		ruletest.Create("a null threshold", "", kubelet("evictionHard: {memory.available: null}")).Under(last),
		ruletest.Create("a percentage", "", kubelet("evictionHard: {nodefs.available: 7.5%}")).Under(last),
		ruletest.Create("an empty reservation", crashes, kubelet("kubeReserved: {cpu: ''}")).Under(last),
		ruletest.Create("an empty soft threshold", crashes, soft("", "1m")).Under("aws/1.8.6"),
		ruletest.Create("an empty soft threshold that is not reserved", "", soft("", "1m")).Under("aws/1.9.0"),
		ruletest.Create("a grace period without a unit", crashes, soft("5%", "60")).Under(last),
		ruletest.Create("a grace period of zero", "", soft("5%", "0")).Under(last),
		ruletest.Create("a quota period without a unit", crashes, aksWith("kubelet: {cpuCFSQuotaPeriod: '100'}")),
		ruletest.Create("a quota period", "", aksWith("kubelet: {cpuCFSQuotaPeriod: 100ms}")),
	)
}

func TestLaunchesThatFail(t *testing.T) {
	const gpuImage, belowImage = "warning gpu-image", "warning volume-below-image"
	disk := func(ebs string) string { return "{deviceName: /dev/xvda, ebs: {" + ebs + "}}" }
	al2 := spec("amiSelectorTerms: [{alias: al2@v20250101}]")
	ruletest.Run(t, "launches.txt",
		ruletest.Create("GPUs on a standard image", gpuImage, spec(selecting(standardX86)), Web("aws:family In g5")),
		ruletest.Create("GPUs by their name", gpuImage, spec(selecting(standardX86)), Web("aws:gpu-name In a10g")),
		ruletest.Create("GPUs on both images", gpuImage, spec(selecting(nvidiaX86, standardX86)), Web("aws:family In g5")),
		ruletest.Update("a class that loses the driver", gpuImage, Web("aws:family In g5"), spec(selecting(nvidiaX86)), spec(selecting(standardX86))),
		ruletest.Create("GPUs on their image", "", spec(selecting(nvidiaX86)), Web("aws:family In g5")),
		ruletest.Create("a standard image of the other architecture", "", spec(selecting(nvidiaX86, standardArm)), Web("aws:family In g5")),
		ruletest.Create("GPUs that are only not excluded", "", spec(selecting(standardX86)), Web("@arch In amd64")),

		ruletest.Create("Arm on an x86 image", mismatch, spec(selecting(standardX86)), Web("@arch In arm64")),
		ruletest.Create("x86 on an Arm image", mismatch, spec(selecting(standardArm)), Web("aws:family In m7i")),
		ruletest.Create("an image for each", "", spec(selecting(standardX86, standardArm)), Web("@arch In arm64")),
		ruletest.Create("an image of unknown architecture", "", spec(selecting(standardX86, "{id: ami-1}")), Web("@arch In arm64")),
		ruletest.Create("g5g on al2", mismatch, al2, Web("aws:family In g5g")),
		ruletest.Create("g5 on al2", "", al2, Web("aws:family In g5")),
		ruletest.Create("g5g on al2023", "", Web("aws:family In g5g")),

		ruletest.Create("19Gi", belowImage, mapping(al2023, disk("volumeSize: 19Gi"))),
		ruletest.Create("20G", belowImage, mapping(al2023, disk("volumeSize: 20G"))),
		ruletest.Create("21G, which is rounded up", "", mapping(al2023, disk("volumeSize: 21G"))),
		ruletest.Create("a snapshot of one's own", "", mapping(al2023, disk("volumeSize: 10Gi, snapshotID: snap-1"))),
		ruletest.Create("an image of one's own", "", mapping(selecting("{id: ami-1}"), disk("volumeSize: 10Gi"))),
		ruletest.Create("Bottlerocket's first disk", "", mapping(bottlerocket, disk("volumeSize: 4Gi"))),
	)
}

func TestWhatAnAKSClassRulesOut(t *testing.T) {
	const fips = "kubernetes.azure.com/fips_enabled"
	ruletest.Run(t, "aks.txt",
		ruletest.Create("streaming on Arm", mismatch, aksWith("artifactStreaming: {enabled: true}"), Web(AzureRef, "@arch In arm64")),
		ruletest.Create("streaming on either", "", aksWith("artifactStreaming: {enabled: true}"), Web(AzureRef, "@arch In arm64,amd64")),
		ruletest.Create("no streaming on Arm", "", aksWith("artifactStreaming: {enabled: false}"), Web(AzureRef, "@arch In arm64")),
		ruletest.Create("localDNS on 2 vCPUs", mismatch, aksWith("localDNS: {mode: Required}"), Web(AzureRef, "@type In Standard_D2s_v5")),
		ruletest.Create("localDNS on 4", "", aksWith("localDNS: {mode: Required}"), Web(AzureRef, "@type In Standard_D4s_v5")),
		ruletest.Create("localDNS that is off", "", aksWith("localDNS: {mode: Disabled}"), Web(AzureRef, "@type In Standard_D2s_v5")),
		ruletest.Create("FIPS without fipsMode", mismatch, aksClass("Ubuntu"), Web(AzureRef, fips+" In true")),
		ruletest.Create("FIPS with it", "", aksClass("Ubuntu, fipsMode: FIPS"), Web(AzureRef, fips+" In true")),
		ruletest.Create("no FIPS with it", mismatch, aksClass("Ubuntu, fipsMode: FIPS"), Web(AzureRef, fips+" DoesNotExist")),
	)
}

func TestBottlerocketSettings(t *testing.T) {
	const refused, lost = "error user-data", "warning user-data"
	var classes []string
	with := func(settings string, fields ...string) string {
		class := spec(append(fields, bottlerocket, "userData: "+strconv.Quote("[settings.kubernetes]\n"+settings))...)
		classes = append(classes, class)
		return class
	}
	filled := func(size int) string {
		return with("[settings.host-containers.admin]\nuser-data = 'hunter2" + strings.Repeat("a", size) + "'")
	}
	const overLines = "node-labels = {\n  a = 'hunter2'\n}"
	ruletest.Run(t, "bottlerocket.txt",
		ruletest.Create("a key that no release keeps", lost, with("reserved-cpus = 'hunter2'")),
		ruletest.Create("keys that are not Bottlerocket's", lost, with("hunter2 = 1\nhunter22 = 2")),
		ruletest.Create("a key of a later release", lost, with("log-level = 2")).Under("aws/1.8.6"),
		ruletest.Create("a key of this release", "", with("log-level = 2")).Under("aws/1.9.0"),
		ruletest.Create("a wrong type that is dropped", lost, with("log-level = 'hunter2'")).Under("aws/1.8.6"),
		ruletest.Create("a wrong type that is decoded", refused, with("log-level = 'hunter2'")).Under("aws/1.9.0"),
		ruletest.Create("a wrong type in a provider", refused, with("credential-providers.hunter2.enabled = 'hunter2'")),
		ruletest.Create("a wrong type in a command", refused, with("[settings.bootstrap-commands.hunter2]\ncommands = ['hunter2']")),
		ruletest.Create("a command", "", with("[settings.bootstrap-commands.hunter2]\ncommands = [['hunter2']]")),
		ruletest.Create("taints", lost, with("node-taints.hunter2 = ['a:NoSchedule']")),
		ruletest.Create("max-pods", lost, with("max-pods = 58")),
		ruletest.Create("max-pods as in the class", "", with("max-pods = 58", "kubelet: {maxPods: 58}")),
		ruletest.Create("another reservation than the class's", lost, with("kube-reserved.cpu = 'hunter2'", "kubelet: {kubeReserved: {cpu: 100m}}")),
		ruletest.Create("the class's reservation", "", with("kube-reserved.cpu = '100m'", "kubelet: {kubeReserved: {cpu: 100m}}")),
		ruletest.Create("an inline table over lines", refused, with(overLines)).Under("aws/1.13.0"),
		ruletest.Create("a release that reads it", "", with(overLines)).Under("aws/1.14.0"),
		ruletest.Create("a last comma", refused, with("node-labels = {a = 'hunter2',}")).Under("aws/1.13.0"),
		ruletest.Create("the same in a string and a comment", "", with("node-labels = {a = 'hunter2,}'} # {")).Under("aws/1.13.0"),
		ruletest.Create("a list over lines in an inline table", "", with("credential-providers.a = {image-patterns = [\n'hunter2',\n]}")).Under("aws/1.13.0"),
		ruletest.Create("over the limit", refused, filled(16_400)),
		ruletest.Create("near the limit", lost, filled(15_500)),
		ruletest.Create("below the limit", "", filled(12_000)),
		ruletest.Create("a long comment", "", with("# "+strings.Repeat("hunter2", 3000))),
	)
	for _, name := range []string{"aws/1.0.8", "aws/1.15.3"} {
		for _, class := range classes {
			in := validate.Input{Object: Decode(t, class), World: World(t), Release: Release(t, name)}
			if said := fmt.Sprintf("%#v", ruletest.Engine(t, validate.Options{}).Review(in, "sender").Findings); strings.Contains(said, "hunter2") {
				t.Errorf("a finding quotes the userData: %s", said)
			}
		}
	}
}
