package admission

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// write is a create, an update or a deletion.
type write struct {
	// object is nil for a deletion, and stored for a create.
	object, stored *model.Object
	user           string
	dryRun         bool
	// orphans is true of a deletion that leaves what the object owns.
	orphans bool
}

func isOwnKind(request *admission.Request) bool {
	_, known := kinds.Get(request.Kind.Kind)
	return known && request.Kind.Group == model.Group
}

// isMutated is true of the creates and updates of the three kinds, but for the updates of a claim, whose spec is immutable.
func isMutated(request *admission.Request) bool {
	isEdit := request.Operation == admissionv1.Update && request.Kind.Kind != model.NodeClaim
	return isOwnKind(request) && (request.Operation == admissionv1.Create || isEdit)
}

// isValidated adds what others than Karpenter do to classes, and their deletion of pools and overlays.
func (h *Handlers) isValidated(request *admission.Request) bool {
	if isMutated(request) {
		return true
	}
	deletesOwnKind := request.Operation == admissionv1.Delete && isOwnKind(request) && request.Kind.Kind != model.NodeClaim
	writesClass := request.Operation != admissionv1.Connect && model.IsClassKind(request.Kind.Kind)
	return (deletesOwnKind || writesClass) && !slices.Contains(h.config.Policy.KarpenterUsers, request.UserInfo.Username)
}

func isDryRun(request *admission.Request) bool { return request.DryRun != nil && *request.DryRun }

// orphansDependents is true of kubectl delete --cascade=orphan.
func orphansDependents(request *admission.Request) bool {
	if request.Operation != admissionv1.Delete {
		return false
	}
	var options metav1.DeleteOptions
	err := json.Unmarshal(request.Options.Raw, &options)
	return err == nil && options.PropagationPolicy != nil && *options.PropagationPolicy == metav1.DeletePropagationOrphan
}

func readWrite(request *admission.Request) (*write, error) {
	w := &write{user: request.UserInfo.Username, dryRun: isDryRun(request), orphans: orphansDependents(request)}
	var err error
	if request.Operation != admissionv1.Delete {
		w.object, err = decodeAs(request.Kind.Kind, request.Object.Raw)
	}
	if err == nil && request.Operation != admissionv1.Create {
		w.stored, err = decodeAs(request.Kind.Kind, request.OldObject.Raw)
	}
	if err == nil && w.isUpdate() {
		cloud.ForeseeStatus(w.stored, w.object)
	}
	return w, err
}

func decodeAs(kind string, data []byte) (*model.Object, error) {
	o, err := model.Decode(data)
	if err == nil && o.Kind != kind {
		return nil, errors.New("the object is not of the review's kind")
	}
	return o, err
}

// subject is the object that is written or deleted.
func (w *write) subject() *model.Object {
	if w.isDeletion() {
		return w.stored
	}
	return w.object
}

func (w *write) isDeletion() bool { return w.object == nil }

func (w *write) isUpdate() bool { return w.object != nil && w.stored != nil }

// leavesSpec reports whether the write is an update with the spec as it was.
func (w *write) leavesSpec() bool {
	if !w.isUpdate() {
		return false
	}
	before := kinds.SpecOf(w.stored)
	after := kinds.SpecOf(w.object)
	return bytes.Equal(before, after) || before != nil && after != nil && jsonpatch.Equal(before, after)
}

// leavesAnnotations reports whether an update leaves the annotations as they were that have a say in a verdict.
func (w *write) leavesAnnotations() bool {
	same := func(key string) bool { return w.object.Annotations[key] == w.stored.Annotations[key] }
	return same(model.IgnoreAnnotation) && same(model.StripAnnotation)
}

func (w *write) changesNothing() bool { return w.leavesSpec() && w.leavesAnnotations() }

func (w *write) circumstances() validate.Circumstances {
	if w.isDeletion() {
		return validate.Circumstances{Occasion: validate.OnDelete, User: w.user}
	}
	return validate.Circumstances{Occasion: validate.OnWrite(w.stored), User: w.user}
}
