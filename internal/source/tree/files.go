package tree

import (
	"bufio"
	"bytes"
	"errors"
	"github.com/plumbline-k8s/plumbline/internal/source/deployer"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
	"github.com/plumbline-k8s/plumbline/internal/source/terraform"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// read yields what was rendered for the entry, and then what is written in it.
func (e *entry) read(written documents) documents {
	return func(yield func(*manifest.Document, error) bool) {
		for doc, err := range all(e.output) {
			if !yield(doc, err) {
				return
			}
		}
		e.output = manifest.Output{}
		for doc, err := range written {
			if doc != nil {
				doc.IsNamed = e.named
			}
			if doc != nil && !e.markPatches(doc) {
				continue
			}
			if !yield(doc, err) {
				return
			}
		}
	}
}

// patchName matches a patch that no kustomization lists, as one for kubectl patch is.
var patchName = regexp.MustCompile(`(^|/)patches/[^/]+$|(^|[/_.-])patch[_.-][^/]*$`)

// markPatches notes how a kustomization that was not built bears on a document, and reports whether that is still of use.
func (e *entry) markPatches(doc *manifest.Document) bool {
	if e.repo == nil || doc.Rendering != nil {
		return true
	}
	if e.repo.patched[e.name] {
		doc.Guessed = true
		doc.Partial = true
	}
	if e.repo.patches[e.name] || e.repo.kustomizations.IsPatch(e.name) || !e.named && patchName.MatchString(e.name) {
		doc.Partial = true
		return doc.IsKarpenters()
	}
	return true
}

func (r *reader) written(e *entry) documents {
	var out manifest.Output
	switch {
	case e.format == stdin:
		return r.readStdin()
	case e.format == plain && e.named && !e.isScanned:
		return e.stream()
	case e.repo.consumed[e.name] || r.values[r.layout.absolute(e.path)] != nil:
	case e.isLong || e.format == plain && e.named && !e.content.HoldsObject() && !e.answered:
		return e.stream()
	case e.isWorthReading():
		out = r.readFound(e)
	}
	return all(out)
}

func (e *entry) isWorthReading() bool {
	switch e.format {
	case plain, kustomizationFile:
		return e.content.Mentions || e.content.Workload
	case substituted:
		return e.content.HoldsObject() && !e.answered
	case program:
		return e.content.HoldsObject() && e.content.Kind != model.NodeClaim
	default:
		return false
	}
}

// readFound reads a file that was found in a folder.
func (r *reader) readFound(e *entry) manifest.Output {
	text, err := e.takeText()
	switch {
	case err != nil:
		return manifest.Output{Problems: []error{unreadable(e.path, err)}}
	case e.format == program:
		return manifest.Output{Problems: []error{unread(e.path, text, manifest.NoTool)}}
	case e.format == substituted:
		return r.readSubstituted(e, text)
	case terraform.IsPlan(text[:min(len(text), headSize)]):
		return terraform.ReadPlan(e.path, bytes.NewReader(text))
	default:
		return r.readManifest(e, text)
	}
}

// readStdin names an empty pipe beside other paths, since its first command has most likely failed.
func (r *reader) readStdin() documents {
	buffered := bufio.NewReader(r.Stdin)
	if _, err := buffered.Peek(1); errors.Is(err, io.EOF) && len(r.Paths) > 1 {
		return all(manifest.Output{Problems: []error{&manifest.Notice{
			Kind: manifest.Unread, File: manifest.StdinName,
			Problem: "standard input is empty, so nothing from it was checked", Remedy: "See whether the command before the pipe has failed.",
		}}})
	}
	return readStream(manifest.StdinName, buffered)
}

// stream reads a file that the user named, or one that is too long to hold.
func (e *entry) stream() documents {
	return func(yield func(*manifest.Document, error) bool) {
		file, err := os.Open(e.path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		isRelated := e.named || e.content.HoldsObject()
		for doc, err := range readStream(e.path, file) {
			isRelated = isRelated || doc != nil && doc.IsKarpenters()
			if (err == nil || isRelated) && !yield(doc, err) {
				return
			}
		}
	}
}

// readManifest reads YAML or JSON, and reports its syntax only if it holds an object of Karpenter's.
func (r *reader) readManifest(e *entry, text []byte) manifest.Output {
	var out manifest.Output
	var broken, unrendered []error
	isRelated := e.content.HoldsObject()
	var templateLines []int
	for doc, err := range manifest.ParseAny(e.path, text) {
		var syntax *manifest.SyntaxError
		switch {
		case errors.As(err, &syntax) && syntax.Unrendered:
			templateLines = append(templateLines, syntax.Line)
			unrendered = append(unrendered, err)
		case err != nil:
			broken = append(broken, err)
		case e.answered && (deployer.Is(doc) || doc.Kind == ""):
		case e.content.HoldsObject() && doc.InputOf() != manifest.NoTool && (doc.IsKarpenters() || doc.InputOf() == manifest.YTT || strings.HasPrefix(doc.Kind, "ENC[")):
			return manifest.Output{Problems: []error{unread(e.path, text, doc.InputOf())}}
		default:
			isRelated = isRelated || doc.IsKarpenters()
			addDocument(&out, doc)
		}
	}
	if templateLines != nil {
		// An action may span documents, so those that happen to parse prove nothing.
		markGuessed(out.Documents)
	}
	templates := objectsAt(text, templateLines)
	switch {
	case e.named && templates != nil:
		out.Problems = append(out.Problems, slices.Concat(broken, unrendered)...)
	case e.content.HoldsObject() && templates != nil:
		out.Problems = append(out.Problems, unread(e.path, templates, manifest.NoTool))
	case isRelated:
		out.Problems = append(out.Problems, broken...)
		if !r.AsWritten {
			markersAsUnknown(&out, func(string) []byte { return text })
		}
	case e.content.PoolValues && e.format == plain && !e.answered && !isChartTest.Match(text):
		out.Problems = append(out.Problems, &manifest.Notice{
			Kind: manifest.Fallback, File: e.path, Line: e.content.Line, BearsOnPools: true,
			Problem: "this file has a pool's settings and no NodePool, as a chart's values do, so they were not checked",
			Remedy:  "Give them with their chart: plumbline check CHART --values " + manifest.Argument(e.path),
		})
	}
	return out
}

var isChartTest = regexp.MustCompile(`(?m)^\s*asserts:`)

// objectsAt blanks all YAML documents but those that have one of the lines and hold an object of Karpenter's. It returns
// nil if there is none.
func objectsAt(text []byte, lines []int) []byte {
	if len(lines) == 0 {
		return nil
	}
	separator := []byte("\n---")
	documents := bytes.Split(text, separator)
	isFound := false
	first := 1
	for i, document := range documents {
		last := first + bytes.Count(document, []byte("\n"))
		hasLine := slices.ContainsFunc(lines, func(line int) bool { return first <= line && line <= last })
		if hasLine && sniff.Text(document).HoldsObject() {
			isFound = true
		} else {
			documents[i] = bytes.Repeat([]byte("\n"), last-first)
		}
		first = last + 1
	}
	if !isFound {
		return nil
	}
	return bytes.Join(documents, separator)
}

func markGuessed(docs []*manifest.Document) {
	for _, doc := range docs {
		doc.Guessed = true
	}
}

// templateAction matches what envsubst does not do.
var templateAction = regexp.MustCompile(`\{\{|\{%|%\{|<%`)

// readSubstituted reads a template such as pool.yaml.tpl. What fills it in is not known, so nothing in it is certain.
func (r *reader) readSubstituted(e *entry, text []byte) manifest.Output {
	out := r.readManifest(e, text)
	isBroken := slices.ContainsFunc(out.Problems, func(problem error) bool { return errors.As(problem, new(*manifest.SyntaxError)) })
	if isBroken || len(out.Documents) == 0 || templateAction.Match(text) {
		return manifest.Output{Problems: []error{unread(e.path, text, manifest.NoTool)}}
	}
	markGuessed(out.Documents)
	return out
}
