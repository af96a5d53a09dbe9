package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/diff"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
)

func (a *app) diffCommand() *cobra.Command {
	var flags inputFlags
	var ref string
	var strict bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW | --git REF [PATH]...",
		Short: "Say what a change does to nodes and workloads",
		Long: "Compare two files or folders, or the working folder with a Git commit. It needs no cluster.\n" +
			"It reports new faults, stranded workloads, removed pools and replaced nodes. Only a new error gives the exit status 1.",
		Example: "  plumbline diff --git origin/main\n  plumbline diff --git HEAD karpenter/ apps/ -o markdown\n  plumbline diff old.yaml new.yaml",
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("git") && len(args) == 0 && slices.ContainsFunc(flags.files(), holdsValues) {
				args = []string{"."}
			}
			paths := flags.paths(args)
			settings, err := config.Load(a.sources)
			if err != nil {
				return err
			}
			request, err := a.request(settings, flags, paths)
			if err != nil {
				return err
			}
			differ := diff.Differ{Engine: settings.Engine}
			var r *report.Report
			if cmd.Flags().Changed("git") {
				r, err = differ.WithCommit(cmd.Context(), request, ref)
			} else {
				r, err = diffPaths(cmd.Context(), differ, request)
			}
			if err != nil {
				return err
			}
			r.Strict = strict
			return a.print(r)
		},
	}
	flags.register(cmd)
	cmd.Flags().Lookup("cluster").Usage = "count nodes and pods in the live cluster"
	cmd.Flags().StringVar(&ref, "git", "", "compare the working folder with where it left this `commit`, such as origin/main")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 for warnings too")
	a.formatFlag(cmd)
	return cmd
}

func diffPaths(ctx context.Context, differ diff.Differ, request inventory.Request) (*report.Report, error) {
	if len(request.Paths) != 2 {
		return nil, errors.New("name the old and the new file or folder, or a commit with --git")
	}
	if request.Paths[0] == "-" && request.Paths[1] == "-" {
		return nil, errors.New("only one side can be standard input")
	}
	before, after := diff.Sides(request, request.Paths[0], request.Paths[1])
	return differ.Read(ctx, before, after)
}
