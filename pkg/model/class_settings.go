package model

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Kubelet holds the settings that decide how much of a node is left for pods. A setting that is not there is empty. One
// that is no number is unknown: a placeholder, or a CEL expression.
type Kubelet struct {
	MaxPods        Quantity            `json:"maxPods"`
	PodsPerCore    Quantity            `json:"podsPerCore"`
	KubeReserved   map[string]Quantity `json:"kubeReserved"`
	SystemReserved map[string]Quantity `json:"systemReserved"`
	// The thresholds may be percentages.
	EvictionHard map[string]Quantity `json:"evictionHard"`
	EvictionSoft map[string]Quantity `json:"evictionSoft"`
	// Hidden is true where there may be settings that cannot be read.
	Hidden bool `json:"-"`
}

// Storage holds a node's disks.
type Storage struct {
	// Volumes are an EC2NodeClass's blockDeviceMappings, and RAID0 is its instanceStorePolicy.
	Volumes []BlockDevice
	RAID0   bool
	// DiskSize is the one disk of an AKS or Auto Mode node, with a unit. It is empty where the default applies.
	DiskSize Quantity
	// Hidden is true where it cannot be told which disk pods use.
	Hidden bool
}

// BlockDevice is a block device mapping.
type BlockDevice struct {
	Device string `json:"deviceName"`
	// LacksEBS and LacksDevice are true where the mapping does not have that field at all.
	LacksEBS, LacksDevice bool `json:"-"`
	// Root marks the volume that holds the kubelet's directory.
	Root bool `json:"rootVolume"`
	EBS  struct {
		Size       Quantity `json:"volumeSize"`
		Type       string   `json:"volumeType"`
		IOPS       Quantity `json:"iops"`
		Throughput Quantity `json:"throughput"`
		Snapshot   string   `json:"snapshotID"`
	} `json:"ebs"`
}

// Network holds an EC2NodeClass's settings for its interfaces.
type Network struct {
	// ListsInterfaces is true where networkInterfaces is set. EFAs counts its efa-only entries.
	ListsInterfaces       bool
	EFAs, EFAsOnFirstCard int64
	// UsesPrefixes is true where the class shows that pods need no address each of the usual kind: it sets
	// ipPrefixCount, or is set up for IPv6.
	UsesPrefixes      bool
	TracksConnections bool
}

// AKS holds the settings of an AKSNodeClass that decide which nodes it can have.
type AKS struct {
	FIPSMode, GPUMode                  string
	StreamsArtifacts, RequiresLocalDNS bool
}

// wireSettings keeps each part raw, so that a placeholder in place of one leaves the others readable.
type wireSettings struct {
	Kubelet             json.RawMessage `json:"kubelet"`
	BlockDeviceMappings json.RawMessage `json:"blockDeviceMappings"`
	InstanceStorePolicy Quantity        `json:"instanceStorePolicy"`
	NetworkInterfaces   []struct {
		Card Quantity `json:"networkCardIndex"`
		Type string   `json:"interfaceType"`
	} `json:"networkInterfaces"`
	IPPrefixCount      Quantity  `json:"ipPrefixCount"`
	ConnectionTracking *struct{} `json:"connectionTracking"`
	MetadataOptions    struct {
		IPv6 string `json:"httpProtocolIPv6"`
	} `json:"metadataOptions"`

	FIPSMode          string                 `json:"fipsMode"`
	ArtifactStreaming struct{ Enabled bool } `json:"artifactStreaming"`
	GPU               struct{ Mode string }  `json:"gpu"`
	LocalDNS          struct{ Mode string }  `json:"localDNS"`
	MaxPods           Quantity               `json:"maxPods"`
	OSDiskSizeGB      Quantity               `json:"osDiskSizeGB"`
	EphemeralStorage  json.RawMessage        `json:"ephemeralStorage"`
}

func (o *Object) readClassSettings() {
	var wire struct {
		Spec *wireSettings `json:"spec"`
	}
	// The decoder carries on past a value of the wrong type, which the schema's rules report.
	_ = json.Unmarshal(o.JSON, &wire)
	spec := wire.Spec
	if spec == nil || o.isSpecHidden() {
		o.Class.Kubelet.Hidden = true
		o.Class.Storage.Hidden = true
		return
	}
	switch o.Provider {
	case provider.AWS:
		o.readKubelet(spec)
		o.readVolumes(spec)
		o.Class.Network = spec.network()
	case provider.Azure:
		o.Class.AKS = AKS{FIPSMode: spec.FIPSMode, GPUMode: spec.GPU.Mode, StreamsArtifacts: spec.ArtifactStreaming.Enabled, RequiresLocalDNS: spec.LocalDNS.Mode == "Required"}
		o.Class.Kubelet.MaxPods = withoutNull(spec.MaxPods)
		if size := withoutNull(spec.OSDiskSizeGB); size != "" {
			o.Class.Storage.DiskSize = size + "G"
		}
	case provider.AutoMode:
		var disk struct {
			Size Quantity `json:"size"`
		}
		o.Class.Storage.Hidden = !readPart(spec.EphemeralStorage, &disk)
		o.Class.Storage.DiskSize = withoutNull(disk.Size)
	default:
	}
}

// isSpecHidden reports whether a placeholder stands for the spec, or for some of its keys.
func (o *Object) isSpecHidden() bool {
	var wire struct {
		Spec map[string]json.RawMessage `json:"spec"`
	}
	err := json.Unmarshal(o.JSON, &wire)
	return err != nil || slices.ContainsFunc(slices.Collect(maps.Keys(wire.Spec)), o.IsPlaceholder)
}

// readPart reports whether the part is missing or has the expected form.
func readPart[T any](raw json.RawMessage, into *T) bool {
	return raw == nil || json.Unmarshal(raw, into) == nil
}

// withoutNull drops a null, as the API server does.
func withoutNull(q Quantity) Quantity {
	if q == "null" {
		return ""
	}
	return q
}

func (o *Object) readKubelet(spec *wireSettings) {
	kubelet := &o.Class.Kubelet
	// Before v1, the pool held the kubelet's settings.
	kubelet.Hidden = !readPart(spec.Kubelet, kubelet) || strings.HasSuffix(o.APIVersion, "/v1beta1")
	kubelet.MaxPods = withoutNull(kubelet.MaxPods)
	kubelet.PodsPerCore = withoutNull(kubelet.PodsPerCore)
	for _, settings := range []map[string]Quantity{kubelet.KubeReserved, kubelet.SystemReserved, kubelet.EvictionHard, kubelet.EvictionSoft} {
		maps.DeleteFunc(settings, func(_ string, q Quantity) bool { return withoutNull(q) == "" })
		// A placeholder for a key may stand for any of the settings.
		kubelet.Hidden = kubelet.Hidden || slices.ContainsFunc(slices.Collect(maps.Keys(settings)), o.IsPlaceholder)
	}
}

func (o *Object) readVolumes(spec *wireSettings) {
	storage := &o.Class.Storage
	storage.RAID0 = spec.InstanceStorePolicy == "RAID0"
	storage.Hidden = !readPart(spec.BlockDeviceMappings, &storage.Volumes) || o.IsPlaceholder(string(spec.InstanceStorePolicy))
	var written []struct {
		EBS, DeviceName json.RawMessage
	}
	readPart(spec.BlockDeviceMappings, &written)
	for i := range storage.Volumes {
		volume := &storage.Volumes[i]
		if i < len(written) {
			volume.LacksEBS = withoutNull(Quantity(written[i].EBS)) == ""
			volume.LacksDevice = withoutNull(Quantity(written[i].DeviceName)) == ""
		}
		volume.EBS.Size = withoutNull(volume.EBS.Size)
		volume.EBS.IOPS = withoutNull(volume.EBS.IOPS)
		volume.EBS.Throughput = withoutNull(volume.EBS.Throughput)
		storage.Hidden = storage.Hidden || o.IsPlaceholder(volume.Device)
	}
}

func (s *wireSettings) network() Network {
	network := Network{
		ListsInterfaces:   len(s.NetworkInterfaces) > 0,
		UsesPrefixes:      withoutNull(s.IPPrefixCount) != "" || s.MetadataOptions.IPv6 == "enabled",
		TracksConnections: s.ConnectionTracking != nil,
	}
	for _, networkInterface := range s.NetworkInterfaces {
		if networkInterface.Type != "efa-only" {
			continue
		}
		network.EFAs++
		if networkInterface.Card == "0" {
			network.EFAsOnFirstCard++
		}
	}
	return network
}
