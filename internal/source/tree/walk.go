package tree

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/plumbline-k8s/plumbline/internal/parallel"
	"github.com/plumbline-k8s/plumbline/internal/source/helmfile"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
	"github.com/plumbline-k8s/plumbline/internal/source/terraform"
)

const (
	// scanSize is how much of a file is searched for Karpenter's words. A longer manifest is parsed whatever it holds.
	scanSize = 16 << 20
	keptSize = 64 << 10
)

// entry is a file that may matter.
type entry struct {
	// path is what a finding shows, and name is within repo. Standard input has no repo.
	path, name string
	repo       *repository
	format     format
	// named is true for a file that the user gave, which is then read whatever it holds.
	named   bool
	content sniff.Content
	// isScanned is true once content is known.
	isScanned, isLong bool
	// answered is true where what the deployers in the file apply has been rendered.
	answered bool
	// text is kept from the scan for a small file of objects, which spares reading it again.
	text []byte
	// output is what was rendered from the chart, kustomization or modules that this file stands for, or a notice.
	output manifest.Output
}

func (r *reader) list(ctx context.Context, written string) error {
	if written == "-" && r.Stdin != nil {
		r.add(&entry{path: manifest.StdinName, named: true, format: stdin})
		return nil
	}
	shown := r.resolve(written)
	info, err := manifest.Stat(shown)
	if err != nil || r.layout.excludes(shown) {
		return err
	}
	folder := shown
	if !info.IsDir() {
		folder = filepath.Dir(shown)
	}
	repo, err := r.repositoryOf(ctx, folder)
	if err != nil && !info.IsDir() {
		// A file may be readable in a folder that is not.
		r.add(&entry{path: shown, named: true, format: plain})
		return nil
	}
	if err != nil {
		return err
	}
	name, err := repo.Name(shown)
	if err != nil {
		return err
	}
	if info.IsDir() {
		r.walked = append(r.walked, shown)
		ignored := repo.Ignored
		if slices.ContainsFunc(Ancestry(name), func(folder string) bool { return ignored[folder] }) {
			ignored = nil // the user has named it
		}
		return r.walk(repo, ignored, shown, name)
	}
	e := &entry{path: shown, name: name, repo: repo, format: formatOf(name), named: true}
	if !e.format.standsForFolder() {
		e.format = plain
	}
	r.add(e)
	return nil
}

func (r *reader) add(e *entry) {
	identity := r.layout.absolute(e.path)
	if !r.listed[identity] {
		r.listed[identity] = true
		r.entries = append(r.entries, e)
	}
}

func (r *reader) walk(repo *repository, ignored map[string]bool, folder, folderName string) error {
	children, err := os.ReadDir(folder)
	for _, child := range children {
		name := path.Join(folderName, child.Name())
		form := formatOf(name)
		isLink := child.Type()&fs.ModeSymlink != 0
		if manifest.IsPassedOver(child) || ignored[name] || form == other && !child.IsDir() && !isLink {
			continue
		}
		e := &entry{path: filepath.Join(folder, child.Name()), name: name, repo: repo, format: form}
		switch {
		case r.layout.excludes(e.path, r.walked...):
		case child.IsDir():
			if err := r.walk(repo, ignored, e.path, name); err != nil {
				r.notices = append(r.notices, unreadable(e.path, err))
			}
		case isLink:
			r.addLink(e)
		case child.Type().IsRegular() && len(r.Paths) == 1:
			r.entries = append(r.entries, e) // one walk meets no file twice
		case child.Type().IsRegular():
			r.add(e)
		}
	}
	return err
}

// addLink follows a link to a file in the repository. It follows none to a folder, which could lead anywhere or in a circle.
func (r *reader) addLink(e *entry) {
	target, err := os.Stat(e.path)
	if err != nil || strings.HasPrefix(path.Base(e.name), ".") {
		return // a dangling link holds nothing
	}
	_, err = e.repo.Stat(e.name)
	switch {
	case target.IsDir() && !r.isWalked(e.path):
		r.notices = append(r.notices, &manifest.Notice{
			Kind: manifest.Fallback, File: e.path,
			Problem: "this link to a folder was not followed",
			Remedy:  "To check what it holds, run: plumbline check " + manifest.Argument(e.path),
		})
	case !target.Mode().IsRegular() || e.format == other:
	case err == nil:
		r.add(e)
	case e.format == plain:
		r.notices = append(r.notices, &manifest.Notice{
			Kind: manifest.Unread, File: e.path,
			Problem: "this link was not followed, since it is absolute, or leads out of the repository or into .git",
			Remedy:  "To check what it holds, run: plumbline check " + manifest.Argument(e.path),
		})
	}
}

// isWalked reports whether a link leads to a folder that the walk reaches anyway.
func (r *reader) isWalked(link string) bool {
	target, err := filepath.EvalSymlinks(r.layout.absolute(link))
	return err == nil && slices.ContainsFunc(r.walked, func(folder string) bool {
		top, err := filepath.EvalSymlinks(r.layout.absolute(folder))
		return err == nil && (target == top || strings.HasPrefix(target, top+string(filepath.Separator)))
	})
}

func unreadable(shown string, err error) *manifest.Notice {
	var failure *fs.PathError
	if errors.As(err, &failure) {
		err = failure.Err
	}
	return &manifest.Notice{
		Kind: manifest.Unread, File: shown,
		Problem: "this could not be read (" + err.Error() + "), so nothing in it was checked",
		Remedy:  "Make it readable, or leave it out with --exclude.",
	}
}

// scan searches the files for Karpenter's words, which costs far less than parsing, and forgets the unrelated ones.
func (r *reader) scan() {
	buffers := sync.Pool{New: func() any { return new(bytes.Buffer) }}
	parallel.Each(len(r.entries), func(i int) {
		buffer := buffers.Get().(*bytes.Buffer)
		r.entries[i].scan(buffer)
		buffers.Put(buffer)
	})
	r.entries = slices.DeleteFunc(r.entries, func(e *entry) bool { return !r.matters(e) })
	for _, e := range r.entries {
		if e.repo != nil {
			e.repo.entries = append(e.repo.entries, e)
			e.repo.byName[e.name] = e
			e.repo.mentions = e.repo.mentions || e.named || e.content.Mentions
		}
	}
}

func (e *entry) scan(buffer *bytes.Buffer) {
	if e.named && !e.isSmallFile() {
		return
	}
	e.isScanned = true
	buffer.Reset()
	file, err := os.Open(e.path)
	if err == nil {
		defer file.Close()
		_, err = buffer.ReadFrom(io.LimitReader(file, scanSize))
	}
	if err != nil && e.format != program {
		e.output.Problems = append(e.output.Problems, unreadable(e.path, err))
	}
	e.isLong = buffer.Len() == scanSize && e.format == plain
	e.content = sniff.Text(buffer.Bytes())
	if e.content.HoldsObject() && buffer.Len() <= keptSize {
		e.text, _ = manifest.DecodeText(buffer.Bytes()) // on failure the file is read again
	}
}

// isSmallFile is false for a pipe, which can be read only once, and for a dump, which is read piece by piece.
func (e *entry) isSmallFile() bool {
	const small = 1 << 20
	info, err := os.Stat(e.path)
	return e.repo != nil && err == nil && info.Mode().IsRegular() && info.Size() <= small
}

// takeText returns the file as UTF-8, and lets go of it.
func (e *entry) takeText() ([]byte, error) {
	text := e.text
	e.text = nil
	if text != nil {
		return text, nil
	}
	return manifest.ReadText(e.path)
}

func (r *reader) matters(e *entry) bool {
	isSkipped := r.SkipFreePods && e.content.OnlyFreePods
	isWorkload := e.content.Workload && e.format == plain && !isSkipped
	isInstaller := e.content.GitOps || e.content.Referable || e.content.Deploys || helmfile.IsFile(e.name) || path.Base(e.name) == terraform.UnitFile
	return e.named || e.isLong || e.content.Mentions || isWorkload || isInstaller || e.format.standsForFolder() || e.output.Problems != nil
}
