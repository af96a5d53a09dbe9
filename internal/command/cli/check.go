package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/check"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/gitref"
)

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
		RunE: func(cmd *cobra.Command, args []string) error {
			paths := flags.paths(args)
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
