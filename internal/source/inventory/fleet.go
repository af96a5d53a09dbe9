package inventory

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// takeState keeps what a dump says of nodes. Only Kubernetes' own kinds and Karpenter's count.
func (in *Inventory) takeState(doc *manifest.Document) {
	if doc.Rendering == nil && (doc.Kind != model.NodeKind || doc.APIVersion == "v1") {
		in.dumped.Add(doc.Kind, doc.JSON, in.sourceOf(doc))
	}
}

// ReadLiveFleet adds the cluster's nodes, claims and pods, and what holds them. It returns the cluster's refusal to list
// one of those apart from any other error, since no answer is then certain.
func (in *Inventory) ReadLiveFleet(ctx context.Context) (forbidden, err error) {
	claims := in.Installed.Schema.Kind(model.Group, model.NodeClaim)
	if claims == nil {
		return nil, nil
	}
	fleet := new(model.Fleet)
	for _, collection := range []liveCollection{
		{kind: model.NodeClaim, path: cluster.Path(claims)},
		{kind: model.NodeKind, path: "/api/v1/nodes"},
		{kind: model.PodKind, path: "/api/v1/pods"},
		{kind: model.DisruptionBudgetKind, path: "/apis/policy/v1/poddisruptionbudgets"},
		{kind: model.VolumeAttachmentKind, path: "/apis/storage.k8s.io/v1/volumeattachments"},
	} {
		err := in.Client.List(ctx, collection.path, collection.query, func(data []byte) error {
			fleet.Add(collection.kind, data, nil)
			return nil
		})
		switch {
		case apierrors.IsForbidden(err) && collection.kind == model.VolumeAttachmentKind:
		case apierrors.IsForbidden(err):
			return err, nil
		case err != nil:
			return nil, err
		}
	}
	in.facts.Fleet = fleet
	return nil, nil
}
