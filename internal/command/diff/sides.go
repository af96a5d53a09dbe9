package diff

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
)

// Sides turns the request for one set of files into those for an earlier and a later path. A folder is read as if it were
// the working folder, so that the environments and values that the request names are looked for in each.
func Sides(request inventory.Request, earlier, later string) (before, after inventory.Request) {
	before = within(request, earlier, []string{earlier, later})
	before.Sources.MayLackValues = true
	return before, within(request, later, []string{earlier, later})
}

func within(request inventory.Request, path string, roots []string) inventory.Request {
	if !isFolder(path) {
		request.Paths = []string{path}
		return request
	}
	request.Paths = []string{"."}
	request.Sources = rebased(request.Sources, func(written string) string { return fromRoot(written, roots) })
	request.Sources.Dir = path
	return request
}

// fromRoot makes a path that leads into one of the roots start from there. One that names something outside them is made absolute.
func fromRoot(written string, roots []string) string {
	for _, root := range roots {
		inside, err := filepath.Rel(absolute(root), absolute(written))
		if err == nil && filepath.IsLocal(inside) && absolute(root) != absolute(".") {
			return inside
		}
	}
	isInARoot := func(root string) bool { return exists(filepath.Join(root, written)) }
	if exists(written) && !slices.ContainsFunc(roots, isInARoot) {
		return absolute(written)
	}
	return written
}

// rebased returns the settings with each of their paths changed. Patterns to exclude stay as they are too, since they may match at any depth.
func rebased(settings tree.Settings, change func(path string) string) tree.Settings {
	each := func(paths []string) []string {
		var changed []string
		for _, path := range paths {
			changed = append(changed, change(path))
		}
		return changed
	}
	settings.Values = each(settings.Values)
	settings.Exclude = slices.Concat(settings.Exclude, each(settings.Exclude))
	settings.Environments = slices.Clone(settings.Environments)
	for i := range settings.Environments {
		environment := &settings.Environments[i]
		environment.Paths = each(environment.Paths)
		environment.Values = each(environment.Values)
	}
	return settings
}

func absolute(path string) string {
	whole, err := filepath.Abs(path)
	if err != nil {
		return path // there is no working folder, so reading it fails with a better message
	}
	return whole
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
