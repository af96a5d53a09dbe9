// Package cli holds the commands of plumbline: their flags, and the wiring behind them.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/report"
	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/internal/version"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// The exit statuses.
const (
	exitClean = iota
	exitFindings
	exitCannotRun
)

// errFindings ends a command that has printed why it failed.
var errFindings = errors.New("errors were found")

// app is what the commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	// screen is that of stdout, and errorScreen that of stderr.
	screen, errorScreen terminal.Screen
	progress            *terminal.Progress

	sources        config.Sources
	access         cluster.Access
	format, colour string
	// context is the kubeconfig's name for the cluster, once one has been connected to.
	context string
}

// Run runs the command line, whose first word is the program, and returns the exit status.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	progress := terminal.NewProgress(stderr, terminal.Of(stderr, "never"))
	defer progress.Clear()
	output := &watchedWriter{Writer: stdout, progress: progress}
	a := &app{stdin: stdin, stdout: output, stderr: &watchedWriter{Writer: stderr, progress: progress}, progress: progress, format: "text"}
	root := &cobra.Command{
		Use: "plumbline", Short: "Find what Karpenter accepts and then fails on", Version: version.String(),
		Long:          "Plumbline finds what Karpenter accepts and then fails on.\n\nExit status: 0 no error, 1 errors found, 2 could not run.",
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.Contains(terminal.ColourModes(), a.colour) {
				return fmt.Errorf("--color takes %s", text.Or(terminal.ColourModes()))
			}
			a.screen, a.errorScreen = terminal.Of(stdout, a.colour), terminal.Of(stderr, a.colour)
			if err := a.findConfig(cmd); err != nil {
				return err
			}
			a.tellOfStandIns(cmd)
			return report.CheckFormat(a.format)
		},
	}
	program := filepath.Base(args[0])
	args = args[1:]
	if strings.HasPrefix(program, "kubectl") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl plumbline"}
	}
	// kubectl asks a program of this name for a plugin's completions.
	if strings.HasPrefix(program, "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.sources.File, "config", "", "the configuration `file`, shared with the webhook (default: plumbline.yaml, here or above in the repository)")
	flags.StringVar(&a.sources.Catalog, "catalog", "", "a `file` of instance types, in place of the built-in EC2 catalog")
	flags.StringVar(&a.colour, "color", "auto", "`when` to use colour: "+text.Or(terminal.ColourModes()))
	complete(root, "color", terminal.ColourModes)
	a.registerClusterFlags(root)
	root.AddCommand(a.checkCommand(), a.diffCommand(), a.preflightCommand(), a.explainCommand(), a.fixCommand(), a.rescueCommand(), a.rulesCommand(), a.versionCommand())
	a.completeEnvironments(root)
	fitHelp(root, terminal.Of(stdout, "never"))
	root.SetArgs(args)
	root.SetOut(output)
	root.SetErr(a.stderr)
	err := root.ExecuteContext(ctx)
	if output.failure != nil {
		err = fmt.Errorf("the output is not complete: %w", output.failure)
	}
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		if a.context != "" && errors.Is(err, context.DeadlineExceeded) {
			err = errors.New("the cluster did not answer in time; raise --request-timeout")
		}
		if a.context != "" {
			err = fmt.Errorf("%w (context %s)", err, a.context)
		}
		a.tell("plumbline: " + strings.Join(strings.Fields(err.Error()), " "))
		return exitCannotRun
	}
}

func fitHelp(root *cobra.Command, screen terminal.Screen) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", fmt.Sprint(".FlagUsagesWrapped ", screen.Width)))
	for _, cmd := range root.Commands() {
		cmd.Long = screen.Wrap("", cmd.Long, 0)
	}
}

// findConfig leaves an empty --config as it is, which is how to do without the file.
func (a *app) findConfig(cmd *cobra.Command) (err error) {
	if !cmd.Flags().Changed("config") {
		a.sources.File, err = config.Find()
		a.sources.IsFound = true
	}
	return err
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version, and the Karpenter releases that it knows", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Fprintln(a.stdout, "plumbline", version.String())
			for _, id := range release.Providers() {
				all := release.All(id)
				fmt.Fprintf(a.stdout, "knows %s to %s (%d releases)\n", all[0].ID, all[len(all)-1].ID.Version(), len(all))
			}
		},
	}
}

func (a *app) formatFlag(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&a.format, "output", "o", "text", "the `format`: "+text.Or(report.Formats()))
	complete(cmd, "output", report.Formats)
}
