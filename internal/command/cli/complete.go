package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// complete offers a flag's values.
func complete(cmd *cobra.Command, flag string, values func() []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) { // the flag was just added
		return values(), cobra.ShellCompDirectiveNoFileComp
	})
}

// completeEnvironments offers the declared ones. Finding the others would take reading the repository.
func (a *app) completeEnvironments(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if cmd.Flags().Lookup("environment") == nil {
			continue
		}
		complete(cmd, "environment", func() (names []string) {
			_ = a.findConfig(cmd) // a prompt has no place for an error
			if settings, err := config.Load(a.sources); err == nil {
				for _, environment := range settings.Environments {
					names = append(names, environment.Name)
				}
			}
			return names
		})
	}
}

// subjectCollections says where a cluster lists the kinds of explain that are not workloads with a controller.
var subjectCollections = map[string]string{
	model.NodePool: "/apis/karpenter.sh/v1/nodepools", model.NodeClaim: "/apis/karpenter.sh/v1/nodeclaims",
	model.NodeOverlay: "/apis/karpenter.sh/v1alpha1/nodeoverlays", model.NodeKind: "/api/v1/nodes",
	model.PodKind: "/api/v1/pods", model.DaemonSetKind: "/apis/apps/v1/daemonsets",
}

// completeSubject offers the kinds, and after the slash the cluster's names.
func (a *app) completeSubject(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	word, _, hasKind := strings.Cut(typed, "/")
	if subject := subjectOfKind(word); len(args) == 0 && hasKind && subject.Kind != "" {
		var query cluster.Query
		if namespace := cmd.Flag("namespace").Value.String(); namespace != "" && subject.IsWorkload() {
			query.Fields = fields.OneTermEqualSelector("metadata.namespace", namespace).String()
		}
		return a.names(cmd.Context(), cmp.Or(subject.Collection, subjectCollections[subject.Kind]), query, word+"/"), cobra.ShellCompDirectiveNoFileComp
	}
	kinds := slices.DeleteFunc(strings.Fields("nodepool/ nodeoverlay/ nodeclaim/ node/ deployment/ statefulset/ daemonset/ job/ cronjob/ pod/"),
		func(kind string) bool { return len(args) > 0 || !strings.HasPrefix(kind, typed) })
	if len(kinds) == 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return kinds, cobra.ShellCompDirectiveNoSpace
}

// names returns what it can list in the time that someone waits at a prompt.
func (a *app) names(ctx context.Context, collection string, query cluster.Query, prefix string) (names []string) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	client, err := a.connect()
	if err != nil {
		return nil
	}
	query.MetadataOnly = true
	objects, _ := client.Objects(ctx, collection, query) // a prompt has no place for an error
	for _, o := range objects {
		names = append(names, prefix+text.Line(o.Name))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
