// Package config reads the one configuration file that serves both programs.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

const formatVersion = 1

type file struct {
	Version                      int               `yaml:"version"`
	Rules                        map[string]string `yaml:"rules"`
	WarnOnly                     bool              `yaml:"warnOnly"`
	ExemptUsers                  []string          `yaml:"exemptUsers"`
	KarpenterUsers               []string          `yaml:"karpenterUsers"`
	Strip                        string            `yaml:"strip"`
	Release                      string            `yaml:"release"`
	TargetRelease                string            `yaml:"targetRelease"`
	OverlaysReadPoolRequirements bool              `yaml:"overlaysReadPoolRequirements"`
	MinValuesPolicy              string            `yaml:"minValuesPolicy"`
	Catalog                      string            `yaml:"catalog"`
	Exclude                      []string          `yaml:"exclude"`
	Environments                 []environment     `yaml:"environments"`
}

var keys = strings.Fields("version rules warnOnly exemptUsers karpenterUsers strip release targetRelease overlaysReadPoolRequirements minValuesPolicy catalog exclude environments")

// Config is a checked configuration.
type Config struct {
	Engine *validate.Engine
	Policy validate.Policy
	Strip  mutate.Mode
	// Release and Target are zero where they are not set.
	Release, Target release.ID
	// MinValuesPolicy is empty unless it takes the place of the controller's.
	MinValuesPolicy model.MinValuesPolicy
	// Exclude holds patterns of paths that are not read. Folder is the configuration file's, which they may start from.
	Exclude      []string
	Folder, File string
	Environments []Environment
}

// Sources says where the configuration comes from. Catalog and Target are flags, which override the file.
type Sources struct {
	File, Catalog, Target string
	// IsFound is true where nobody has named the File, so that it may name no file outside the repository.
	IsFound bool
}

// Load reads and checks the configuration. With no File, it gives the defaults.
func Load(sources Sources) (*Config, error) {
	config, err := load(sources)
	if err != nil && sources.File != "" {
		return nil, fmt.Errorf("config %s: %w", sources.File, err)
	}
	return config, err
}

func load(sources Sources) (*Config, error) {
	var f file
	if sources.File != "" {
		if err := f.read(sources.File); err != nil {
			return nil, err
		}
	}
	folder := filepath.Dir(sources.File)
	readCatalog := manifest.ReadText
	if sources.IsFound && sources.Catalog == "" {
		readCatalog = readConfined
	}
	f.Catalog = cmp.Or(sources.Catalog, pathFrom(folder, f.Catalog))
	f.TargetRelease = cmp.Or(sources.Target, f.TargetRelease)
	config, err := f.build(readCatalog)
	if err != nil {
		return nil, err
	}
	if err := CheckPatterns(f.Exclude); err != nil {
		return nil, fmt.Errorf("exclude: %w", err)
	}
	config.Exclude = f.Exclude
	config.Folder = folder
	config.File = sources.File
	config.Environments, err = buildEnvironments(f.Environments, folder)
	return config, err
}

// pathFrom resolves a path that is written in a file in the folder.
func pathFrom(folder, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

var (
	unknownKey = regexp.MustCompile(`line (\d+): field (.*) not found in type (\S+)`)
	wrongType  = regexp.MustCompile(`line (\d+): cannot unmarshal .* into (\S+)`)
	expected   = map[string]string{
		"[]string": "a list, such as [a, b]", "map[string]string": "rule names with their levels, such as {limit: error}",
		"bool": "true or false", "int": "a number", "string": "one value", "config.file": "keys with their values, such as warnOnly: true",
		"[]config.environment": "a list, such as [{name: prod, paths: [clusters/prod]}]", "config.environment": "an environment, such as {name: prod, paths: [clusters/prod]}",
	}
)

func (f *file) read(path string) error {
	data, err := manifest.ReadText(path)
	if err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	// Later documents add to the first, so that none is passed over in silence.
	for err == nil {
		err = decoder.Decode(f)
	}
	if parts := unknownKey.FindStringSubmatch(err.Error()); parts != nil {
		known := keys
		if parts[3] == "config.environment" {
			known = environmentKeys
		}
		hint := cmp.Or(text.DidYouMean(parts[2], known), " The keys are "+strings.Join(known, ", ")+".")
		return fmt.Errorf("line %s: there is no key %s.%s", parts[1], text.Quote(parts[2]), hint)
	}
	if parts := wrongType.FindStringSubmatch(err.Error()); parts != nil && expected[parts[2]] != "" {
		return fmt.Errorf("line %s: this must be %s", parts[1], expected[parts[2]])
	}
	if !errors.Is(err, io.EOF) {
		return errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	if cmp.Or(f.Version, formatVersion) != formatVersion {
		return fmt.Errorf("it has version %d, and this Plumbline reads version %d", f.Version, formatVersion)
	}
	return nil
}

// level undoes what Helm, which reads YAML 1.1, makes of an unquoted off.
func level(written string) string {
	if written = strings.ToLower(strings.TrimSpace(written)); written == "false" {
		return "off"
	}
	return written
}

func (f *file) build(readCatalog func(string) ([]byte, error)) (*Config, error) {
	policy := validate.Policy{Rules: map[string]finding.Severity{}, WarnOnly: f.WarnOnly, ExemptUsers: f.ExemptUsers, KarpenterUsers: f.KarpenterUsers}
	for name, written := range f.Rules {
		policy.Rules[name] = finding.Severity(level(written))
	}
	if f.KarpenterUsers == nil {
		policy.KarpenterUsers = []string{"system:serviceaccount:kube-system:karpenter", "system:serviceaccount:karpenter:karpenter"}
	}
	options := validate.Options{Policy: policy, OverlaysReadPoolRequirements: f.OverlaysReadPoolRequirements}
	c := &Config{Policy: policy}
	if strings.EqualFold(f.MinValuesPolicy, "BestEffort") {
		c.MinValuesPolicy = model.MinValuesBestEffort
	}
	if c.MinValuesPolicy == "" && !strings.EqualFold(cmp.Or(f.MinValuesPolicy, "Strict"), "Strict") {
		return nil, fmt.Errorf("minValuesPolicy is %s: use Strict or BestEffort", text.Quote(f.MinValuesPolicy))
	}
	var err error
	if c.Strip, err = mutate.ParseMode(level(cmp.Or(f.Strip, string(mutate.Standard)))); err != nil {
		return nil, fmt.Errorf("strip: %w", err)
	}
	if c.Release, err = KnownRelease(f.Release); err != nil {
		return nil, fmt.Errorf("release: %w", err)
	}
	if c.Target, err = KnownRelease(f.TargetRelease); err != nil {
		return nil, fmt.Errorf("the target release: %w", err)
	}
	if options.Catalog, err = loadCatalog(f.Catalog, readCatalog); err != nil {
		return nil, fmt.Errorf("catalog %s: %w", f.Catalog, err)
	}
	c.Engine, err = validate.New(options)
	return c, err
}

// KnownRelease parses a release whose minor version must be in the table. The empty string gives the zero ID.
func KnownRelease(written string) (release.ID, error) {
	if written == "" {
		return release.ID{}, nil
	}
	id, err := release.Parse(written)
	if err != nil {
		return id, err
	}
	return id, id.Supported()
}

func loadCatalog(path string, read func(string) ([]byte, error)) (*catalog.Catalog, error) {
	if path == "" {
		return catalog.BuiltIn(), nil
	}
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	parsed, err := catalog.Parse(data)
	if err != nil {
		return nil, err
	}
	return parsed.OrBuiltIn(), nil
}
