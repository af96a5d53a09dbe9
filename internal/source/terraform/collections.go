package terraform

import (
	"encoding/base64"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// These are the functions of Terraform's that cty's library lacks.

var anyList = cty.List(cty.DynamicPseudoType)

func decodeBase64(args []cty.Value) (cty.Value, error) {
	decoded, err := base64.StdEncoding.DecodeString(args[0].AsString())
	return cty.StringVal(string(decoded)), err
}

func indexOf(args []cty.Value) (cty.Value, error) {
	at := slices.IndexFunc(args[0].AsValueSlice(), args[1].RawEquals)
	if at < 0 {
		return cty.NilVal, errors.New("item not found")
	}
	return cty.NumberIntVal(int64(at)), nil
}

func matchKeys(args []cty.Value) (cty.Value, error) {
	values, keys, wanted := args[0].AsValueSlice(), args[1].AsValueSlice(), args[2].AsValueSlice()
	if len(values) != len(keys) {
		return cty.NilVal, errors.New("the lists differ in length")
	}
	if shared, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()}); shared != cty.NilType {
		first, _ := convert.Convert(args[1], shared) // they share the type
		second, _ := convert.Convert(args[2], shared)
		keys, wanted = first.AsValueSlice(), second.AsValueSlice()
	}
	var matching []cty.Value
	for i, key := range keys {
		if slices.ContainsFunc(wanted, key.RawEquals) {
			matching = append(matching, values[i])
		}
	}
	return cty.TupleVal(matching), nil
}

func sum(args []cty.Value) (cty.Value, error) {
	total := cty.Zero
	for _, number := range args[0].Elements() {
		total = total.Add(number)
	}
	return total, nil
}

func transpose(args []cty.Value) (cty.Value, error) {
	keys := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		for _, item := range list.Elements() {
			keys[item.AsString()] = append(keys[item.AsString()], key)
		}
	}
	lists := map[string]cty.Value{}
	for item, list := range keys {
		lists[item] = cty.ListVal(list)
	}
	return cty.ObjectVal(lists), nil
}
