// Package tree reads what a user points a command at: files, standard input, and folders with the charts,
// kustomizations and Terraform modules in them. It says nothing of files that have nothing of Karpenter.
package tree

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"github.com/plumbline-k8s/plumbline/internal/parallel"
	"github.com/plumbline-k8s/plumbline/internal/source/helmfile"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/source/gitref"
	"github.com/plumbline-k8s/plumbline/internal/source/helm"
	"github.com/plumbline-k8s/plumbline/internal/source/kustomize"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/terraform"
	"github.com/plumbline-k8s/plumbline/internal/source/worker"
)

// renderingTime bounds all of a command's renderings together.
const renderingTime = 5 * time.Minute

type documents = iter.Seq2[*manifest.Document, error]

// Read yields Karpenter's objects and the documents that may be workloads. An error that is neither a
// *manifest.SyntaxError nor a *manifest.Notice means that the command cannot run.
func Read(ctx context.Context, options Options) iter.Seq2[*manifest.Document, error] {
	return func(yield func(*manifest.Document, error) bool) {
		r := &reader{Options: options, layout: NewLayout(options.Settings), process: &worker.Process{Limits: worker.DefaultLimits()}, listed: map[string]bool{}, values: map[string]*helm.Values{}}
		defer r.close()
		if err := r.prepare(ctx); err != nil {
			yield(nil, err)
			return
		}
		for _, notice := range r.notices {
			if !yield(nil, notice) {
				return
			}
		}
		// Files are parsed a few at a time, so that all processors work and little is held.
		const atOnce = 256
		for entries := range slices.Chunk(r.entries, atOnce) {
			written := make([]documents, len(entries))
			parallel.Each(len(entries), func(i int) { written[i] = r.written(entries[i]) })
			for i, e := range entries {
				for doc, err := range e.read(written[i]) {
					if !yield(doc, err) {
						return
					}
				}
			}
		}
	}
}

// ServeIfChild must be the first call of every program that calls Read, which starts that program again to render.
func ServeIfChild() { worker.ServeIfChild(helm.Job, kustomize.Job, helmfile.Job) }

type reader struct {
	Options
	layout  *Layout
	process *worker.Process

	repositories []*repository
	// walked are the folders among the paths.
	walked []string
	// entries are the files that matter, in the order of the paths. listed has the absolute paths of all that were seen.
	entries []*entry
	listed  map[string]bool
	// values holds the values files by their absolute paths.
	values   map[string]*helm.Values
	assigned []*helm.Values
	notices  []*manifest.Notice
}

// repository is what is known of the files under one root.
type repository struct {
	*manifest.Repository
	root           string
	kustomizations *kustomize.Set
	entries        []*entry
	byName         map[string]*entry
	// consumed holds the files that a rendering has answered for.
	consumed map[string]bool
	// patches holds the files that change other objects, and patched those whose patches could not be applied.
	patches, patched map[string]bool
	// mentions is true if some file speaks of Karpenter.
	mentions bool
}

func (r *reader) close() {
	r.process.Close()
	for _, repo := range r.repositories {
		_ = repo.Close() // nothing was written
	}
}

// source finds one kind of input among a repository's files, and attaches what it renders to them.
type source struct {
	read func(*builder, context.Context) error
	// deploys is true of one that only says how files are applied.
	deploys bool
}

// sources come in the order of their claim: what one has applied, a later one does not render again with its defaults.
var sources = []source{
	{(*builder).readDeployers, true},
	{(*builder).readHelmfiles, true},
	{(*builder).readModules, false},
	{(*builder).buildKustomizations, true},
	{(*builder).readLeftDeployers, true},
	{(*builder).renderCharts, false},
	{(*builder).readNodeGroups, true},
}

// prepare finds the files and renders what needs it, which decides what is left to be read plainly.
func (r *reader) prepare(ctx context.Context) error {
	for _, written := range r.Paths {
		if err := r.list(ctx, written); err != nil {
			return err
		}
	}
	r.scan()
	r.checkEnvironmentPaths()
	ctx, cancel := context.WithTimeoutCause(ctx, renderingTime, fmt.Errorf("all renderings together take more than %s", renderingTime))
	defer cancel()
	for _, repo := range r.repositories {
		b := r.newBuilder(repo)
		for _, source := range sources {
			if r.AsWritten && source.deploys {
				continue
			}
			if err := source.read(b, ctx); err != nil {
				return err
			}
		}
	}
	return r.checkValuesUsed()
}

// checkEnvironmentPaths names a misspelt path, which would otherwise leave its environment empty in silence.
func (r *reader) checkEnvironmentPaths() {
	for _, environment := range r.Environments {
		for _, written := range environment.Paths {
			_, err := os.Stat(r.resolve(written))
			if errors.Is(err, fs.ErrNotExist) && !isPattern(written) {
				r.notices = append(r.notices, &manifest.Notice{
					Kind:    manifest.Unread,
					Problem: fmt.Sprintf("the environment %q lists %q, and there is no such file or folder", environment.Name, written),
					Remedy:  "Correct the path; it starts from the folder of the configuration file.",
				})
			}
		}
	}
}

// repositoryOf opens the repository that holds a folder.
func (r *reader) repositoryOf(ctx context.Context, folder string) (*repository, error) {
	root := r.rootOf(r.layout.absolute(folder))
	if !filepath.IsAbs(folder) {
		relative, err := filepath.Rel(r.layout.workDir, root)
		if err == nil {
			root = relative
		}
	}
	repo, err := r.open(ctx, root)
	if err == nil && repo.reaches(folder) {
		return repo, nil
	}
	// The user has named a link that leads out of the repository.
	return r.open(ctx, folder)
}

// rootOf returns the top of the Git work tree; without one, the working folder; outside that, the folder itself.
func (r *reader) rootOf(folder string) string {
	if root := gitref.Root(folder); root != "" {
		return root
	}
	if inside, err := filepath.Rel(r.layout.base, folder); err == nil && filepath.IsLocal(inside) {
		return r.layout.base
	}
	return folder
}

func (r *reader) open(ctx context.Context, root string) (*repository, error) {
	for _, repo := range r.repositories {
		if repo.root == root {
			return repo, nil
		}
	}
	opened, err := manifest.OpenRepository(root)
	if err != nil {
		return nil, err
	}
	repo := &repository{
		Repository: opened, root: root, kustomizations: kustomize.NewSet(opened),
		byName: map[string]*entry{}, consumed: map[string]bool{}, patches: map[string]bool{}, patched: map[string]bool{},
	}
	repo.Ignored = gitref.Ignored(ctx, root)
	if r.HidesIgnored {
		repo.Hidden = repo.Ignored
	}
	r.repositories = append(r.repositories, repo)
	return repo, nil
}

func (repo *repository) reaches(folder string) bool {
	name, err := repo.Name(folder)
	if err != nil {
		return false
	}
	_, err = repo.Stat(name)
	return err == nil
}

// headSize is how much of a file tells a Terraform plan from manifests.
const headSize = 4 << 10

// readStream reads manifests, or the output of "terraform show -json", without holding all of the text.
func readStream(file string, input io.Reader) documents {
	buffered := bufio.NewReaderSize(manifest.Decoded(input), headSize)
	head, _ := buffered.Peek(headSize) // a short input ends early, and a failure comes again
	if terraform.IsPlan(head) {
		return all(terraform.ReadPlan(file, buffered))
	}
	return func(yield func(*manifest.Document, error) bool) {
		for doc, err := range manifest.Parse(file, buffered) {
			var out manifest.Output
			if err != nil {
				out.Problems = append(out.Problems, err)
			} else {
				addDocument(&out, doc)
			}
			for doc, err := range all(out) {
				if !yield(doc, err) {
					return
				}
			}
		}
	}
}

func all(out manifest.Output) documents {
	return func(yield func(*manifest.Document, error) bool) {
		for _, problem := range out.Problems {
			if !yield(nil, problem) {
				return
			}
		}
		for _, doc := range out.Documents {
			if !yield(doc, nil) {
				return
			}
		}
	}
}
