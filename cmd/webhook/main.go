// Command webhook is the admission webhook for Karpenter's NodePools, NodeClaims and NodeOverlays.
package main

import (
	"flag"
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/plumbline-k8s/plumbline/internal/version"
	"github.com/plumbline-k8s/plumbline/internal/webhook/server"
)

func main() {
	var options server.Options
	flags := flag.NewFlagSet("webhook", flag.ExitOnError)
	options.Register(flags)
	showVersion := flags.Bool("version", false, "print the version")
	_ = flags.Parse(os.Args[1:]) // it exits on an error
	if *showVersion {
		fmt.Println("webhook", version.String())
		return
	}
	if os.Getenv("GOGC") == "" {
		go paceCollector()
	}
	if err := server.Run(signals.SetupSignalHandler(), options); err != nil {
		fmt.Fprintln(os.Stderr, "webhook:", err)
		os.Exit(2)
	}
}
