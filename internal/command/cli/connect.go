package cli

import (
	"fmt"
	"net/http"
	"path"

	"github.com/spf13/cobra"

	"github.com/plumbline-k8s/plumbline/internal/command/terminal"
	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

func (a *app) registerClusterFlags(root *cobra.Command) {
	flags, overrides := root.PersistentFlags(), &a.access.Overrides
	flags.StringVar(&a.access.Kubeconfig, "kubeconfig", "", "the kubeconfig `file`, as for kubectl")
	flags.StringVar(&overrides.CurrentContext, "context", "", "the `name` of the kubeconfig's context, as for kubectl")
	flags.StringVar(&overrides.AuthInfo.Impersonate, "as", "", "the `user` to read the cluster as, as for kubectl")
	flags.StringArrayVar(&overrides.AuthInfo.ImpersonateGroups, "as-group", nil, "a `group` of that user (may be repeated)")
	flags.StringVar(&overrides.Timeout, "request-timeout", "", "the `time` to wait for each request, such as 10s (default: 1m)")
	complete(root, "context", func() []string {
		_, all := a.access.Contexts()
		return all
	})
}

// clusterFlag returns one that was given and that only a cluster heeds, or "".
func (a *app) clusterFlag() string {
	switch given := &a.access.Overrides; {
	case given.CurrentContext != "":
		return "--context"
	case given.AuthInfo.Impersonate != "":
		return "--as"
	case len(given.AuthInfo.ImpersonateGroups) > 0:
		return "--as-group"
	}
	return ""
}

// checkNoCluster keeps a user who names a cluster from believing that it was read.
func (a *app) checkNoCluster(remedy string) error {
	if flag := a.clusterFlag(); flag != "" {
		return fmt.Errorf("%s is for a cluster, and this reads only files: %s", flag, remedy)
	}
	return nil
}

func (a *app) connect() (*cluster.Client, error) {
	restConfig, err := a.access.Config()
	if err != nil {
		return nil, err
	}
	a.context, _ = a.access.Contexts()
	// A login plugin may have a question, which the progress would draw over.
	if restConfig.ExecProvider == nil {
		a.progress.Say("Connecting to the cluster")
	}
	restConfig.Wrap(func(next http.RoundTripper) http.RoundTripper { return reportingTransport{next, a.progress} })
	return cluster.New(restConfig)
}

// reportingTransport shows what is being read.
type reportingTransport struct {
	next     http.RoundTripper
	progress *terminal.Progress
}

func (t reportingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.progress.Say("Reading the cluster: " + text.Line(path.Base(request.URL.Path)))
	return t.next.RoundTrip(request)
}
