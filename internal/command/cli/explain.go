package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/explain"
	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

type explainFlags struct {
	inputFlags
	zone, date, namespace, format string
	namesTypes                    bool
}

var explainFormats = []string{"text", "json"}

func (a *app) explainCommand() *cobra.Command {
	var flags explainFlags
	cmd := &cobra.Command{
		Use:   "explain [KIND/NAME] [PATH|-]...",
		Short: "Explain a workload, a node, a pool or an overlay",
		Long: "Explain a workload, a node, a pool or an overlay. With no name, show the order in which Karpenter tries the pools.\n" +
			"KIND is nodepool, nodeoverlay, node, nodeclaim, pod, deployment, statefulset, job, cronjob, daemonset, or any other kind that has pods.\n" +
			"With no PATH, it reads the live cluster.",
		Example: `  plumbline explain deployment/cart -n shop
  plumbline explain deployment/cart karpenter/ apps/
  plumbline explain nodepool/web karpenter/ --timezone Europe/Oslo
  plumbline explain node/ip-10-0-1-7
  plumbline explain nodeoverlay/savings-plan -o json
  plumbline explain karpenter/`,
		ValidArgsFunction: a.completeSubject,
		RunE:              func(cmd *cobra.Command, args []string) error { return a.explain(cmd.Context(), flags, args) },
	}
	flags.register(cmd)
	cmd.Flags().StringVarP(&flags.namespace, "namespace", "n", "", "the workload's `namespace`, where its name is not unique")
	cmd.Flags().StringVarP(&flags.format, "output", "o", "text", "the `format`: "+text.Or(explainFormats))
	cmd.Flags().BoolVar(&flags.namesTypes, "types", false, "list the instance types by name")
	cmd.Flags().StringVar(&flags.zone, "timezone", "UTC", "the time `zone` of the budget timeline, such as Europe/Oslo or Local")
	cmd.Flags().StringVar(&flags.date, "date", "", "the first `day` of the timeline, as 2026-03-02 (default: today)")
	complete(cmd, "output", func() []string { return explainFormats })
	complete(cmd, "namespace", func() []string { return a.names(cmd.Root().Context(), "/api/v1/namespaces", cluster.Query{}, "") })
	return cmd
}

func (a *app) explain(ctx context.Context, flags explainFlags, args []string) error {
	if !slices.Contains(explainFormats, flags.format) {
		return fmt.Errorf("explain has no format %s: use %s", text.Quote(flags.format), text.Or(explainFormats))
	}
	wanted, paths, err := splitSubject(args, flags)
	if err != nil {
		return err
	}
	paths = flags.paths(paths)
	flags.cluster = flags.cluster || len(paths) == 0
	checker, err := a.load(ctx, flags.inputFlags, paths)
	if err != nil {
		return err
	}
	question := explain.Question{
		Inventory: checker.Inventory, Engine: checker.Engine, Subject: wanted, NamesTypes: flags.namesTypes,
		Warn: a.tell,
	}
	if question.Start, err = weekStart(flags.zone, flags.date, checker.Now); err != nil {
		return err
	}
	answer, err := question.Answer(ctx)
	if err != nil {
		return err
	}
	if flags.format == "json" {
		err = explain.WriteJSON(a.stdout, answer)
	} else {
		err = explain.WriteText(a.stdout, answer, a.screen)
	}
	if err != nil {
		return err
	}
	a.tellContext()
	if len(checker.Unreadable) > 0 {
		return errFindings
	}
	return nil
}

func weekStart(zone, date string, now time.Time) (time.Time, error) {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return time.Time{}, fmt.Errorf("%w: use a name such as Europe/Oslo", err)
	}
	if date == "" {
		return now.In(location), nil
	}
	start, err := time.ParseInLocation(time.DateOnly, date, location)
	if err != nil {
		return start, fmt.Errorf("%s is not a date such as 2026-03-02", text.Quote(date))
	}
	return start, nil
}
