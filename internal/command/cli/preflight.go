package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/preflight"
	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
)

type preflightFlags struct {
	sourceFlags
	from, to, crds, toCRDs, crdsOf, kubernetes string
	strict                                     bool
}

func (a *app) preflightCommand() *cobra.Command {
	var flags preflightFlags
	cmd := &cobra.Command{
		Use:   "preflight --to RELEASE [PATH|-]...",
		Short: "Report what an upgrade or a downgrade would break",
		Long:  "Report what a move to another Karpenter release would break, and the steps to take.\nWith no PATH, it reads the live cluster, and changes nothing.",
		Example: `  plumbline preflight --to 1.8.6
  plumbline preflight --from aws/1.9.0 --to aws/1.8.6 karpenter/`,
		RunE: func(cmd *cobra.Command, args []string) error {
			paths := flags.paths(args)
			r, err := a.preflight(cmd, flags, paths)
			if err != nil {
				return err
			}
			r.Strict = flags.strict
			return a.print(r)
		},
	}
	releaseFlag(cmd, &flags.to, "to", "the `release` to move to, such as aws/1.8.6")
	releaseFlag(cmd, &flags.from, "from", "the `release` in use (default: the running controller's)")
	releaseFlag(cmd, &flags.crdsOf, "crds-of", "for files: the `release` whose CRDs are installed, if it is not the controller's")
	cmd.Flags().StringVar(&flags.toCRDs, "to-crds", "", "a `folder` with the target's CRDs, for a release that is not known")
	cmd.Flags().StringVar(&flags.crds, "crds", "", "for files: a `folder` with the CRDs in use")
	cmd.Flags().StringVar(&flags.kubernetes, "kubernetes", "", "for files: the cluster's `version`, such as 1.33")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "exit with 1 for warnings too")
	flags.register(cmd)
	a.formatFlag(cmd)
	return cmd
}

// preflight reads the paths, or else the cluster.
func (a *app) preflight(cmd *cobra.Command, flags preflightFlags, paths []string) (*report.Report, error) {
	if flags.to == "" && flags.toCRDs == "" {
		return nil, errors.New("name the release to move to with --to")
	}
	if len(paths) == 0 && flags.crds+flags.crdsOf+flags.kubernetes != "" {
		return nil, errors.New("--crds, --crds-of and --kubernetes are for files; a cluster tells its own")
	}
	if err := a.checkNoCluster("leave out the paths to check the cluster"); err != nil && len(paths) > 0 {
		return nil, err
	}
	settings, err := config.Load(a.sources)
	if err != nil {
		return nil, err
	}
	move, err := flags.move(settings)
	if err != nil {
		return nil, err
	}
	request, err := a.request(settings, inputFlags{sourceFlags: flags.sourceFlags, crds: flags.crds, cluster: len(paths) == 0}, paths)
	if err != nil {
		return nil, err
	}
	if flags.from != "" {
		from, err := parseRelease(flags.from, flags.crds, "--crds")
		// In a cluster the release in use need not be known, since its CRDs are there.
		if err != nil && (len(paths) > 0 || from.IsZero()) {
			return nil, err
		}
		request.NameRelease(from, "--from")
	}
	return move.Run(cmd.Context(), request)
}

func (f preflightFlags) move(settings *config.Config) (move preflight.Move, err error) {
	move.Engine = settings.Engine
	move.To, err = parseRelease(f.to, f.toCRDs, "--to-crds")
	if err == nil && f.toCRDs != "" {
		move.ToCRDs, err = crdcheck.Load(f.toCRDs)
	}
	if err == nil {
		move.CRDsOf, err = config.KnownRelease(f.crdsOf)
	}
	if err == nil && f.kubernetes != "" {
		move.Kubernetes, err = cluster.ParseMinor(f.kubernetes)
	}
	return move, err
}
