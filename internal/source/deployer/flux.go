package deployer

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

type reference struct {
	Kind, Name, ValuesKey, TargetPath string
	Optional                          bool
}

type kubeConfig struct{ SecretRef, ConfigMapRef reference }

func (k kubeConfig) destination() string {
	if name := cmp.Or(k.SecretRef.Name, k.ConfigMapRef.Name); !isUnknown(name) {
		return name
	}
	return ""
}

func (r *reading) readKustomization() {
	var object struct {
		Metadata metadata
		Spec     json.RawMessage
	}
	var spec struct {
		Path, DeletionPolicy string
		Prune                bool
		SourceRef            reference
		KubeConfig           kubeConfig
		PostBuild            *struct {
			Substitute     map[string]string
			SubstituteFrom []reference
		}
	}
	decode(r.doc.JSON, &object)
	decode(object.Spec, &spec)
	folder, isHere := r.resolve(spec.Path)
	// The top of another repository looks just like the top of this one.
	isTop := strings.Trim(spec.Path, "./") == ""
	if !isHere || isTop && spec.SourceRef.Name != "flux-system" {
		return
	}
	by := r.deployer("Kustomization", object.Metadata.Name, spec.KubeConfig.destination())
	by.KeepsRemoved, by.LeavesBehind = !spec.Prune, spec.DeletionPolicy == "Orphan"
	applied := manifest.Application{Deployer: by, Folder: folder, Recurse: true, Overlay: overlayOf(object.Spec)}
	if spec.PostBuild != nil {
		applied.Variables = map[string]string{}
		for _, from := range spec.PostBuild.SubstituteFrom {
			data, isKnown := r.dataOf(from)
			if !isKnown {
				applied.Variables[anyVariable] = ""
			}
			maps.Copy(applied.Variables, data)
		}
		maps.Copy(applied.Variables, spec.PostBuild.Substitute)
	}
	r.out.Applications = append(r.out.Applications, applied)
}

// dataOf reads a ConfigMap. A Secret is never read.
func (r *reading) dataOf(from reference) (data map[string]string, isKnown bool) {
	if from.Kind != "ConfigMap" {
		return nil, false
	}
	doc := r.referred(from.Kind, from.Name)
	if doc == nil {
		return nil, false
	}
	var configMap struct{ Data map[string]string }
	decode(doc.JSON, &configMap)
	return configMap.Data, true
}

func (r *reading) readHelmRelease() {
	var object struct {
		Metadata metadata
		Spec     struct {
			ReleaseName, TargetNamespace string
			Chart                        struct {
				Spec struct {
					Chart, Version string
					SourceRef      reference
					ValuesFiles    []string
				}
			}
			ChartRef              reference
			KubeConfig            kubeConfig
			Values, PostRenderers json.RawMessage
			ValuesFrom            []reference
		}
	}
	decode(r.doc.JSON, &object)
	spec, chart := object.Spec, object.Spec.Chart.Spec
	by := r.deployer("HelmRelease", object.Metadata.Name, spec.KubeConfig.destination())
	applied := manifest.Application{
		Deployer: by, IsChart: true, IsOpen: spec.PostRenderers != nil,
		ReleaseName: cmp.Or(spec.ReleaseName, strings.TrimPrefix(spec.TargetNamespace+"-"+object.Metadata.Name, "-")),
		Namespace:   cmp.Or(spec.TargetNamespace, object.Metadata.Namespace),
	}
	if folder, isHere := r.resolve(chart.Chart); isHere && chart.SourceRef.Kind == "GitRepository" {
		applied.Folder = folder
	} else {
		url, version := r.sourceOf(cmp.Or(spec.ChartRef, chart.SourceRef))
		r.state(manifest.Installing(url, chart.Chart, cmp.Or(chart.Version, version)), by)
	}
	for _, written := range chart.ValuesFiles {
		name, isHere := r.resolve(written)
		applied.IsOpen = applied.IsOpen || !isHere
		if isHere {
			applied.Values = append(applied.Values, manifest.HelmValues{File: name})
		}
	}
	for _, from := range spec.ValuesFrom {
		data, isKnown := r.dataOf(from)
		value := data[cmp.Or(from.ValuesKey, "values.yaml")]
		switch {
		case from.TargetPath != "":
			applied.Values = append(applied.Values, manifest.HelmValues{Set: from.TargetPath + "=" + cmp.Or(value, manifest.Unknown(from.Name))})
		case isKnown:
			applied.Values = append(applied.Values, r.inlineValues(value)...)
		default:
			applied.IsOpen = true
		}
	}
	applied.Values = append(applied.Values, r.inlineValues(string(spec.Values))...)
	r.out.Applications = append(r.out.Applications, applied)
}

func (r *reading) sourceOf(source reference) (url, version string) {
	var object struct {
		Spec struct {
			URL string
			Ref struct{ Tag, Semver string }
		}
	}
	if doc := r.referred(source.Kind, source.Name); doc != nil {
		decode(doc.JSON, &object)
	}
	return object.Spec.URL, cmp.Or(object.Spec.Ref.Semver, object.Spec.Ref.Tag)
}

// anyVariable is set among the Variables where more of them come from what cannot be read.
const anyVariable = "*"

var variable = regexp.MustCompile(`("?)\$?\$\{(\w+)(:?[=-][^{}"\\]*)?\}("?:?)`)

// Substitute fills an object's variables in as Flux does. Those that are not set stay, and so count as unknown.
func Substitute(object []byte, variables map[string]string) []byte {
	if strings.Contains(string(object), `"kustomize.toolkit.fluxcd.io/substitute":"disabled"`) {
		return object
	}
	_, isOpen := variables[anyVariable]
	filled := variable.ReplaceAllFunc(object, func(found []byte) []byte {
		parts := variable.FindStringSubmatch(string(found))
		before, after := parts[1], parts[4]
		value, isSet := variables[parts[2]]
		if !isSet && parts[3] != "" && !isOpen {
			value, isSet = strings.TrimPrefix(parts[3], ":")[1:], true
		}
		if !isSet || value == "" || strings.Contains(string(found), "$$") {
			return found
		}
		// Flux substitutes in YAML, so a whole value may turn out to be a number or a list.
		if before == `"` && after == `"` && manifest.CheckAliases([]byte(value)) == nil {
			if typed, err := yaml.YAMLToJSON([]byte(value)); err == nil {
				return typed
			}
		}
		quoted, _ := json.Marshal(value) // a string can be encoded
		return []byte(before + string(quoted[1:len(quoted)-1]) + after)
	})
	if !json.Valid(filled) {
		return object
	}
	return filled
}
