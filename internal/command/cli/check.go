package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/check"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/source/gitref"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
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
	exclude, values []string
	environment     string
	// skipFreePods is set by the command, and is no flag.
	skipFreePods bool
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.exclude, "exclude", nil, "leave out the paths that match a `pattern`, such as 'docs/**' (may be repeated)")
	cmd.Flags().StringArrayVar(&f.values, "values", nil, "a values `file` for the Helm charts (may be repeated; the last wins)")
	cmd.Flags().StringVar(&f.environment, "environment", "", "judge only the environment of this `name`")
}

// settings adds the flags to what the configuration says.
func (f *sourceFlags) settings(configuration *config.Config) (tree.Settings, error) {
	if err := config.CheckPatterns(f.exclude); err != nil {
		return tree.Settings{}, fmt.Errorf("--exclude: %w", err)
	}
	settings := tree.Configured(configuration)
	settings.Exclude = append(settings.Exclude, f.exclude...)
	settings.Values = f.values
	settings.SkipFreePods = f.skipFreePods
	return settings, nil
}

func (f *inputFlags) register(cmd *cobra.Command) {
	releaseFlag(cmd, &f.release, "release", "the Karpenter `release`, such as aws/1.8.6 (default: the cluster's, or the newest known)")
	cmd.Flags().StringVar(&f.crds, "crds", "", "a `folder` of CRDs to validate against, for a release that is not known")
	cmd.Flags().BoolVar(&f.cluster, "cluster", false, "lay the files over the live cluster's objects")
	cmd.Flags().StringVar(&f.now, "now", "", "the `time` to judge a dump at, as 2026-03-02T15:04:05Z (default: now)")
	f.sourceFlags.register(cmd)
}

func (a *app) checkCommand() *cobra.Command {
	var flags inputFlags
	var strict, onlyChanged bool
	cmd := &cobra.Command{
		Use:   "check [PATH|-]...",
		Short: "Check files, or a cluster",
		Long:  "Check the Karpenter objects in files, folders or standard input (-).\nHelm charts, kustomizations and Terraform modules in a folder are rendered first.\nWith --cluster and no PATH, check the cluster's pools and overlays.",
		Example: `  plumbline check .
  plumbline check charts/pools --values prod.yaml
  helm template ./chart | plumbline check - --release aws/1.8.6
  plumbline check --cluster pool.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 && !flags.cluster && !onlyChanged {
				if !a.stdinHasData() {
					return errors.New("name a file or a folder, - for standard input, or --cluster")
				}
				paths = []string{"-"}
			}
			flags.skipFreePods = !flags.cluster
			run := a.check
			if onlyChanged {
				run = a.checkChanged
			}
			r, err := run(cmd.Context(), flags, paths)
			if err != nil {
				return err
			}
			r.Strict = strict
			return a.print(r)
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&onlyChanged, "changed", false, "read the whole working folder, and report only what concerns the named files, and those that the next commit deletes")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 for warnings too")
	a.formatFlag(cmd)
	return cmd
}

func (a *app) stdinHasData() bool {
	f, isFile := a.stdin.(*os.File)
	if !isFile {
		return a.stdin != nil
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}

func (a *app) check(ctx context.Context, flags inputFlags, paths []string) (*report.Report, error) {
	checker, err := a.load(ctx, flags, paths)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		return checker.Cluster(ctx)
	}
	return checker.Files(ctx)
}

func (a *app) checkChanged(ctx context.Context, flags inputFlags, files []string) (*report.Report, error) {
	if slices.Contains(files, "-") {
		return nil, errors.New("with --changed, name the files that changed")
	}
	deletes := len(gitref.StagedDeletions(ctx)) > 0
	if len(files) == 0 && !deletes {
		return new(report.Report), nil
	}
	changed := check.NewChanged(files)
	checker, err := a.load(ctx, flags, changed.Paths)
	if err != nil {
		return nil, err
	}
	r, err := checker.Files(ctx)
	if err != nil {
		return nil, err
	}
	checker.KeepChanged(r, changed)
	if deletes {
		err = checker.AddDeletions(ctx, r, changed)
	}
	return r, err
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
		fmt.Fprintln(a.stderr, standIn)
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
	}
	return request, err
}
