// Command plumbline checks Karpenter's objects in files and clusters.
package main

import (
	"context"
	"os"
	"runtime/debug"
	_ "time/tzdata" // for --timezone on Windows and in a bare image

	"github.com/plumbline-k8s/plumbline/internal/command/cli"
	"github.com/plumbline-k8s/plumbline/internal/source/scratch"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
)

func main() {
	// Parsing YAML makes much garbage and keeps little, so at the default the collector would run all the time.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(250)
	}
	tree.ServeIfChild()
	scratch.RemoveOnInterrupt()
	os.Exit(cli.Run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}
