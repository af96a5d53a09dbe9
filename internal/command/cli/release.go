package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

func releaseFlag(cmd *cobra.Command, value *string, name, usage string) {
	cmd.Flags().StringVar(value, name, "", usage)
	complete(cmd, name, knownReleases)
}

func knownReleases() []string {
	var names []string
	for _, id := range release.Providers() {
		for _, r := range release.All(id) {
			names = append(names, r.ID.String())
		}
	}
	return names
}

// parseRelease reads a flag's release, which must be known unless its CRDs were given with crdsFlag.
func parseRelease(written, crds, crdsFlag string) (release.ID, error) {
	id, err := config.KnownRelease(written)
	if errors.As(err, new(*release.UnknownError)) {
		if crds != "" {
			return id, nil
		}
		err = fmt.Errorf("%w; if it is right, pass its CRDs with %s", err, crdsFlag)
	}
	return id, err
}

// tellOfStandIns says which patch releases are judged as a neighbour. Preflight says so in its report.
func (a *app) tellOfStandIns(cmd *cobra.Command) {
	flag := cmd.Flags().Lookup("release")
	if flag == nil && a.sources.Target == "" {
		return
	}
	written := a.sources.Target
	if flag != nil {
		written = flag.Value.String()
	}
	// What is wrong with the flag or the configuration is for the command to report.
	id, _ := release.Parse(written)
	named := []release.ID{id}
	if written == "" && a.sources.File != "" {
		named = configuredReleases(a.sources)
	}
	for _, id := range named {
		if sentence := id.StandIn(""); sentence != "" && !id.IsZero() {
			a.tell(sentence)
		}
	}
}

func configuredReleases(sources config.Sources) []release.ID {
	settings, err := config.Load(sources)
	if err != nil {
		return nil
	}
	named := []release.ID{settings.Release}
	for _, environment := range settings.Environments {
		named = append(named, environment.Release)
	}
	return slices.Compact(named)
}
