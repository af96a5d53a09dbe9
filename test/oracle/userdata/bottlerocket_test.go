package userdata

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily/bootstrap"
	corev1 "k8s.io/api/core/v1"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/userdata"
)

// keysOf lists the dotted key of everything that the provider decodes into a type.
func keysOf(key string, of reflect.Type) []string {
	keys := []string{key}
	switch of.Kind() {
	case reflect.Pointer:
		return keysOf(key, of.Elem())
	case reflect.Map:
		keys = append(keys, keysOf(key+".entry", of.Elem())...)
	case reflect.Struct:
		for field := range of.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			keys = append(keys, keysOf(key+"."+name, field.Type)...)
		}
	}
	return keys
}

var (
	decodedKeys = keysOf("settings", reflect.TypeFor[bootstrap.BottlerocketSettings]())
	tomlValues  = []string{"1", "-1", "4294967296", "1.5", `"1"`, "true", `["a"]`, `[["a"]]`, "[1]", "[]", "{}", "{a = 1}", `{a = "1"}`, `{a = ["b"]}`, "{a = {enabled = true}}"}
)

func TestEveryBottlerocketKeyTakesTheProvidersType(t *testing.T) {
	for _, key := range decodedKeys {

		for _, value := range tomlValues {
			content := key + " = " + value
			if theirs := theyRefuse(t.Context(), "Bottlerocket", content); weRefuse(t, "Bottlerocket", content) != (theirs != nil) {
				t.Errorf("the provider's error is %v, and we disagree, for %s", theirs, content)
			}
		}
	}
}

func TestWeCallDroppedWhatTheProvidersOutputLacks(t *testing.T) {
	names := strings.Fields("reserved-cpus cpu-cfs-quota-period device-plugins hostname-override max-parallel-image-pulls node-ip standalone-mode max-pod Event-QPS")
	for _, key := range decodedKeys {
		if name, isOfKubelet := strings.CutPrefix(key, "settings.kubernetes."); isOfKubelet && !strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	for _, name := range names {
		isKept, isCalledDropped := false, false
		for _, value := range tomlValues {
			content := "[settings.kubernetes]\n" + name + " = " + value
			options := bootstrap.Options{CABundle: new("ca"), CustomUserData: &content, Taints: []corev1.Taint{{Key: "a"}}}
			encoded, err := bootstrap.Bottlerocket{Options: options}.Script(t.Context())
			if err != nil {
				continue
			}
			output, _ := base64.StdEncoding.DecodeString(encoded)
			words := strings.FieldsFunc(string(output), func(r rune) bool { return strings.ContainsRune("[]. \n", r) })
			isKept = isKept || slices.Contains(words, strings.ToLower(name))
			isCalledDropped = isCalledDropped || slices.ContainsFunc(problems(t, "Bottlerocket", content), func(p userdata.Problem) bool { return p.Flaw == userdata.Dropped })
		}
		if isKept == isCalledDropped {
			t.Errorf("%s: the provider keeps it: %t, and we call it dropped: %t", name, isKept, isCalledDropped)
		}
	}
}
