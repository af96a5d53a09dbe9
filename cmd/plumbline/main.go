// Command plumbline checks Karpenter's objects in files and clusters.
package main

import (
	"context"
	"os"
	_ "time/tzdata" // for --timezone on Windows and in a bare image

	"github.com/plumbline-k8s/plumbline/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args, os.Stdin, os.Stdout, os.Stderr))
}
