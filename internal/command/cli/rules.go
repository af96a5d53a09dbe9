package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/rulebook"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func (a *app) rulesCommand() *cobra.Command {
	var all bool
	var names []string
	for _, rule := range validate.Rules() {
		names = append(names, rule.Name)
	}
	cmd := &cobra.Command{
		Use: "rules [NAME]", Short: "List the rules, or describe one", Args: cobra.MaximumNArgs(1), ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 1:
				rule, err := validate.Lookup(args[0])
				if err != nil {
					return err
				}
				fmt.Fprint(a.stdout, rulebook.Describe(rule, a.screen))
			case all:
				fmt.Fprint(a.stdout, rulebook.Whole(a.screen))
			default:
				fmt.Fprint(a.stdout, rulebook.List(a.screen))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "describe every rule, as docs/rules.md does")
	return cmd
}
