package classes_test

import (
	"strconv"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func TestReferences(t *testing.T) {
	ruletest.Run(t, "messages.txt",
		ruletest.Create("the kind of another provider", "error nodeclass-kind", Web("nodeClassRef: {group: karpenter.k8s.aws, kind: NodeClass, name: main}")),
		ruletest.Create("the group of another provider", "error nodeclass-kind", Claim("c", "nodeClassRef: {group: karpenter.azure.com, kind: EC2NodeClass, name: main}")),
		ruletest.Create("Auto Mode's group, misspelt", "error nodeclass-kind", Web("nodeClassRef: {group: eks.amazonaws.con, kind: NodeClass, name: main}")),
		ruletest.Create("a plain NodeClass of another provider", "warning nodeclass-missing", Web("nodeClassRef: {group: karpenter.example.com, kind: NodeClass, name: main}")),
		ruletest.Create("a reference to a pool", "error nodeclass-kind", Web(), Pool("b", "nodeClassRef: {group: karpenter.sh, kind: NodePool, name: web}")),
		ruletest.Create("a reference to something else", "warning nodeclass-kind", Web("nodeClassRef: {group: apps, kind: Deployment, name: web}")),
		ruletest.Create("an empty group in 1.0", "warning nodeclass-kind", Web("nodeClassRef: {group: '', kind: EC2NodeClass, name: main}")).Under("aws/1.0.8"),
		ruletest.Create("an empty group that the CRD refuses", "", Web("nodeClassRef: {group: '', kind: EC2NodeClass, name: main}")),
		ruletest.Create("one zone without a subnet", "warning zone-without-subnet", ClassWith("status: {subnets: [{zone: eu-west-1a}]}"), Web("@zone In eu-west-1a,eu-west-1b")),
		ruletest.Create("only Arm types on a Windows class", "warning nodeclass-mismatch", spec("amiFamily: Windows2022"), Web("aws:family In m7g")),
		ruletest.Create("only a1 on AL2023", "warning nodeclass-mismatch", Web("aws:family In a1")),
		ruletest.Create("a1 among others", "", Web("aws:family In a1,m7g")),
		ruletest.Update("a class edit that breaks a pool", "warning nodeclass-mismatch", Web("@os In linux"), spec(al2023), spec("amiFamily: Windows2022")),
		ruletest.Update("a class edit that another class's pool ignores", "", Web("@os In linux", AzureRef), spec(al2023), spec("amiFamily: Windows2022")),
		ruletest.Create("another system than the AKS class's", "warning nodeclass-mismatch", aksClass("Ubuntu2204"), Web(AzureRef, "kubernetes.azure.com/os-sku In AzureLinux")),
		ruletest.Create("the AKS class's system", "", aksClass("Ubuntu2204"), Web(AzureRef, "kubernetes.azure.com/os-sku In Ubuntu")),
		ruletest.Create("a class that is not ready", "warning nodeclass-missing", ClassWith("status: {conditions: [{type: Ready, status: 'False', message: SubnetsReady=False}]}"), Web()),
		ruletest.Create("another Windows build", "warning nodeclass-mismatch", ClassWith("spec: {amiFamily: Windows2019}"), Web("node.kubernetes.io/windows-build In 10.0.20348")),
		ruletest.Create("arm64 on a Windows class", "warning nodeclass-mismatch", ClassWith("spec: {amiFamily: Windows2022}"), Web("@arch In arm64")),
		ruletest.Create("a zone and one capacity type that the class has", "", ClassWith("status: {subnets: [{zone: eu-west-1a}]}"), Web("@zone In eu-west-1a", "@capacity In reserved,spot")),
		ruletest.Create("a reservation that the class lacks", "warning nodeclass-mismatch", ClassWith("spec: {capacityReservationSelectorTerms: [{}]}, status: {capacityReservations: [{id: cr-1}]}"), Web("karpenter.k8s.aws/capacity-reservation-id In cr-2")),
		ruletest.Create("no reservation on a class that has one", "", ClassWith("spec: {capacityReservationSelectorTerms: [{}]}, status: {capacityReservations: [{id: cr-1}]}"), Web("karpenter.k8s.aws/capacity-reservation-id DoesNotExist")),
		ruletest.Create("a placeholder is plain text in a cluster", "warning nodeclass-missing", Web("nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: '${CLASS}'}")),
	)
}

const (
	al2023       = "amiSelectorTerms: [{alias: al2023@v20260101}]"
	bottlerocket = "amiSelectorTerms: [{alias: bottlerocket@v1.50.0}]"
)

func aksClass(family string) string {
	return "{apiVersion: karpenter.azure.com/v1beta1, kind: AKSNodeClass, metadata: {name: main}, spec: {imageFamily: " + family + "}}"
}

func spec(fields ...string) string { return ClassWith("spec: {" + strings.Join(fields, ", ") + "}") }

func TestUserData(t *testing.T) {
	with := func(family, content string) string {
		return spec("amiFamily: "+family, "userData: "+strconv.Quote(content))
	}
	const (
		header = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n"
		script = "#!/bin/bash\n/etc/eks/bootstrap.sh demo"
	)
	ruletest.Run(t, "user-data.txt",
		ruletest.Create("TOML", "", with("Bottlerocket", "[settings.kubernetes]\nevent-qps = 20")),
		ruletest.Create("not TOML", "error user-data", with("Bottlerocket", "[settings]\ntoken = hunter2")),
		ruletest.Update("not TOML before either", "warning user-data", with("Bottlerocket", "hunter2"), with("Bottlerocket", "\nhunter3")),
		ruletest.Create("a script for Bottlerocket", "error user-data", with("Bottlerocket", script)),
		ruletest.Create("a wrong type", "error user-data", with("Bottlerocket", "[settings.kubernetes]\ncluster-dns-ip = ['10.0.0.10']")),
		ruletest.Create("outside settings", "warning user-data", with("Bottlerocket", "[kubernetes]\nmax-pods = 20")),
		ruletest.Create("broken MIME", "error user-data", with("AL2023", header+"--B\n\nhunter2")),
		ruletest.Create("no parts", "warning user-data", with("AL2023", header+"--C\n\nhunter2\n--C--")),
		ruletest.Create("a broken NodeConfig", "warning user-data", with("AL2023", "kind: NodeConfig")),
		ruletest.Create("a NodeConfig that is not YAML", "warning user-data", with("AL2023", "kind: NodeConfig\nspec: [")),
		ruletest.Create("a script that is YAML", "warning user-data", with("AL2023", "#!/bin/bash\necho a: b")),
		ruletest.Create("another format", "warning user-data", with("AL2", "[settings.kubernetes]")),
		ruletest.Create("AL2's script", "warning user-data", with("AL2023", script)),
		ruletest.Create("no taint", "warning user-data", with("Custom", script)),
		ruletest.Create("a second bootstrap", "warning user-data", with("AL2", script)),
		ruletest.Create("too large", "error user-data", with("AL2", strings.Repeat("a", 20_000))),
	)
}

func TestImages(t *testing.T) {
	named := func(family, term string) string { return spec("amiFamily: "+family, "amiSelectorTerms: [{"+term+"}]") }
	ruletest.Run(t, "images.txt",
		ruletest.Create("AL2's name", "warning ami-family-mismatch", named("AL2023", "name: amazon-eks-arm64-node-1.32-v2025*")),
		ruletest.Create("Bottlerocket's parameter", "warning ami-family-mismatch", named("AL2", "ssmParameter: /aws/service/bottlerocket/aws-k8s-1.33/arm64/1.50.0/image_id")),
		ruletest.Create("another Windows", "warning ami-family-mismatch", named("Windows2019", "name: Windows_Server-2022-English-Core-EKS_Optimized-1.33-*")),
		ruletest.Create("any image for Custom", "", named("Custom", "name: amazon-eks-node-1.32-v2025*")),
		ruletest.Create("an image of one's own", "", named("AL2023", "name: golden-*")),
		ruletest.Create("any version", "warning ami-any-version", named("AL2", "name: amazon-eks-node-*")),
		ruletest.Create("only Bottlerocket's version", "warning ami-any-version", named("Bottlerocket", "name: bottlerocket-aws-k8s-*-x86_64-v1.50.0-*")),
		ruletest.Create("one version", "", named("Bottlerocket", "name: bottlerocket-aws-k8s-1.33-*")),
		ruletest.Create("any Bottlerocket", "warning ami-any-version", named("Bottlerocket", "name: bottlerocket-*")),
		ruletest.Create("any Ubuntu", "warning ami-any-version", named("Custom", "name: ubuntu-eks/k8s_*/images/*")),
		ruletest.Create("one version's Ubuntu", "", named("Custom", "name: ubuntu-eks/k8s_1.32/images/*")),
		ruletest.Create("narrowed by tags", "", named("AL2", "name: amazon-eks-node-*, tags: {version: '1.32'}")),
		ruletest.Create("latest", "note ami-latest", named("AL2023", "alias: al2023@latest")),
		ruletest.Create("Windows has only latest", "", named("Windows2022", "alias: windows2022@latest")),
	)
}

func TestRoom(t *testing.T) {
	const hungry = "kubelet: {systemReserved: {memory: 8Gi}}"
	ruletest.Run(t, "room.txt",
		ruletest.Create("a small disk", "error no-room-for-pods", spec(al2023, volume("/dev/xvda", "volumeSize: 1Gi"))),
		ruletest.Create("a small disk beside local ones", "warning volume-below-image", spec(al2023, volume("/dev/xvda", "volumeSize: 1Gi"), "instanceStorePolicy: RAID0")),
		ruletest.Create("no pods", "error no-room-for-pods", spec(al2023, "kubelet: {maxPods: 0}")),
		ruletest.Create("millicores as cores", "warning no-room-for-pods", spec(al2023, "kubelet: {kubeReserved: {cpu: '1000'}}")),
		ruletest.Create("an expression", "note kubelet-invalid", spec(al2023, "kubelet: {kubeReserved: {cpu: vcpus * 1000}}")),
		ruletest.Create("a pool of small types", "warning no-room-for-pods", spec(al2023, hungry), Web("aws:memory Lt 8193")),
		ruletest.Create("a pool with larger types", "", spec(al2023, hungry), Web("aws:family In t3")),
		ruletest.Create("one listed type", "warning no-room-for-pods", spec(al2023, hungry), Web("@type In m5.large,m5.xlarge")),
		ruletest.Update("a class edit that starves a pool", "warning no-room-for-pods", Web("@type In m5.large"), spec(al2023), spec(al2023, hungry)),
		ruletest.Update("a pool that ignores the rule", "", Web("@type In m5.large", "own annotations: {plumbline/ignore: no-room-for-pods}"), spec(al2023), spec(al2023, hungry)),
		ruletest.Create("podsPerCore on Bottlerocket", "warning pods-per-core-ignored", spec(bottlerocket, "kubelet: {podsPerCore: 3}")).Under("aws/1.14.1"),
		ruletest.Create("podsPerCore on AL2023", "", spec(al2023, "kubelet: {podsPerCore: 3}")).Under("aws/1.14.1"),
		ruletest.Create("more pods than addresses", "note more-pods-than-addresses", spec(al2023, "kubelet: {maxPods: 30}"), Web("@type In m5.large")),
		ruletest.Create("one note for two pools", "note more-pods-than-addresses", Web(), Pool("b"), spec(al2023, "kubelet: {maxPods: 30}")),
		ruletest.Create("as many pods as addresses", "", spec(al2023, "kubelet: {maxPods: 29}"), Web("@type In m5.large")),
		ruletest.Create("more pods, with prefixes", "", spec(al2023, "kubelet: {maxPods: 30}", "ipPrefixCount: 1"), Web("@type In m5.large")),
	)
}

func volume(device, ebs string) string {
	return "blockDeviceMappings: [{deviceName: " + device + ", ebs: {" + ebs + "}}]"
}

func TestVolumes(t *testing.T) {
	const large = "volumeSize: 100Gi"
	typed := func(ebs string) string {
		return spec(al2023, volume("/dev/xvda", "volumeSize: 20Gi, volumeType: "+ebs))
	}
	twoDisks := func(first string) string {
		return "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: " + first + "}}, {deviceName: /dev/xvdb, ebs: {" + large + "}}]"
	}
	ruletest.Run(t, "volumes.txt",
		ruletest.Create("Bottlerocket's system volume", "warning volume-unused", spec(bottlerocket, volume("/dev/xvda", large))),
		ruletest.Create("Bottlerocket's data volume", "", spec(bottlerocket, volume("/dev/xvdb", large))),
		ruletest.Create("a second disk on AL2023", "warning volume-unused", spec(al2023, volume("/dev/xvdb", large))),
		ruletest.Create("Bottlerocket's layout on AL2023", "warning volume-below-image, warning volume-unused", spec(al2023, twoDisks("4Gi"))),
		ruletest.Create("a second disk beside a full first one", "", spec(al2023, twoDisks("20Gi"))),
		ruletest.Create("a second disk that a script mounts", "", spec(al2023, volume("/dev/xvdb", large), "userData: mount /dev/xvdb /data")),
		ruletest.Create("an image of one's own", "note volume-unused", spec("amiFamily: AL2, amiSelectorTerms: [{id: ami-1}]", volume("/dev/sda1", large))),
		ruletest.Create("iops on gp2", "error volume-performance", typed("gp2, iops: 3000")),
		ruletest.Create("zero iops on gp2", "", typed("gp2, iops: 0")),
		ruletest.Create("throughput on io2", "error volume-performance", typed("io2, iops: 3000, throughput: 125")),
		ruletest.Create("io2 without iops", "warning volume-performance", typed("io2")),
		ruletest.Create("too few iops", "warning volume-performance", typed("io2, iops: 99")),
		ruletest.Create("too many iops for the size of an io1", "warning volume-performance", typed("io1, iops: 1001")),
		ruletest.Create("an io1 at its limit", "", typed("io1, iops: 1000")),
		ruletest.Create("too little throughput", "warning volume-performance", typed("gp3, throughput: 124")),
		ruletest.Create("too many iops", "warning volume-performance", typed("io1, iops: 70000")),
		ruletest.Create("too many iops for the size", "warning volume-performance", typed("gp3, iops: 10001")),
		ruletest.Create("too much throughput", "warning volume-performance", typed("gp3, iops: 10000, throughput: 2001")),
		ruletest.Create("too much throughput for the iops", "warning volume-performance", typed("gp3, throughput: 751")),
		ruletest.Create("at the limits", "", typed("gp3, iops: 3000, throughput: 750")),
	)
}

func TestAzureAndAutoMode(t *testing.T) {
	builtIn := validate.Options{Catalog: catalog.BuiltIn()}
	const series = "karpenter.azure.com/sku-series In "
	ruletest.Run(t, "never-launched.txt",
		ruletest.Create("a constrained size", "warning never-launched", Web(AzureRef, "@type In Standard_E8-2s_v5")).With(builtIn),
		ruletest.Create("a restricted size among others", "warning never-launched", Web(AzureRef, "@type In Standard_B1s,Standard_B2s")).With(builtIn),
		ruletest.Create("a confidential series", "warning never-launched", Web(AzureRef, series+"DCs_v3")).With(builtIn),
		ruletest.Create("a series with some constrained sizes", "", Web(AzureRef, series+"Es_v5")).With(builtIn),
		ruletest.Create("only small types in Auto Mode", "warning never-launched", Web(AutoModeRef, "@type In t3.small")),
		ruletest.Create("a small type among others", "warning never-launched", Web(AutoModeRef, "@type In t3.small,t3.medium")),
		ruletest.Create("a family with small types", "", Web(AutoModeRef, "eks.amazonaws.com/instance-family In t3")),
		ruletest.Create("in a cluster, 720h may be the default of another CRD", "", Web(AutoModeRef, "expireAfter: 720h")),
	)
}
