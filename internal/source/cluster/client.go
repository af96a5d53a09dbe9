// Package cluster reads Karpenter's objects from an API server.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const requestTimeout = time.Minute

// Client reads raw JSON, so that no field is lost to a type of ours.
type Client struct{ rest *rest.RESTClient }

// Access says how a cluster is reached, as kubectl's flags do.
type Access struct {
	Kubeconfig string
	Overrides  clientcmd.ConfigOverrides
}

func (a *Access) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = a.Kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &a.Overrides)
}

// Contexts returns the one in use, which is empty inside a pod, and the names of all.
func (a *Access) Contexts() (current string, all []string) {
	raw, _ := a.loader().RawConfig() // Config reports what is wrong with the file
	return cmp.Or(a.Overrides.CurrentContext, raw.CurrentContext), slices.Sorted(maps.Keys(raw.Contexts))
}

// Config reads the kubeconfig, or else the pod's service account.
func (a *Access) Config() (*rest.Config, error) {
	config, err := a.loader().ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: set KUBECONFIG or pass --kubeconfig")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.QPS = -1 // the API server's own flow control sets the pace
	config.WarningHandler = rest.NoWarnings{}
	return config, nil
}

// New returns a Client.
func New(config *rest.Config) (*Client, error) {
	// The scheme only has to decode the Status that comes with an error.
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config = rest.CopyConfig(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.Timeout = cmp.Or(config.Timeout, requestTimeout)
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, err
	}
	return &Client{rest: client}, nil
}

func body(ctx context.Context, request *rest.Request) ([]byte, error) {
	result := request.Do(ctx)
	data, _ := result.Raw()
	return data, result.Error() // this one has the server's own message
}

// Get reads one object.
func (c *Client) Get(ctx context.Context, collection, name string) ([]byte, error) {
	return body(ctx, c.rest.Get().AbsPath(collection, name))
}

// Patch applies a JSON patch.
func (c *Client) Patch(ctx context.Context, collection, name string, patch []byte) error {
	return c.rest.Patch(types.JSONPatchType).AbsPath(collection, name).Param("fieldManager", "plumbline").Body(patch).Do(ctx).Error()
}

// KubernetesMinor returns the API server's minor version.
func (c *Client) KubernetesMinor(ctx context.Context) (int, error) {
	data, err := body(ctx, c.rest.Get().AbsPath("/version"))
	if err != nil {
		return 0, fmt.Errorf("reaching the cluster: %w", err)
	}
	var version struct{ GitVersion string }
	err = json.Unmarshal(data, &version)
	if err != nil {
		return 0, fmt.Errorf("reading the cluster's version: %w", err)
	}
	return ParseMinor(version.GitVersion)
}

// ParseMinor reads the minor version from 1.31 or v1.31.4-eks-1.
func ParseMinor(version string) (int, error) {
	var minor int
	_, err := fmt.Sscanf(strings.TrimPrefix(version, "v"), "1.%d", &minor)
	if err != nil {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as 1.33", version)
	}
	return minor, nil
}
