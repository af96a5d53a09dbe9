package terraform

import (
	"io/fs"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// library is a repository's modules. They are told apart by searching their text, and parsed only when needed.
type library struct {
	repo      *manifest.Repository
	functions map[string]libraryFunction
	configs   map[string]*config
	// leadsToObjects holds the folders that may apply an object, themselves or through a module that they call.
	leadsToObjects map[string]bool
	// leadsToKarpenter holds those of them that mention Karpenter, themselves or through a module that they call.
	leadsToKarpenter map[string]bool
	// callers holds, for each folder, those that call it.
	callers map[string][]string
	// mentions holds the files that have a pool written in them.
	mentions []mention
	// units holds the Terragrunt units that run each module.
	units map[string][]variant
}

var (
	localSourceLine = regexp.MustCompile(`(?m)^[^#\n]*\bsource\s*=\s*"(\.[^"]*)"`)
	poolWord        = regexp.MustCompile(`(?i)node[-_]?pool`)
)

// newLibrary surveys the folders, and those that they call.
func newLibrary(repo *manifest.Repository, folders []string) *library {
	l := &library{
		repo:      repo,
		functions: newFunctions(),
		configs:   map[string]*config{},
		callers:   map[string][]string{},
		units:     map[string][]variant{},
	}
	surveyed := map[string]bool{}
	var withObjects, withKarpenter []string
	for queue := slices.Clone(folders); len(queue) > 0; queue = queue[1:] {
		folder := queue[0]
		if surveyed[folder] {
			continue
		}
		surveyed[folder] = true
		for name, text := range l.filesOf(folder) {
			if mayApplyObjects(text) {
				withObjects = append(withObjects, folder)
			}
			if mentionsKarpenter(text) {
				withKarpenter = append(withKarpenter, folder)
			}
			if slices.Contains(folders, folder) {
				l.mentions = append(l.mentions, mentionsIn(name, text)...)
			}
			for _, callee := range calledFolders(folder, text) {
				l.callers[callee] = append(l.callers[callee], folder)
				queue = append(queue, callee)
			}
		}
	}
	l.leadsToKarpenter = l.withCallers(withKarpenter)
	l.leadsToObjects = l.withCallers(append(withObjects, withKarpenter...))
	return l
}

// withCallers returns the folders, and all that call them at any remove.
func (l *library) withCallers(folders []string) map[string]bool {
	found := map[string]bool{}
	for queue := slices.Clone(folders); len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]] = true
			queue = append(queue, l.callers[queue[0]]...)
		}
	}
	return found
}

func mayApplyObjects(text string) bool {
	for resourceType := range bodyArguments {
		if strings.Contains(text, resourceType) {
			return true
		}
	}
	return sniff.Text([]byte(text)).Deploys
}

func mentionsKarpenter(text string) bool { return strings.Contains(strings.ToLower(text), "karpenter") }

func calledFolders(folder, text string) []string {
	var folders []string
	for line := range strings.Lines(text) {
		if !strings.Contains(line, `".`) {
			continue
		}
		for _, match := range localSourceLine.FindAllStringSubmatch(line, 1) {
			callee, isLocal := localSource(folder, match[1])
			if isLocal && callee != folder {
				folders = append(folders, callee)
			}
		}
	}
	return folders
}

// localSource returns the folder that a module's source names, if that is in the repository.
func localSource(folder, source string) (string, bool) {
	isRelative := strings.HasPrefix(source+"/", "./") || strings.HasPrefix(source+"/", "../")
	callee := path.Join(folder, source)
	return callee, isRelative && fs.ValidPath(callee)
}

// list returns the names of the entries in a folder that are wanted. A folder that cannot be read has none.
func (l *library) list(folder string, wanted func(entry fs.DirEntry) bool) []string {
	entries, _ := fs.ReadDir(l.repo, folder)
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && wanted(entry) {
			names = append(names, path.Join(folder, entry.Name()))
		}
	}
	return names
}

func endsIn(suffixes ...string) func(fs.DirEntry) bool {
	return func(entry fs.DirEntry) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(entry.Name(), suffix) })
	}
}

var isModuleFile = endsIn(".tf", ".tofu")

// filesOf yields the name and text of each of a module's files, overrides last.
func (l *library) filesOf(folder string) iter.Seq2[string, string] {
	all := l.list(folder, isModuleFile)
	// OpenTofu reads main.tofu in place of main.tf.
	names := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(all, strings.TrimSuffix(name, "tf")+"tofu") })
	overrides := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isOverride(name) })
	names = append(slices.DeleteFunc(names, isOverride), overrides...)
	return func(yield func(name, text string) bool) {
		for _, name := range names {
			text, err := l.repo.ReadText(name)
			if err == nil && !yield(name, string(text)) {
				return
			}
		}
	}
}

func (l *library) configOf(folder string) *config {
	if l.configs[folder] == nil {
		c := newConfig(folder)
		for name, text := range l.filesOf(folder) {
			c.add(name, text)
		}
		l.configs[folder] = c
	}
	return l.configs[folder]
}
