package release

import (
	"cmp"
	"math"
	"slices"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// Feature is something that the controller does in some releases and not in others.
type Feature int

// The features of the core.
const (
	// WritesClassKey: every claim gets a requirement that repeats its NodeClass, whose group must then be right.
	WritesClassKey Feature = iota
	// WritesInclusiveBounds: Gt and Lt become Gte and Lte in claims, and the capacity type is always added.
	WritesInclusiveBounds
	// ChecksCapacityType: runtime validation refuses an In that has no known capacity type.
	ChecksCapacityType
	// ChecksProviderValues: it does so for the provider's labels too.
	ChecksProviderValues
	// RestrictsKubernetesDomains: runtime validation refuses most labels under kubernetes.io and k8s.io.
	RestrictsKubernetesDomains
	// KnowsReserved: "reserved" is a capacity type.
	KnowsReserved
	// HasMinValuesPolicy: the controller can be told to treat minValues as a wish.
	HasMinValuesPolicy
	// NarrowsMinValues: a pod's own requirements count against minValues.
	NarrowsMinValues
	// KnowsUnhealthy: node repair is held to the budgets, under the reason Unhealthy.
	KnowsUnhealthy
	// CrashesOnClaimBound: a bad bound crashes the controller on a hand-written claim, as it does on a pool.
	CrashesOnClaimBound
	// LimitsDynamicNodes: limits.nodes holds for pools without replicas too. Without it, the last launch may pass the limit.
	LimitsDynamicNodes
	// FixesClassKind: the group and kind of a pool's nodeClassRef cannot change.
	FixesClassKind
	// ReadsRetiredAnnotations: do-not-evict and do-not-consolidate protect.
	ReadsRetiredAnnotations
	// CountsDaemonPorts: a DaemonSet's host ports are taken on a new node.
	CountsDaemonPorts
	// CountsDaemonsPerType: a DaemonSet counts only on the instance types that it selects.
	CountsDaemonsPerType
	// IgnoresImmediateClaims: a pod with an unbound volume that binds at once gets no node.
	IgnoresImmediateClaims
	// IgnoresDeviceClaims: a pod that claims devices gets no node.
	IgnoresDeviceClaims
	// ReadsPodResources: requests at the level of the pod are seen.
	ReadsPodResources
	// ComparesTolerations: tolerations may have Gt and Lt.
	ComparesTolerations
	// ReadsAllVolumeTerms: every term of a volume's topology counts, and not only the first.
	ReadsAllVolumeTerms
	// DriftSkipsBlockedPods: pods that may not be evicted need no room elsewhere for their node to be replaced.
	DriftSkipsBlockedPods
	// RefusesSeveralBudgets: a node with a pod that several PodDisruptionBudgets select is not chosen. Before, its drain hangs.
	RefusesSeveralBudgets
	// HoldsPodsForDurations: a pod's do-not-disrupt may be a duration.
	HoldsPodsForDurations
	// EmptiesByCost: a node whose pods cost nothing to evict counts as empty.
	EmptiesByCost

	// CountsStateLabels: a DaemonSet that selects registered or initialized nodes counts on a new one.
	CountsStateLabels

	// The features of the AWS provider.

	// NamesAccelerators: instance-accelerator-name tells Neuron devices apart, which were all "inferentia" before.
	NamesAccelerators
	// CountsNeuronCores: nodes have the resource aws.amazon.com/neuroncore.
	CountsNeuronCores
	// ReadsKubeletAnnotation: the kubelet settings that a pool had in v1beta1 are read from its annotation.
	ReadsKubeletAnnotation
	// ExitsOnKubeletAnnotation: the controller exits at start while any pool has that annotation.
	ExitsOnKubeletAnnotation
	// ChecksKubelet: the CRD takes any map as a class's spec.kubelet, and the controller validates it and hashes it as JSON.
	ChecksKubelet
	// HashesKubeletApart: an empty spec.kubelet is hashed like none.
	HashesKubeletApart
	// ReservesSoftEviction: evictionSoft counts against a node's allocatable.
	ReservesSoftEviction
	// KnowsNewerBranchInterfaces: the newest families have pod-eni.
	KnowsNewerBranchInterfaces
	// ExcludesA1OnAL2023: a1 is not offered under that family.
	ExcludesA1OnAL2023
	// FindsUbuntuImages: amiFamily Ubuntu needs no selector.
	FindsUbuntuImages
	// SetsUpBottlerocketRAID: instanceStorePolicy takes effect on Bottlerocket.
	SetsUpBottlerocketRAID
	// HashesCABundle: the cluster's CA is part of a class's hash, which drifts the nodes that were launched without that.
	HashesCABundle
	// ReadsTOML11: Bottlerocket's userData may be TOML 1.1.
	ReadsTOML11
	// The others of this group each add settings to those of Bottlerocket's that the provider decodes, and so passes on.
	KeepsPidsLimit
	KeepsBootstrapCommands
	KeepsDeviceOwnership
	KeepsSoftEviction
	KeepsLogWorkers
	KeepsLogLevel
	KeepsMemoryPolicy
	KeepsTopologyOptions
	KeepsReservedMemory

	// The features of the Azure provider.

	// DefaultsToUbuntu: a class's imageFamily is Ubuntu by default, and not Ubuntu2204.
	DefaultsToUbuntu
	// ReadsEmptyZone: the empty zone of a disk is that of a node which is in none.
	ReadsEmptyZone

	featureCount
)

// span is the releases that have a feature: from one on, and before another. The zero ID leaves an end open. A first
// release with a provider is for that provider alone, and one that is a backport for its minor line alone.
type span struct {
	from, before ID
	isBackport   bool
}

func from(first string) span { return span{from: mustParse(first)} }

func before(first string) span { return span{before: mustParse(first)} }

func between(first, end string) span { return span{from: mustParse(first), before: mustParse(end)} }

func backport(first string) span { return span{from: mustParse(first), isBackport: true} }

func mustParse(written string) ID {
	id, isID := parseID(written)
	if !isID {
		panic(written + " is no release")
	}
	return id
}

// features is the one table of what each release does. Providers follow the core's minor versions.
var features = [featureCount][]span{
	WritesClassKey:             {from("1.1.0")},
	WritesInclusiveBounds:      {from("1.9.0")},
	ChecksCapacityType:         {from("1.5.0")},
	ChecksProviderValues:       {from("aws/1.9.0"), from("azure/1.12.1")},
	RestrictsKubernetesDomains: {before("1.9.0")},
	KnowsReserved:              {from("1.3.0")},
	HasMinValuesPolicy:         {from("1.6.0")},
	NarrowsMinValues:           {from("1.14.3")},
	KnowsUnhealthy:             {from("1.15.0")},
	CrashesOnClaimBound:        {before("1.9.0")},
	LimitsDynamicNodes:         {from("1.11.0")},
	FixesClassKind:             {from("1.1.0")},
	ReadsRetiredAnnotations:    {before("1.0.0")},
	CountsDaemonPorts:          {from("1.4.0")},
	CountsDaemonsPerType:       {from("1.14.0")},
	IgnoresImmediateClaims:     {from("1.7.0")},
	IgnoresDeviceClaims:        {from("1.7.0")},
	ReadsPodResources:          {from("1.8.0")},
	ComparesTolerations:        {from("1.9.0")},
	ReadsAllVolumeTerms:        {from("1.13.0"), backport("core/1.12.1"), backport("aws/1.12.2")},
	RefusesSeveralBudgets:      {from("1.7.0")},
	HoldsPodsForDurations:      {from("1.12.0")},
	CountsStateLabels:          {from("1.14.0")},
	EmptiesByCost:              {between("1.14.0", "1.15.0")},
	DriftSkipsBlockedPods:      {from("1.4.0"), backport("1.0.7"), backport("1.1.3"), backport("1.2.3"), backport("1.3.3")},

	NamesAccelerators:          {from("1.1.0")},
	CountsNeuronCores:          {from("aws/1.1.0")},
	ReadsKubeletAnnotation:     {between("aws/0.0.0", "1.1.0")},
	ExitsOnKubeletAnnotation:   {between("aws/1.1.0", "1.6.0")},
	ChecksKubelet:              {from("aws/1.15.0")},
	HashesKubeletApart:         {between("aws/0.0.0", "1.1.0"), from("aws/1.15.0")},
	ReservesSoftEviction:       {between("aws/0.0.0", "1.9.0")},
	KnowsNewerBranchInterfaces: {from("aws/1.15.0")},
	ExcludesA1OnAL2023:         {from("aws/1.11.0")},
	FindsUbuntuImages:          {between("aws/0.0.0", "1.0.0")},
	SetsUpBottlerocketRAID:     {from("aws/1.1.0")},

	HashesCABundle:         {from("aws/1.12.0")},
	ReadsTOML11:            {from("1.14.0")},
	KeepsPidsLimit:         {from("1.0.0")},
	KeepsBootstrapCommands: {from("1.1.0")},
	KeepsDeviceOwnership:   {from("1.2.2")},
	KeepsSoftEviction:      {from("1.5.0")},
	KeepsLogWorkers:        {from("1.6.0")},
	KeepsLogLevel:          {from("1.9.0")},
	KeepsMemoryPolicy:      {from("1.10.0")},
	KeepsTopologyOptions:   {from("1.13.0")},
	KeepsReservedMemory:    {from("1.15.0")},

	DefaultsToUbuntu: {from("azure/1.6.3")},
	ReadsEmptyZone:   {from("azure/1.14.0")},
}

func (s span) holds(id ID) bool {
	isOthers := s.from.Provider != "" && s.from.Provider != id.Provider
	return !isOthers && id.since(s.from) && (s.before.IsZero() || id.before(s.before)) && (!s.isBackport || id.inLineOf(s.from))
}

// Has reports whether the release has the feature. An ID without a version is the newest, as is one newer than any known.
func (id ID) Has(feature Feature) bool {
	if id.Compare(ID{}) == 0 {
		id.Major = math.MaxInt16
	}
	return slices.ContainsFunc(features[feature], func(s span) bool { return s.holds(id) })
}

// Of returns the ID as one of a provider's, unless it names another.
func (id ID) Of(owner provider.ID) ID {
	id.Provider = cmp.Or(id.Provider, owner)
	return id
}

// Has reports whether the release has the feature.
func (r Release) Has(feature Feature) bool {
	// A controller may be newer than its CRDs, so what only an old one fails on is not proven by them.
	if r.IsAssumed && (feature == KnowsReserved || feature == CrashesOnClaimBound) {
		return feature == KnowsReserved
	}
	return r.ID.Has(feature)
}
