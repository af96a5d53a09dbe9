package fix

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// Rewrite is the new content of one file.
type Rewrite struct {
	File string
	Diff string

	before, after []byte
}

var (
	errLayout   = errors.New("its anchors or layout keep the entry from being changed alone")
	errEncoding = errors.New("it is not valid UTF-8 or UTF-16, and writing it back would lose bytes")
)

// rewriteFile makes the edits in a file's text. wanted maps each object's JSON to what it must become.
func rewriteFile(file string, edits []manifest.Edit, wanted map[string][]byte, quotable redact.Words) (Rewrite, error) {
	if len(edits) == 0 {
		return Rewrite{}, nil
	}
	raw, err := os.ReadFile(file)
	if err != nil {
		return Rewrite{}, err
	}
	decoded, err := io.ReadAll(manifest.Decoded(bytes.NewReader(raw)))
	if err != nil {
		return Rewrite{}, err
	}
	encoder := encoderOf(raw, decoded)
	if encoder == nil {
		return Rewrite{}, errEncoding
	}
	lineEnd := "\n"
	if !bytes.Contains(decoded, []byte(lineEnd)) && bytes.Contains(decoded, []byte("\r")) {
		lineEnd = "\r"
	}
	before := strings.ReplaceAll(string(decoded), lineEnd, "\n")
	cuts, err := manifest.Rewrite(before, edits)
	if err != nil {
		return Rewrite{}, errLayout
	}
	changes := lineChanges(before, cuts)
	after, err := udiff.Apply(before, changes)
	if err != nil || !reflect.DeepEqual(objectsIn(before, wanted), objectsIn(after, nil)) {
		return Rewrite{}, errLayout
	}
	diff, err := unifiedDiff(file, before, changes, quotable)
	if err != nil {
		return Rewrite{}, err
	}
	encoded, err := encoder.Bytes([]byte(strings.ReplaceAll(after, "\n", lineEnd)))
	if err != nil {
		return Rewrite{}, err
	}
	return Rewrite{File: file, Diff: diff, before: raw, after: encoded}, nil
}

// lineChanges turns cuts into changes of whole lines. It compares only the lines that they touch: on a whole file with
// many changes, the diff library gives up and shows one large hunk.
func lineChanges(before string, cuts []manifest.Cut) []udiff.Edit {
	var changes []udiff.Edit
	for len(cuts) > 0 {
		touched, rest := nextPassage(before, cuts)
		for _, change := range udiff.Lines(before[touched.Start:touched.End], touched.With) {
			changes = append(changes, udiff.Edit{Start: touched.Start + change.Start, End: touched.Start + change.End, New: change.New})
		}
		cuts = rest
	}
	return changes
}

// nextPassage joins the first cuts, as far as they are on lines in a row, into one cut of whole lines.
func nextPassage(before string, cuts []manifest.Cut) (passage manifest.Cut, rest []manifest.Cut) {
	start := strings.LastIndexByte(before[:cuts[0].Start], '\n') + 1
	done := start
	var after strings.Builder
	for len(cuts) > 0 {
		between := before[done:cuts[0].Start]
		if strings.Count(between, "\n") > 1 {
			break
		}
		after.WriteString(between + cuts[0].With)
		done = cuts[0].End
		cuts = cuts[1:]
	}
	_, below, _ := strings.Cut(before[done:], "\n")
	end := len(before) - len(below)
	return manifest.Cut{Start: start, End: end, With: after.String() + before[done:end]}, cuts
}

// encoderOf returns the encoder that gives back the file's very bytes, or nil.
func encoderOf(raw, decoded []byte) *encoding.Encoder {
	candidates := []encoding.Encoding{
		unicode.UTF8,
		unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for _, candidate := range candidates {
		again, err := candidate.NewEncoder().Bytes(decoded)
		if err == nil && bytes.Equal(again, raw) {
			return candidate.NewEncoder()
		}
	}
	return nil
}

// objectsIn reads a text's objects, each with its replacement if it has one. What cannot be read is nil.
func objectsIn(content string, replacements map[string][]byte) []any {
	var objects []any
	for doc, err := range manifest.Parse("", strings.NewReader(content)) {
		var object any
		if err == nil {
			data, isReplaced := replacements[string(doc.JSON)]
			if !isReplaced {
				data = doc.JSON
			}
			_ = json.Unmarshal(data, &object) // the reader made it
		}
		dropEmptyMaps(object)
		objects = append(objects, object)
	}
	return objects
}

// dropEmptyMaps is needed since a map that loses its last key is removed from the text.
func dropEmptyMaps(value any) {
	object, _ := value.(map[string]any)
	maps.DeleteFunc(object, func(_ string, child any) bool {
		dropEmptyMaps(child)
		inner, isMap := child.(map[string]any)
		return isMap && len(inner) == 0
	})
}

// unifiedDiff has as much context as may be shown, so that it still applies as a patch. Where even a changed line holds
// something else, as in JSON on one line, that is masked.
func unifiedDiff(file, before string, changes []udiff.Edit, quotable redact.Words) (string, error) {
	name := text.Line(filepath.ToSlash(file))
	for context := udiff.DefaultContextLines; ; context-- {
		diff, err := udiff.ToUnified(name, name, before, changes, context)
		if err != nil {
			return "", err
		}
		masked := maskDiff(diff, quotable)
		if masked == diff || context == 0 {
			return masked, nil
		}
	}
}

func maskDiff(diff string, quotable redact.Words) string {
	const headerLines = 2
	lines := strings.SplitAfter(diff, "\n")
	for i, line := range lines {
		if i >= headerLines && line != "" && strings.ContainsRune(" +-", rune(line[0])) {
			content := strings.TrimRight(line[1:], "\r\n")
			cells := strings.Split(quotable.Mask(content), "\t")
			for j := range cells {
				cells[j] = text.Line(cells[j])
			}
			lines[i] = line[:1] + strings.Join(cells, "\t") + line[1+len(content):]
		}
	}
	return strings.Join(lines, "")
}
