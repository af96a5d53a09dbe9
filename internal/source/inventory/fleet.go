package inventory

import (
	"context"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// takeState keeps what a dump says of nodes. Only Kubernetes' own kinds and Karpenter's count.
func (in *Inventory) takeState(doc *manifest.Document) {
	if doc.Rendering == nil && (doc.Kind != model.NodeKind || doc.APIVersion == "v1") {
		in.dumped.Add(doc.Kind, doc.JSON, in.sourceOf(doc))
	}
}

// ReadLiveFleet adds the cluster's nodes, claims and pods, and what holds them.
func (in *Inventory) ReadLiveFleet(ctx context.Context) (err error) {
	in.facts.Fleet, err = in.Client.Fleet(ctx, in.Installed.Schema, false)
	return err
}

// ReadLiveEvents adds to the fleet, if that was read, what Karpenter has said of its nodes.
func (in *Inventory) ReadLiveEvents(ctx context.Context) error {
	if in.facts.Fleet == nil {
		return nil
	}
	return in.Client.AddEvents(ctx, in.facts.Fleet)
}
