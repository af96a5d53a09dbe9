package inventory

import (
	"context"
	"crypto/sha256"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// workloadParts holds the workloads, and what they depend on, from files and from the cluster. An Inventory embeds it.
type workloadParts struct {
	written []writtenPart

	live      []model.WorkloadPart
	listed    map[string]bool
	forbidden error
}

type writtenPart struct {
	model.WorkloadPart
	doc *manifest.Document
	// name is empty for what is neither a workload nor a pod.
	name model.WorkloadRef
}

// takeWorkloads keeps what a document of any kind says of workloads. It passes over a patch, which lacks the rest of
// its pod, and what cannot be decoded.
func (p *workloadParts) takeWorkloads(doc *manifest.Document, source *model.Source) {
	if doc.Partial {
		return
	}
	parts, err := model.DecodeWorkloadManifest(doc.JSON)
	if err != nil {
		return
	}
	for _, part := range parts {
		written := writtenPart{WorkloadPart: part, doc: doc}
		switch part := part.(type) {
		case *model.Workload:
			part.Source, written.name = source, part.WorkloadRef
		case *model.LivePod:
			part.Source, written.name = source, part.Owner
		}
		p.written = append(p.written, written)
	}
}

// liveCollection is one list that ReadLiveWorkloads makes.
type liveCollection struct {
	kind, path string
	query      cluster.Query
}

// liveCollections starts with the pods, without which the others are of no use.
var liveCollections = []liveCollection{
	{kind: model.PodKind, path: "/api/v1/pods"},
	{kind: model.NodeKind, path: "/api/v1/nodes", query: cluster.Query{Selector: provider.NodePool, MetadataOnly: true}},
	{kind: model.DaemonSetKind, path: "/apis/apps/v1/daemonsets"},
	{kind: model.VolumeClaimKind, path: "/api/v1/persistentvolumeclaims"},
	{kind: model.VolumeKind, path: "/api/v1/persistentvolumes"},
	{kind: model.StorageClassKind, path: "/apis/storage.k8s.io/v1/storageclasses"},
	{kind: model.RuntimeClassKind, path: "/apis/node.k8s.io/v1/runtimeclasses"},
	{kind: model.DisruptionBudgetKind, path: "/apis/policy/v1/poddisruptionbudgets"},
}

// ReadLiveWorkloads adds the cluster's pods and what they depend on. It does nothing without a client, or a second time.
// A kind that may not be listed is left out; for pods, PodsForbidden then says so.
func (p *workloadParts) ReadLiveWorkloads(ctx context.Context, client *cluster.Client) error {
	if client == nil || p.listed != nil {
		return nil
	}
	p.listed = map[string]bool{}
	for _, collection := range liveCollections {
		parts, err := listParts(ctx, client, collection)
		switch {
		case apierrors.IsForbidden(err) && collection.kind == model.PodKind:
			p.forbidden = err
			return nil
		case apierrors.IsForbidden(err):
		case err != nil:
			return err
		default:
			p.live = append(p.live, parts...)
			p.listed[collection.kind] = true
		}
	}
	return nil
}

func listParts(ctx context.Context, client *cluster.Client, collection liveCollection) ([]model.WorkloadPart, error) {
	var parts []model.WorkloadPart
	shared := map[[sha256.Size]byte]*model.Pod{}
	err := client.List(ctx, collection.path, collection.query, func(data []byte) error {
		part, err := model.DecodeLivePart(collection.kind, data)
		if part == nil {
			return err
		}
		if live, isPod := part.(*model.LivePod); isPod {
			if shared[live.Pod.Digest] == nil {
				shared[live.Pod.Digest] = live.Pod
			}
			live.Pod = shared[live.Pod.Digest]
		}
		parts = append(parts, part)
		return nil
	})
	return parts, err
}

// ReadLiveControllers adds the cluster's objects of one kind that have a name, such as a Deployment that has no pods now.
// The path is the kind's collection across all namespaces.
func (p *workloadParts) ReadLiveControllers(ctx context.Context, client *cluster.Client, kind, path, name string) error {
	parts, err := listParts(ctx, client, liveCollection{kind: kind, path: path})
	for _, part := range parts {
		if w, isWorkload := part.(*model.Workload); isWorkload && w.Name == name {
			p.live = append(p.live, w)
		}
	}
	return err
}

// PodsForbidden returns the cluster's refusal to list pods, or nil.
func (p *workloadParts) PodsForbidden() error { return p.forbidden }

// Workloads lays the workloads of the documents that count over the cluster's.
func (p *workloadParts) Workloads(counts func(*manifest.Document) bool) *model.Workloads {
	parts := slices.Clone(p.live)
	for _, written := range p.written {
		if counts(written.doc) {
			parts = append(parts, written.WorkloadPart)
		}
	}
	return model.NewWorkloads(parts, model.WorkloadFacts{Listed: p.listed})
}

// HasWrittenWorkloads reports whether the files hold a workload or a pod.
func (p *workloadParts) HasWrittenWorkloads() bool {
	return slices.ContainsFunc(p.written, func(part writtenPart) bool { return part.name.Kind != "" })
}

// WorkloadDocuments lists what the files say of workloads.
func (in *Inventory) WorkloadDocuments() (docs []*manifest.Document) {
	for _, written := range in.written {
		docs = append(docs, written.doc)
	}
	return docs
}

// WorkloadTexts returns the environment's workloads, and what they depend on, as they are written.
func (e *Environment) WorkloadTexts() map[string]bool {
	texts := map[string]bool{}
	for _, written := range e.all.inventory.written {
		if e.Holds(written.doc) {
			texts[string(written.doc.JSON)] = true
		}
	}
	return texts
}
