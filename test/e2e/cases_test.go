package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

var headerLine = regexp.MustCompile(`(?m)^# (\w+): (.*)$`)

// forEachCase runs the files in a folder of test/cases/testdata, whose README.md explains the header.
func forEachCase(t *testing.T, folder string, run func(t *testing.T, header map[string]string, objects []*unstructured.Unstructured)) {
	paths, err := filepath.Glob(filepath.Join("..", "cases", "testdata", folder, "*.yaml"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases in %s: %v", folder, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			header := map[string]string{}
			for _, line := range headerLine.FindAllStringSubmatch(string(text), -1) {
				header[line[1]] = line[2]
			}
			var objects []*unstructured.Unstructured
			for document := range strings.SplitSeq(string(text), "\n---\n") {
				objects = append(objects, decode(t, document))
			}
			run(t, header, objects)
		})
	}
}

func decode(t *testing.T, document string) *unstructured.Unstructured {
	object := new(unstructured.Unstructured)
	if err := object.UnmarshalJSON(fixture.JSON(t, document)); err != nil {
		t.Fatal(err)
	}
	return object
}

// warnings collects those of the API server's answers, but for notes.
type warnings []string

func (w *warnings) HandleWarningHeader(_ int, _, text string) {
	if !strings.HasPrefix(text, "note: ") {
		*w = append(*w, text)
	}
}

// collectionOf returns a client for the object's kind. Unlike kubectl, it sends objects fast enough for the webhook's cache to lag.
func (e env) collectionOf(object *unstructured.Unstructured, told *warnings, user rest.ImpersonationConfig) dynamic.ResourceInterface {
	config := rest.CopyConfig(e.Config)
	config.WarningHandler = told
	config.Impersonate = user
	plural := strings.ToLower(object.GetKind()) + "s"
	if strings.HasSuffix(plural, "classs") {
		plural = strings.TrimSuffix(plural, "s") + "es"
	}
	kind := object.GroupVersionKind()
	return dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Group: kind.Group, Version: kind.Version, Resource: plural})
}

func TestAdmissionCases(t *testing.T) {
	e := withCRDs(t)
	e.kubectl("delete", "ec2nodeclasses", "--all")
	e.webhook()
	forEachCase(t, "admission", func(t *testing.T, header map[string]string, objects []*unstructured.Unstructured) {
		e := env{t, e.Cluster}
		if !slices.ContainsFunc(objects, func(o *unstructured.Unstructured) bool { return strings.HasSuffix(o.GetKind(), "NodeClass") }) {
			objects = slices.Insert(objects, 0, decode(t, fixture.Class))
		}
		var refusals []string
		var told warnings
		for _, object := range objects {
			collection := e.collectionOf(object, &told, rest.ImpersonationConfig{})
			stored, err := collection.Create(t.Context(), object, metav1.CreateOptions{FieldValidation: metav1.FieldValidationStrict})
			if err != nil {
				refusals = append(refusals, err.Error())
				e.expect(testenv.Output{Stderr: err.Error()}, 0, "!failed calling webhook")
				continue
			}
			defer func() { e.must(collection.Delete(t.Context(), object.GetName(), metav1.DeleteOptions{})) }()
			if status, hasStatus := object.Object["status"]; hasStatus {
				stored.Object["status"] = status
				_, err = collection.UpdateStatus(t.Context(), stored, metav1.UpdateOptions{})
				e.must(err)
				time.Sleep(time.Second) // status is not hooked, and nothing tells when the watch has brought it
			}
		}
		verdict, said := "clean", ""
		switch {
		case len(refusals) > 0:
			verdict, said = "deny", strings.Join(refusals, "\n")
		case len(told) > 0:
			verdict, said = "warn", strings.Join(told, "\n")
		}
		if !slices.Contains(strings.Split(header["expect"], " or "), verdict) {
			t.Fatalf("got %s, want %s. %s\n%s", verdict, header["expect"], header["why"], said)
		}
		e.expect(testenv.Output{Stdout: strings.ToLower(said)}, 0, strings.ToLower(header["mention"]))
		if never, isSet := header["never"]; isSet {
			e.expect(testenv.Output{Stdout: strings.ToLower(strings.Join(append(refusals, told...), "\n"))}, 0, "!"+strings.ToLower(never))
		}
	})
}

// crdsOf derives a release's CRDs, as far as the cases can tell them apart. It returns nil for any other release.
func crdsOf(release string) []*apiextensionsv1.CustomResourceDefinition {
	sinceMinor9 := []string{"karpenter.k8s.aws/instance-tenancy", "Gte", "Lte"}
	sinceMinor7 := append(slices.Clone(sinceMinor9), flexKey)
	sinceMinor1 := append(slices.Clone(sinceMinor7), testenv.ClassKey, testenv.ClockSpeedKey)
	switch release {
	case "aws/1.14.1":
		return testenv.CRDs()
	case "aws/1.8.6":
		return testenv.CRDs(sinceMinor9...)
	case "aws/1.0.9": // the keys of 1.1 were backported to claims alone
		crds := testenv.CRDs(sinceMinor1...)
		claims := slices.IndexFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool { return crd.Spec.Names.Kind == "NodeClaim" })
		crds[claims] = testenv.CRDs(sinceMinor7...)[claims]
		return crds
	case "aws/1.0.8":
		return testenv.CRDs(sinceMinor1...)
	}
	return nil
}

func TestStripCases(t *testing.T) {
	forEachCase(t, "strip", func(t *testing.T, header map[string]string, objects []*unstructured.Unstructured) {
		crds := crdsOf(header["installed"])
		if crds == nil {
			t.Skipf("the CRDs of %s cannot be derived from the AWS provider's by taking keys out", header["installed"])
		}
		e := withCRDs(t)
		e.must(e.Install(crds))
		e.webhook("--target-release=" + header["target"])
		sent := objects[0]
		var user rest.ImpersonationConfig
		if len(sent.GetOwnerReferences()) > 0 {
			user = rest.ImpersonationConfig{UserName: "system:serviceaccount:kube-system:karpenter", Groups: []string{"system:masters"}}
		}
		var told warnings
		stored, err := e.collectionOf(sent, &told, user).Create(t.Context(), sent, metav1.CreateOptions{})
		if (err == nil) != (header["expect"] == "admitted") {
			t.Fatalf("got the error %v, want the object %s. %s", err, header["expect"], header["why"])
		}
		if err != nil {
			e.expect(testenv.Output{Stderr: err.Error()}, 0, header["mention"], "!failed calling webhook")
			return
		}
		e.expect(testenv.Output{Stderr: strings.Join(told, "\n")}, 0, header["mention"])
		spec, err := json.Marshal(stored.Object["spec"])
		e.must(err)
		e.expect(testenv.Output{Stdout: string(spec)}, 0, strings.Fields(header["kept"])...)
		for word := range strings.FieldsSeq(header["gone"]) {
			e.expect(testenv.Output{Stdout: string(spec)}, 0, "!"+word)
		}
		for key, value := range sent.GetLabels() {
			if stored.GetLabels()[key] != value {
				t.Errorf("the label %s is lost", key)
			}
		}
	})
}
