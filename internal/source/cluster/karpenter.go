package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// CRDPath is the collection of CustomResourceDefinitions.
const CRDPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// Version returns the API version in which a kind is read: the stored one, which needs no conversion webhook.
func Version(kind *release.Kind) string {
	served := kind.Versions()
	if !kind.Serves(kind.StorageVersion) && len(served) > 0 {
		return served[0]
	}
	return kind.StorageVersion
}

// Path returns a kind's collection.
func Path(kind *release.Kind) string {
	return "/apis/" + kind.Group + "/" + Version(kind) + "/" + kind.Plural
}

// Claims reads the metadata of a pool's claims.
func (c *Client) Claims(ctx context.Context, installed *release.Schema, pool string) ([]*model.Object, error) {
	kind := installed.Kind(model.Group, model.NodeClaim)
	// Claims name their pool in a label, so a pool whose name is no label value has none.
	if kind == nil || len(content.IsLabelValue(pool)) > 0 {
		return []*model.Object{}, nil
	}
	claims, err := c.Objects(ctx, Path(kind), Query{Selector: provider.NodePool + "=" + pool, MetadataOnly: true})
	for _, claim := range claims {
		claim.JSON = nil // most of it is managedFields
	}
	return claims, err
}

// CRD reads one CRD.
func (c *Client) CRD(ctx context.Context, name string) (*apiextensionsv1.CustomResourceDefinition, error) {
	data, err := c.Get(ctx, CRDPath, name)
	if err != nil {
		return nil, fmt.Errorf("reading the CRD %s: %w", name, err)
	}
	crd := new(apiextensionsv1.CustomResourceDefinition)
	err = json.Unmarshal(data, crd)
	if err != nil {
		return nil, fmt.Errorf("decoding the CRD %s: %w", name, err)
	}
	return crd, nil
}

// CRDs reads Karpenter's CRDs, and fails if it has none.
func (c *Client) CRDs(ctx context.Context) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	all, err := c.Objects(ctx, CRDPath, Query{MetadataOnly: true})
	if err != nil {
		return nil, err
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, listed := range all {
		if !kinds.IsCRD(listed.Name) {
			continue
		}
		crd, err := c.CRD(ctx, listed.Name)
		if err != nil {
			return nil, err
		}
		crds = append(crds, crd)
	}
	isCore := func(crd *apiextensionsv1.CustomResourceDefinition) bool { return crd.Spec.Group == model.Group }
	if !slices.ContainsFunc(crds, isCore) {
		return nil, errors.New("the cluster has none of Karpenter's CRDs: check the context")
	}
	return crds, nil
}

// Controller finds Karpenter's Deployment among those selected, in one namespace or in all. It may find none.
func (c *Client) Controller(ctx context.Context, namespace, selector string) (found *model.Controller, err error) {
	collection := "/apis/apps/v1/deployments"
	if namespace != "" {
		collection = "/apis/apps/v1/namespaces/" + namespace + "/deployments"
	}
	err = c.List(ctx, collection, Query{Selector: selector}, func(data []byte) error {
		if found == nil {
			found = controller.FromDeployment(data)
		}
		return nil
	})
	return found, err
}
