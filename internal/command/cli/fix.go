package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/fix"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
)

type fixFlags struct {
	sourceFlags
	mode  string
	write bool
}

func (a *app) fixCommand() *cobra.Command {
	var flags fixFlags
	cmd := &cobra.Command{
		Use:     "fix --to RELEASE PATH...",
		Short:   "Strip from source files what a release does not allow",
		Long:    "Make in source files the changes that the webhook's stripping makes in a cluster.\nThe diff goes to standard output and the reasons to standard error. Nothing is written without --write.",
		Example: "  plumbline fix --to aws/1.8.6 karpenter/ --write",
		RunE: func(cmd *cobra.Command, args []string) error {
			paths := flags.paths(args)
			return a.fix(cmd.Context(), flags, paths)
		},
	}
	releaseFlag(cmd, &a.sources.Target, "to", "the `release` that must accept the files")
	cmd.Flags().StringVar(&flags.mode, "strip", "", "the stripping `mode`: lossless, standard or all (default: the configured one)")
	cmd.Flags().BoolVar(&flags.write, "write", false, "rewrite the files")
	flags.register(cmd)
	return cmd
}

func (a *app) planFix(ctx context.Context, flags fixFlags, paths []string) ([]fix.Rewrite, *report.Report, error) {
	settings, err := config.Load(a.sources)
	if err == nil && a.sources.Target == "" {
		for _, environment := range settings.Environments {
			if environment.Name == flags.environment {
				settings.Target = cmp.Or(environment.Target, settings.Target)
			}
		}
	}
	switch {
	case err != nil:
	case a.clusterFlag() != "":
		err = a.checkNoCluster("leave it out")
	case settings.Target.IsZero():
		err = errors.New("name the release with --to")
	case len(paths) == 0 || slices.Contains(paths, "-"):
		err = errors.New("name the files or folders to fix")
	case flags.mode != "":
		settings.Strip, err = mutate.ParseMode(flags.mode)
	}
	if err != nil {
		return nil, nil, err
	}
	sources, err := flags.settings(settings)
	if err != nil {
		return nil, nil, err
	}
	a.progress.Say("Reading the files")
	return fix.Plan(ctx, inventory.Request{Paths: paths, Sources: sources, Environment: flags.environment}, settings)
}

func (a *app) fix(ctx context.Context, flags fixFlags, paths []string) error {
	rewrites, r, err := a.planFix(ctx, flags, paths)
	if err != nil {
		return err
	}
	for _, rewrite := range rewrites {
		fmt.Fprint(a.stdout, a.screen.PaintDiff(rewrite.Diff))
	}
	files := text.Count(len(rewrites), "file")
	switch {
	case len(rewrites) == 0:
		r.Verdict = "No file was changed."
	case flags.write:
		err = fix.Write(rewrites)
		r.Verdict = "Changed " + files + "."
	default:
		r.Verdict = "Nothing was written: pass --write to change " + files + "."
	}
	if err != nil {
		return err
	}
	a.stdout, a.screen = a.stderr, a.errorScreen
	return a.print(r)
}
