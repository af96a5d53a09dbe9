// Package version tells which build is running.
package version

import "runtime/debug"

// Source is the repository, whose docs reports link to. The linker sets a fork's.
var Source = "https://github.com/plumbline-k8s/plumbline"

// linked is set by the linker in release builds.
var linked string

// String returns the release's version, else the module's.
func String() string {
	if linked != "" {
		return linked
	}
	info, known := debug.ReadBuildInfo()
	if !known {
		return ""
	}
	return info.Main.Version
}
