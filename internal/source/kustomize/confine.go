package kustomize

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// confiner rewrites a kustomization so that building it needs nothing but the repository's files.
//
// The library has no switch for the network: it downloads, or runs git for, any path that looks like a URL. So every
// path is made to start with "./", which no URL does.
type confiner struct {
	*Kustomization
	repo *manifest.Repository
}

func local(written string) string { return "./" + written }

func (c *confiner) confine() {
	k := &c.confined
	late := c.latePatches()
	c.replaceDeprecated()
	k.Resources = c.keepPresent(k.Resources)
	components := c.keepPresent(k.Components)
	c.omitsChanges = len(components) < len(k.Components)
	k.Components = components
	for i := range k.Patches {
		k.Patches[i].Path = c.patchFile(k.Patches[i].Path)
	}
	for i := range k.Replacements {
		k.Replacements[i].Path = c.patchFile(k.Replacements[i].Path)
	}
	k.Transformers = slices.Concat(late, c.keepBuiltIn(k.Transformers))
	makeLocal(k.Crds)
	makeLocal(k.Configurations)
	if schema := k.OpenAPI["path"]; schema != "" {
		k.OpenAPI["path"] = local(schema)
	}
	for i := range k.ConfigMapGenerator {
		c.confineSources(&k.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range k.SecretGenerator {
		c.confineSources(&k.SecretGenerator[i].KvPairSources)
	}
	c.readCharts()
	if len(k.Generators) > 0 {
		c.omitted = append(c.omitted, "generators")
	}
	k.HelmCharts = nil
	k.HelmGlobals = nil
	k.HelmChartInflationGenerator = nil
	k.Generators = nil
	k.Validators = nil
	k.BuildMetadata = []string{types.OriginAnnotations}
}

// replaceDeprecated does what "kustomize edit fix" does, or the library would print its own warnings.
//
//nolint:staticcheck // Repositories still use the deprecated fields.
func (c *confiner) replaceDeprecated() {
	k := &c.confined
	var patches []types.Patch
	for _, patch := range k.PatchesStrategicMerge {
		if isInline(string(patch)) {
			patches = append(patches, types.Patch{Patch: string(patch)})
		} else {
			patches = append(patches, types.Patch{Path: string(patch)})
		}
	}
	k.Patches = slices.Concat(patches, k.Patches)
	if len(k.CommonLabels) > 0 {
		k.Labels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true})
	}
	k.PatchesStrategicMerge = nil
	k.PatchesJson6902 = nil
	k.CommonLabels = nil
	k.Vars = nil // $(NAME) stays in the output, where it counts as unknown
}

// latePatches turns patchesJson6902 into transformers, since Kustomize runs those after labels and prefixes too.
//
//nolint:staticcheck // Repositories still use the deprecated field.
func (c *confiner) latePatches() []string {
	var transformers []string
	for i, patch := range c.confined.PatchesJson6902 {
		patch.Path = c.patchFile(patch.Path)
		c.late = append(c.late, patch)
		settings, _ := json.Marshal(struct { // plain fields can be encoded
			types.Patch
			types.TypeMeta
			Metadata types.ObjectMeta `json:"metadata"`
		}{patch, types.TypeMeta{APIVersion: konfig.BuiltinPluginApiVersion, Kind: "PatchTransformer"}, types.ObjectMeta{Name: "late-" + strconv.Itoa(i)}})
		transformers = append(transformers, "#\n"+string(settings))
	}
	return transformers
}

func isInline(entry string) bool { return strings.ContainsAny(entry, "\n{") }

func makeLocal(paths []string) {
	for i := range paths {
		paths[i] = local(paths[i])
	}
}

func (c *confiner) name(written string) string { return path.Join(c.Folder, written) }

// remote matches a URL, and the short forms in which Kustomize takes a Git repository.
var remote = regexp.MustCompile(`://|^git::|^[\w.-]+@|^[\w-]+(\.[\w-]+)+[/:].*/|\?`)

func (c *confiner) keepPresent(entries []string) []string {
	var kept []string
	for _, entry := range entries {
		info, err := c.repo.Stat(c.name(entry))
		switch {
		case errors.Is(err, fs.ErrNotExist) && !remote.MatchString(entry):
			c.absent = append(c.absent, entry)
			continue
		case err != nil:
			// A URL may carry a token in its query or before its host.
			shown, _, _ := strings.Cut(entry[strings.LastIndexByte(entry, '@')+1:], "?")
			c.omitted = append(c.omitted, text.Cut(shown, 120))
			continue
		case info.IsDir():
			c.Includes = append(c.Includes, c.name(entry))
		default:
			c.Resources = append(c.Resources, c.name(entry))
		}
		kept = append(kept, local(entry))
	}
	return kept
}

func (c *confiner) patchFile(written string) string {
	if written == "" {
		return ""
	}
	c.Patches = append(c.Patches, c.name(written))
	return local(written)
}

// confineSources drops a generator's files that are absent, as secrets often are from a repository.
func (c *confiner) confineSources(sources *types.KvPairSources) {
	sources.EnvSource = ""
	sources.EnvSources = slices.DeleteFunc(sources.EnvSources, c.isAbsent)
	makeLocal(sources.EnvSources)
	var files []string
	for _, entry := range sources.FileSources {
		key, file, hasKey := strings.Cut(entry, "=")
		if !hasKey {
			key = path.Base(entry)
			file = entry
		}
		if !c.isAbsent(file) {
			files = append(files, key+"="+local(file))
		}
	}
	sources.FileSources = files
}

func (c *confiner) isAbsent(written string) bool {
	_, err := c.repo.Stat(c.name(written))
	return err != nil
}

// keepBuiltIn keeps the transformers that are part of Kustomize, and whose settings name no URL.
func (c *confiner) keepBuiltIn(entries []string) []string {
	var kept []string
	for _, entry := range entries {
		settings := []byte(entry)
		if !isInline(entry) {
			settings, _ = c.repo.ReadText(c.name(entry)) // a folder or a missing file gives none, and is omitted
		}
		if isBuiltIn(settings) {
			// Inline, the library gets exactly the text that was looked at. If it takes that for a path after all, the
			// comment keeps it from being a URL.
			kept = append(kept, "#\n"+string(settings))
			continue
		}
		c.omitted = append(c.omitted, "a transformer")
		c.omitsChanges = true
	}
	return kept
}

func isBuiltIn(settings []byte) bool {
	if manifest.CheckAliases(settings) != nil {
		return false
	}
	decoder := yaml.NewDecoder(bytes.NewReader(settings))
	for count := 0; ; count++ {
		var transformer map[string]any
		err := decoder.Decode(&transformer)
		if err != nil {
			return errors.Is(err, io.EOF) && count > 0
		}
		if transformer["apiVersion"] != konfig.BuiltinPluginApiVersion || holdsURL(transformer) {
			return false
		}
	}
}

func holdsURL(value any) bool {
	switch typed := value.(type) {
	case string:
		lower := strings.ToLower(typed)
		return strings.Contains(lower, "http:") || strings.Contains(lower, "https:")
	case []any:
		return slices.ContainsFunc(typed, holdsURL)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(typed)), holdsURL)
	case map[any]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(typed)), holdsURL)
	default:
		return false
	}
}
