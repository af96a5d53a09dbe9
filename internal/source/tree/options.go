package tree

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Options say what to read.
type Options struct {
	// Paths are files, folders, or "-" for Stdin.
	Paths []string
	Stdin io.Reader
	// Release is the one that charts find installed, unless their environment has its own.
	Release release.ID
	Settings
}

// Settings say how paths are read.
type Settings struct {
	// Dir takes the place of the working folder, for every relative path and pattern. It may be empty.
	Dir string
	// Exclude holds patterns of paths that are not read.
	Exclude []string
	// Values are files for the charts.
	Values []string
	// Set holds assignments for the charts, which come after all files.
	Set          []string
	Environments []config.Environment
	// MayLackValues passes over a values file that does not exist, as in an old commit.
	MayLackValues bool
	// HidesIgnored keeps what Git ignores from charts, kustomizations and Terraform too, as it is from a commit.
	HidesIgnored bool
	// SkipFreePods passes over the files in a folder whose pods can run on any node. Without a cluster, check has nothing
	// to say of them.
	SkipFreePods bool
	// AsWritten reads files as they are written, so that they can be edited: no kustomization is built, and no
	// marker such as <ZONE> is replaced.
	AsWritten bool
}

// Configured returns the configuration's exclusions and environments.
func Configured(configuration *config.Config) Settings {
	settings := Settings{Exclude: slices.Clone(configuration.Exclude), Environments: slices.Clone(configuration.Environments)}
	for _, pattern := range configuration.Exclude {
		settings.Exclude = append(settings.Exclude, filepath.Join(configuration.Folder, pattern))
	}
	return settings
}

// resolve turns a path in the options into one that can be opened.
func (o Settings) resolve(written string) string {
	if o.Dir == "" || filepath.IsAbs(written) {
		return written
	}
	return filepath.Join(o.Dir, written)
}

// Layout answers questions about the paths that documents have.
type Layout struct {
	workDir, base string
	exclude       []string
	// literal and patterns map the environments' paths to their indexes in the options.
	literal  map[string][]int
	patterns map[string][]int
}

// NewLayout prepares the options' patterns.
func NewLayout(o Settings) *Layout {
	l := &Layout{literal: map[string][]int{}, patterns: map[string][]int{}}
	l.workDir, _ = os.Getwd() // without it, relative paths still compare
	l.base = l.absolute(o.resolve("."))
	for _, pattern := range o.Exclude {
		l.exclude = append(l.exclude, l.fromBase(pattern))
	}
	for i, environment := range o.Environments {
		for _, written := range environment.Paths {
			index := l.literal
			if isPattern(written) {
				index = l.patterns
			}
			index[l.fromBase(written)] = append(index[l.fromBase(written)], i)
		}
	}
	return l
}

func isPattern(written string) bool { return strings.ContainsAny(written, "*?[{") }

func (l *Layout) absolute(shown string) string {
	if filepath.IsAbs(shown) {
		return filepath.Clean(shown)
	}
	return filepath.Join(l.workDir, shown)
}

// fromBase cleans a path in the options.
func (l *Layout) fromBase(written string) string {
	if filepath.IsAbs(written) {
		return l.Relative(written)
	}
	return l.Relative(filepath.Join(l.base, written))
}

// Relative turns a document's path into a slash-separated one that starts from the working folder, or from Dir.
func (l *Layout) Relative(shown string) string {
	relative, err := filepath.Rel(l.base, l.absolute(shown))
	if err != nil {
		return filepath.ToSlash(shown)
	}
	return filepath.ToSlash(relative)
}

// Ancestry lists a slash-separated path and its folders, innermost first.
func Ancestry(name string) []string {
	names := []string{name}
	for parent := path.Dir(name); parent != name && path.Base(name) != ".."; parent = path.Dir(name) {
		names = append(names, parent)
		name = parent
	}
	return names
}

// EnvironmentsOf returns the indexes of the declared environments whose paths take in a file or folder.
func (l *Layout) EnvironmentsOf(shown string) []int {
	if len(l.literal)+len(l.patterns) == 0 {
		return nil
	}
	var found []int
	for _, name := range Ancestry(l.Relative(shown)) {
		found = append(found, l.literal[name]...)
		for pattern, environments := range l.patterns {
			if doublestar.MatchUnvalidated(pattern, name) {
				found = append(found, environments...)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// excludes reports whether a pattern matches the path or one of its folders. A pattern may start from the working
// folder or from the folder that is walked. One without a slash matches at any depth, as in .gitignore.
func (l *Layout) excludes(shown string, walked ...string) bool {
	if len(l.exclude) == 0 {
		return false
	}
	names := Ancestry(l.Relative(shown))
	for _, folder := range walked {
		inside, err := filepath.Rel(l.absolute(folder), l.absolute(shown))
		if err == nil && filepath.IsLocal(inside) {
			names = append(names, Ancestry(filepath.ToSlash(inside))...)
		}
	}
	for _, name := range names {
		for _, pattern := range l.exclude {
			atAnyDepth := !strings.Contains(pattern, "/") && doublestar.MatchUnvalidated(pattern, path.Base(name))
			if name != "." && (atAnyDepth || doublestar.MatchUnvalidated(pattern, name)) {
				return true
			}
		}
	}
	return false
}
