package kinds

import (
	fastjson "github.com/goccy/go-json"

	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// RefTo returns the reference by which pools and claims name the class.
func RefTo(class *model.Object) model.ClassRef {
	return model.ClassRef{Group: class.Group(), Kind: class.Kind, Name: class.Name}
}

// SpecOf returns the object's spec as it is written, or nil if it has none.
func SpecOf(o *model.Object) []byte {
	var wire struct {
		Spec fastjson.RawMessage `json:"spec"`
	}
	_ = fastjson.Unmarshal(o.JSON, &wire) // it has been decoded once already
	return wire.Spec
}

// ClassGroup returns the API group of a kind of class that only one provider has, or "".
func ClassGroup(kind string) string {
	for _, id := range provider.Known() {
		// Any provider may call its kind plain NodeClass.
		if group, own := id.NodeClass(); own == kind && kind != "NodeClass" {
			return group
		}
	}
	return ""
}

// IsInWrongGroup reports whether a class is in a group that is known not to have its kind.
func IsInWrongGroup(class *model.Object) bool {
	home := ClassGroup(class.Kind)
	return class.Group() == model.Group || home != "" && home != class.Group()
}
