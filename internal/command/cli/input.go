package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/internal/command/check"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/source/helm"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// inputFlags say what check and explain read, and against which release.
type inputFlags struct {
	release, crds, now string
	cluster            bool
	sourceFlags
}

// sourceFlags say how paths are read.
type sourceFlags struct {
	exclude, set []string
	environment  string
	// named is what -f and --values gave, in the order typed, since the last values file wins.
	named []namedFile
	// values are those of named that paths took for values files.
	values []string
	// skipFreePods is set by the command, and is no flag.
	skipFreePods bool
}

type namedFile struct {
	path     string
	isValues bool // from --values, and not from -f
}

// fileFlag is a flag that may be repeated, and shares its list with another.
type fileFlag struct {
	named    *[]namedFile
	isValues bool
}

func (fileFlag) Type() string   { return "stringArray" }
func (fileFlag) String() string { return "" }

func (f fileFlag) Set(path string) error {
	*f.named = append(*f.named, namedFile{path, f.isValues})
	return nil
}

// files returns what -f gave.
func (f *sourceFlags) files() (files []string) {
	for _, file := range f.named {
		if !file.isValues {
			files = append(files, file.path)
		}
	}
	return files
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.exclude, "exclude", nil, "leave out the paths that match a `pattern`, such as 'docs/**' (may be repeated)")
	cmd.Flags().Var(fileFlag{&f.named, true}, "values", "a values `file` for the Helm charts (may be repeated; the last wins)")
	cmd.Flags().StringArrayVar(&f.set, "set", nil, "a value for the Helm charts, as `key=value` (may be repeated)")
	cmd.Flags().VarP(fileFlag{&f.named, false}, "filename", "f", "a `path` to read, as for kubectl; or beside a PATH a values file, as for Helm")
	cmd.Flags().StringVar(&f.environment, "environment", "", "judge only the environment of this `name`")
}

// paths adds those of -f to the arguments. To Helm's users that flag means values, so what is in the file decides.
func (f *sourceFlags) paths(args []string) []string {
	paths := slices.Clone(args)
	for _, file := range f.named {
		if file.isValues || len(args) > 0 && holdsValues(file.path) {
			f.values = append(f.values, file.path)
		} else {
			paths = append(paths, file.path)
		}
	}
	return paths
}

// holdsValues is true as well of a file that is not there, which each side of a diff may have.
func holdsValues(file string) bool {
	if extension := strings.ToLower(filepath.Ext(file)); extension != ".yaml" && extension != ".yml" {
		return false
	}
	content, err := manifest.ReadText(file)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	var keys map[string]yaml.Node
	if yaml.Unmarshal(content, &keys) != nil || len(keys) == 0 {
		return !bytes.Contains(content, []byte("apiVersion")) // this only decides whose error it is
	}
	_, isObject := keys["apiVersion"]
	return !isObject
}

// settings adds the flags to what the configuration says.
func (f *sourceFlags) settings(configuration *config.Config) (tree.Settings, error) {
	if err := config.CheckPatterns(f.exclude); err != nil {
		return tree.Settings{}, fmt.Errorf("--exclude: %w", err)
	}
	for _, assignment := range f.set {
		if err := helm.CheckAssignments(assignment); err != nil {
			return tree.Settings{}, fmt.Errorf("--set: %w; write key=value", err)
		}
	}
	settings := tree.Configured(configuration)
	settings.Exclude = append(settings.Exclude, f.exclude...)
	settings.Values, settings.Set = f.values, f.set
	settings.SkipFreePods = f.skipFreePods
	return settings, nil
}

func (f *inputFlags) register(cmd *cobra.Command) {
	releaseFlag(cmd, &f.release, "release", "the Karpenter `release`, such as aws/1.8.6 (default: the one that the cluster or the repository has)")
	cmd.Flags().StringVar(&f.crds, "crds", "", "a `folder` of CRDs to validate against, for a release that is not known")
	cmd.Flags().BoolVar(&f.cluster, "cluster", false, "lay the files over the live cluster's objects")
	cmd.Flags().StringVar(&f.now, "now", "", "the `time` to judge a dump at, as 2026-03-02T15:04:05Z (default: now)")
	f.sourceFlags.register(cmd)
}

func (a *app) load(ctx context.Context, flags inputFlags, paths []string) (*check.Checker, error) {
	settings, err := config.Load(a.sources)
	if err != nil {
		return nil, err
	}
	request, err := a.request(settings, flags, paths)
	if err != nil {
		return nil, err
	}
	in, err := inventory.Read(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := in.Environments().CheckChoice(); err != nil {
		return nil, err
	}
	a.tellStandIn(in)
	return &check.Checker{Inventory: in, Engine: settings.Engine}, nil
}

// tellStandIn says which release takes the place of the running controller's, if that is a patch that the table lacks.
func (a *app) tellStandIn(in *inventory.Inventory) {
	if in.Installed == nil || in.Controller == nil || !in.Release.IsZero() {
		return
	}
	if standIn := in.Controller.Version.StandIn(in.Installed.Schema.Provider()); standIn != "" {
		a.tell(standIn)
	}
}

// request turns the settings and the flags into what the inventory is to read.
func (a *app) request(settings *config.Config, flags inputFlags, paths []string) (inventory.Request, error) {
	request := inventory.Request{
		Paths: paths, Stdin: a.stdin, Environment: flags.environment, Now: time.Now(),
		Release: settings.Release, ReleaseFrom: settings.File, ConfigFile: settings.File, Target: settings.Target, MinValuesPolicy: settings.MinValuesPolicy,
	}
	var err error
	request.Sources, err = flags.settings(settings)
	if err != nil {
		return request, err
	}
	if flags.release != "" {
		named, err := parseRelease(flags.release, flags.crds, "--crds")
		if err != nil {
			return request, err
		}
		request.NameRelease(named, "--release")
	}
	if flags.now != "" {
		if request.Now, err = time.Parse(time.RFC3339, flags.now); err != nil {
			return request, fmt.Errorf("--now: %s is not a time such as 2026-03-02T15:04:05Z", text.Quote(flags.now))
		}
	}
	if flags.crds != "" {
		request.CRDs, err = crdcheck.Load(flags.crds)
		if err != nil {
			return request, err
		}
	}
	if flags.cluster {
		request.Client, err = a.connect()
		return request, err
	}
	if !slices.Contains(paths, "-") { // whatever writes the input may be using the terminal
		a.progress.Say("Reading and checking the files")
	}
	return request, a.checkNoCluster("add --cluster")
}
