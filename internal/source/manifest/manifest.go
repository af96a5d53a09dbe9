// Package manifest reads Kubernetes objects from files as kubectl does, and finds their fields in the text.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
)

// StdinName is the file name given to standard input.
const StdinName = "<stdin>"

// Document is one object of any kind.
type Document struct {
	File string
	// Line is where the text that holds the object starts.
	Line             int
	APIVersion, Kind string
	JSON             []byte
	// Rendering is nil for an object that is written out plainly in File.
	Rendering *Rendering
	// Guessed is true where the object rests on defaults that the user may override. A fault is then at most a warning.
	Guessed bool
	// Partial is true for a patch, or for an object that a patch may complete. A field that it lacks is no fault.
	Partial bool

	// Revealed is the object with the values that Terraform marks as sensitive, which are unknown in this one. It may be
	// nil. Nothing of it may be shown.
	Revealed *Document

	// Deployer is nil where nothing is known to apply the object. IsNamed is true where the user gave its very file.
	Deployer *Deployer
	IsNamed  bool
	// Address is that of the Terraform resource that applies the object, or "".
	Address string
	// Planned is what a Terraform plan does to the object. It is nil elsewhere.
	Planned *Planned
	// Statement is set in place of an object.
	Statement *Statement

	// quotable is filled in when it is first needed. withheld are keys whose values it leaves out.
	quotable redact.Words
	withheld []*yaml.Node
	source   *source
	template *template
	// path leads from the source's root to the object: "items[2]" in a list, else "".
	path string
}

// IsKarpenters reports whether the object is of one of Karpenter's kinds.
func (d *Document) IsKarpenters() bool { return kinds.IsKarpenters(d.APIVersion, d.Kind) }

// SyntaxError is text that could not be read. Reading goes on after it.
type SyntaxError struct {
	File            string
	Line            int
	Problem, Remedy string
	// SourceLine is the text of that line, where it may be shown.
	SourceLine string
	// Unrendered is true where the cause is a template action, such as {{ .name }}.
	Unrendered bool
	// Rendering and Guessed are as in a Document.
	Rendering *Rendering
	Guessed   bool

	// written is the line, whether it may be shown or not.
	written string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s:%d: %s. %s", e.File, e.Line, e.Problem, e.Remedy)
}

// Read yields the objects in files, in folders and, for "-", on stdin, one at a time. It renders nothing. An error that
// is not a *SyntaxError ends the sequence.
func Read(paths []string, stdin io.Reader) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) {
		files, err := listFiles(paths)
		if err != nil {
			yield(nil, err)
			return
		}
		r := newReader(yield)
		for _, file := range files {
			if !r.readFile(file, stdin) {
				return
			}
		}
	}
}

// Parse yields the objects in data, which is named file in positions.
func Parse(file string, data io.Reader) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) { newReader(yield).read(file, data) }
}

// ParseText is Parse for text that is at hand and already UTF-8. It spares the buffers that a stream needs.
func ParseText(file string, text []byte) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) { newTextReader(file, text, yield).split() }
}

// ParseAny is ParseText that also yields the documents which are no objects, such as a chart's values.
func ParseAny(file string, text []byte) iter.Seq2[*Document, error] {
	return func(yield func(*Document, error) bool) {
		r := newTextReader(file, text, yield)
		r.yieldsAny = true
		r.split()
	}
}

func (r *reader) readFile(file string, stdin io.Reader) bool {
	if file == "-" && stdin != nil {
		return r.read(StdinName, stdin)
	}
	f, err := os.Open(file)
	if err != nil {
		r.yield(nil, err)
		return false
	}
	defer f.Close()
	return r.read(file, f)
}

// textDecoder turns bytes into UTF-8 text as kubectl does: by the byte-order mark, if there is one.
func textDecoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// Decoded reads data as UTF-8 text.
func Decoded(data io.Reader) io.Reader { return transform.NewReader(data, textDecoder()) }

// DecodeText returns a copy of data as UTF-8 text.
func DecodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(textDecoder(), data)
	return text, err
}

// ReadText returns a whole file as UTF-8 text.
func ReadText(file string) ([]byte, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return DecodeText(data)
}

// HasManifestName reports whether a file's name ends in .yaml, .yml or .json.
func HasManifestName(file string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(file)))
}

// toolFolders hold what a tool keeps for itself, and copies of others' code.
var toolFolders = []string{gitFolder, ".terraform", ".terragrunt-cache", "node_modules"}

// IsPassedOver reports whether a walk leaves out the entry: a tool's own folder, or a macOS resource fork.
func IsPassedOver(entry fs.DirEntry) bool {
	return slices.Contains(toolFolders, entry.Name()) || !entry.IsDir() && strings.HasPrefix(entry.Name(), "._")
}

// Stat is os.Stat for a path that the user typed, with a plain message if there is none.
func Stat(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file or folder %q", path)
	}
	return info, err
}

func listFiles(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if path == "-" {
			files = append(files, path)
			continue
		}
		info, err := Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, path)
			continue
		}
		err = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || name == ".":
				return err
			case entry.IsDir() && (IsPassedOver(entry) || strings.HasPrefix(entry.Name(), "..")): // a mounted ConfigMap has its files twice
				return fs.SkipDir
			case !IsPassedOver(entry) && !entry.IsDir() && HasManifestName(name):
				files = append(files, filepath.Join(path, name))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
