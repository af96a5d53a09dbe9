package cluster

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Fleet lists the claims, nodes and pods, and what holds them. It is nil where the cluster has no claims' CRD. With
// onlyTroubled it has only the pods that wait, and those on nodes that are due to go.
func (c *Client) Fleet(ctx context.Context, schema *release.Schema, onlyTroubled bool) (*model.Fleet, error) {
	claims := schema.Kind(model.Group, model.NodeClaim)
	if claims == nil {
		return nil, nil
	}
	fleet := new(model.Fleet)
	for _, collection := range []struct{ kind, path string }{
		{model.NodeClaim, Path(claims)},
		{model.NodeKind, "/api/v1/nodes"},
		{model.PodKind, "/api/v1/pods"},
		{model.DisruptionBudgetKind, "/apis/policy/v1/poddisruptionbudgets"},
		{model.VolumeAttachmentKind, "/apis/storage.k8s.io/v1/volumeattachments"},
	} {
		queries := []Query{{}}
		if collection.kind == model.PodKind && onlyTroubled {
			queries = podsOn(fleet.Troubled())
		}
		for _, query := range queries {
			err := c.List(ctx, collection.path, query, func(data []byte) error {
				fleet.Add(collection.kind, data, nil)
				return nil
			})
			if err != nil && (collection.kind != model.VolumeAttachmentKind || !apierrors.IsForbidden(err)) {
				return nil, err
			}
		}
	}
	return fleet, nil
}

// podsOn asks for the pods that kube-scheduler has not placed, and for those of the first few nodes.
func podsOn(nodes []string) []Query {
	const mostNodes = 100
	queries := []Query{{Fields: "spec.nodeName="}}
	for _, name := range nodes[:min(len(nodes), mostNodes)] {
		queries = append(queries, Query{Fields: fields.OneTermEqualSelector("spec.nodeName", name).String()})
	}
	return queries
}

// AddEvents adds those in which Karpenter says why it keeps a node. It adds none where they may not be listed.
func (c *Client) AddEvents(ctx context.Context, fleet *model.Fleet) error {
	// Events of objects without a namespace are kept in default.
	err := c.List(ctx, "/api/v1/namespaces/default/events", Query{Fields: "involvedObject.kind=" + model.NodeClaim}, func(data []byte) error {
		fleet.Add(model.EventKind, data, nil)
		return nil
	})
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
