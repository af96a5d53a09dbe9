package testenv

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/yaml"
)

// ClockSpeedKey and ClassKey are the two keys that the AWS provider gained in 1.1.
const (
	ClockSpeedKey = "karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz"
	ClassKey      = "karpenter.k8s.aws/ec2nodeclass"
)

// pinFolder is found at the start, since a test may change the working directory.
var pinFolder = filepath.Join(Root(), "test", "crds")

// pinnedCRDs reads them from the module cache. The go command fetches the module first if need be, and checks it against go.sum.
var pinnedCRDs = sync.OnceValues(func() ([]*apiextensionsv1.CustomResourceDefinition, error) {
	// Reading the pin here also makes a test's cached result depend on it.
	pin, err := os.ReadFile(filepath.Join(pinFolder, "go.mod"))
	if err != nil {
		return nil, err
	}
	_, required, _ := strings.Cut(string(pin), "\nrequire ")
	// With the version named, the go command fetches nothing of what that module requires.
	download := exec.Command("go", "-C", pinFolder, "mod", "download", "-json", strings.Join(strings.Fields(required), "@"))
	download.Stderr = os.Stderr
	out, err := download.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", download, err, out)
	}
	var module struct{ Dir string }
	if err := json.Unmarshal(out, &module); err != nil {
		return nil, err
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, name := range []string{"karpenter.k8s.aws_ec2nodeclasses", "karpenter.sh_nodeclaims", "karpenter.sh_nodepools", "karpenter.sh_nodeoverlays"} {
		data, err := os.ReadFile(filepath.Join(module.Dir, "pkg", "apis", "crds", name+".yaml"))
		if err != nil {
			return nil, err
		}
		crd := new(apiextensionsv1.CustomResourceDefinition)
		if err := yaml.Unmarshal(data, crd); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		crds = append(crds, crd)
	}
	return crds, nil
})

// CRDs returns those of the AWS provider's release that test/crds pins, made Older. It panics if they cannot be had.
func CRDs(without ...string) []*apiextensionsv1.CustomResourceDefinition {
	crds, err := pinnedCRDs()
	if err != nil {
		panic(fmt.Errorf("getting the AWS provider's CRDs: %w", err))
	}
	return Older(crds, without...)
}

// Older returns copies of CRDs, with label keys or operators taken out of their lists.
func Older(originals []*apiextensionsv1.CustomResourceDefinition, without ...string) []*apiextensionsv1.CustomResourceDefinition {
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, original := range originals {
		data, _ := json.Marshal(original) // it was decoded from YAML
		for _, word := range without {
			inRule := `\"` + word + `\"`
			inEnum := `"` + word + `"`
			for _, written := range []string{inRule + ", ", ", " + inRule, inEnum + ",", "," + inEnum} {
				data = bytes.ReplaceAll(data, []byte(written), nil)
			}
		}
		crd := new(apiextensionsv1.CustomResourceDefinition)
		_ = json.Unmarshal(data, crd) // only whole items of lists were taken out
		crds = append(crds, crd)
	}
	return crds
}

// Install creates or replaces CRDs, keeps their objects, and waits until the API server uses them.
func (c *Cluster) Install(crds []*apiextensionsv1.CustomResourceDefinition) error {
	ctx := context.Background()
	client := clientset.NewForConfigOrDie(c.Config).ApiextensionsV1().CustomResourceDefinitions()
	for _, crd := range crds {
		crd = crd.DeepCopy()
		crd.Spec.Conversion = nil // Karpenter itself would serve it
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			stored, err := client.Get(ctx, crd.Name, metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				_, err = client.Create(ctx, crd, metav1.CreateOptions{})
			} else if err == nil {
				stored.Spec = crd.Spec
				_, err = client.Update(ctx, stored, metav1.UpdateOptions{})
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	time.Sleep(time.Second) // nothing tells when a changed schema has reached the API server's handler
	return Await("the CRDs", func() bool {
		return !slices.ContainsFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
			resources, err := c.Clients.ServerResourcesForGroupVersion(crd.Spec.Group + "/" + crd.Spec.Versions[0].Name)
			return err != nil || !slices.ContainsFunc(resources.APIResources, func(r metav1.APIResource) bool { return strings.EqualFold(r.Kind, crd.Spec.Names.Kind) })
		})
	})
}
