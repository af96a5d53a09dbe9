package admission

import (
	"bytes"
	"encoding/json"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// readScaleAsEdit turns a write of a static pool's scale into the edit of the pool that it is. It leaves any other alone.
func (h *Handlers) readScaleAsEdit(request *admission.Request) {
	if request.SubResource != "scale" || request.Resource.Group != model.Group || request.Resource.Resource != "nodepools" {
		return
	}
	pool := h.cluster.Snapshot().World.Pool(request.Name)
	if pool == nil || pool.Pool.Replicas == nil {
		return
	}
	stored, storedErr := scaled(pool, request.OldObject.Raw, pool.Generation)
	edited, editedErr := scaled(pool, request.Object.Raw, pool.Generation+1)
	if storedErr != nil || editedErr != nil || bytes.Equal(kinds.SpecOf(&model.Object{JSON: stored}), kinds.SpecOf(&model.Object{JSON: edited})) {
		return
	}
	request.SubResource, request.OldObject.Raw, request.Object.Raw = "", stored, edited
	request.Kind = metav1.GroupVersionKind{Group: model.Group, Version: request.Resource.Version, Kind: model.NodePool}
}

// scaled gives the pool the scale's UID too, which is the caller's proof that it can read the pool.
func scaled(pool *model.Object, written []byte, generation int64) ([]byte, error) {
	var scale autoscalingv1.Scale
	if err := json.Unmarshal(written, &scale); err != nil {
		return nil, err
	}
	uid, _ := json.Marshal(scale.UID) // a string
	return jsonpatch.MergePatch(pool.JSON, fmt.Appendf(nil, `{"metadata":{"uid":%s,"generation":%d},"spec":{"replicas":%d}}`, uid, generation, scale.Spec.Replicas))
}
