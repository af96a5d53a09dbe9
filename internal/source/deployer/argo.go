package deployer

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

type application struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		Source      *argoSource                              `json:"source"`
		Sources     []*argoSource                            `json:"sources"`
		Destination struct{ Server, Name, Namespace string } `json:"destination"`
	} `json:"spec"`
}

type argoSource struct {
	RepoURL, Path, Chart, TargetRevision string
	Directory                            struct {
		Recurse          bool
		Include, Exclude string
	}
	Helm *struct {
		ReleaseName, Values     string
		ValueFiles              []string
		ValuesObject            json.RawMessage
		IgnoreMissingValueFiles bool
		Parameters              []struct {
			Name, Value string
			ForceString bool
		}
		FileParameters []struct{ Name, Path string }
	}
	Kustomize, Plugin json.RawMessage
}

func (r *reading) readApplication() {
	var app application
	decode(r.doc.JSON, &app)
	r.addApplication(app, false)
}

func (app application) destination() string {
	named := cmp.Or(app.Spec.Destination.Name, app.Spec.Destination.Server)
	// Each cluster may have an Argo CD of its own, so "this cluster" names none.
	if named == "in-cluster" || strings.Contains(named, "kubernetes.default.svc") || isUnknown(named) {
		return ""
	}
	return strings.TrimSuffix(strings.TrimPrefix(named[strings.LastIndexByte(named, '@')+1:], "https://"), "/")
}

func (r *reading) addApplication(app application, isGenerated bool) {
	by := r.deployer("Application", app.Metadata.Name, app.destination())
	deletesResources := func(finalizer string) bool { return strings.HasPrefix(finalizer, "resources-finalizer.argocd") }
	by.LeavesBehind = !isGenerated && !slices.ContainsFunc(app.Metadata.Finalizers, deletesResources)
	sources := app.Spec.Sources
	if len(sources) == 0 {
		sources = []*argoSource{app.Spec.Source}
	}
	for _, source := range sources {
		if source == nil || source.Plugin != nil {
			continue
		}
		folder, isHere := r.resolve(source.Path)
		// The top of another repository looks just like the top of this one.
		isHere = isHere && source.Path != "" && source.Chart == "" && !strings.HasPrefix(source.RepoURL, "oci://")
		if !isHere {
			folder = ""
			if source.Path == "" || strings.Contains(source.RepoURL, "karpenter") {
				r.state(manifest.Installing(source.RepoURL, cmp.Or(source.Chart, source.Path), source.TargetRevision), by)
			}
		}
		applied := manifest.Application{
			Deployer: by, Folder: folder, Overlay: overlayOf(source.Kustomize),
			Recurse: source.Directory.Recurse, Include: source.Directory.Include, Exclude: source.Directory.Exclude,
			ReleaseName: app.Metadata.Name, Namespace: app.Spec.Destination.Namespace,
		}
		r.addHelm(&applied, source)
		r.out.Applications = append(r.out.Applications, applied)
	}
}

// addHelm lays the values in Argo CD's order: files, then inline values, then parameters.
func (r *reading) addHelm(applied *manifest.Application, source *argoSource) {
	helm := source.Helm
	if helm == nil {
		return
	}
	applied.IsChart = true
	applied.ReleaseName = cmp.Or(helm.ReleaseName, applied.ReleaseName)
	for _, written := range helm.ValueFiles {
		name, isHere := path.Join(applied.Folder, written), applied.Folder != "" && !isUnknown(written) && !strings.Contains(written, "://")
		if _, inOtherSource, _ := strings.Cut(written, "/"); strings.HasPrefix(written, "$") && !isUnknown(written) || path.IsAbs(written) {
			name, isHere = r.resolve(inOtherSource)
			if !isHere && helm.IgnoreMissingValueFiles && !isUnknown(written) {
				continue
			}
		}
		applied.IsOpen = applied.IsOpen || !isHere
		if isHere {
			applied.Values = append(applied.Values, manifest.HelmValues{File: name, IsOptional: helm.IgnoreMissingValueFiles})
		}
	}
	applied.Values = append(applied.Values, r.inlineValues(cmp.Or(string(helm.ValuesObject), helm.Values))...)
	for _, parameter := range helm.Parameters {
		value := parameter.Value
		if !strings.HasPrefix(value, "{") {
			value = strings.ReplaceAll(strings.ReplaceAll(value, `\,`, ","), ",", `\,`)
		}
		if strings.Contains(value, "$ARGOCD_") {
			value = manifest.Unknown("argocd")
		}
		applied.Values = append(applied.Values, manifest.HelmValues{Set: parameter.Name + "=" + value, IsString: parameter.ForceString})
	}
	applied.IsOpen = applied.IsOpen || helm.FileParameters != nil
}
