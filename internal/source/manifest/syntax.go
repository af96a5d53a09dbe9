package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

var (
	errorLine      = regexp.MustCompile(`yaml: line (\d+): `)
	templateAction = regexp.MustCompile(`^[^#]*(\{\{|\{%|%\{|<%)`)
	opensText      = regexp.MustCompile(`:\s*[|>][-+0-9]*\s*$`)
	kindLine       = regexp.MustCompile(`(?m)^["']?kind["']?: *["']?(\w*)`)
)

// explain turns the YAML parser's error into a cause and a remedy.
func (s *source) explain(file string, err error) *SyntaxError {
	for i, line := range s.allLines() {
		// A script in userData may rightly hold braces.
		if templateAction.MatchString(line) && (!isInText(s.allLines()[:i], line) || strings.HasPrefix(strings.TrimSpace(line), "{")) {
			return s.unrendered(file, i+1)
		}
	}
	line := 1
	if parts := errorLine.FindStringSubmatch(err.Error()); parts != nil {
		line, _ = strconv.Atoi(parts[1]) // it is digits
	}
	cause := redact.Cause(err)
	remedy := "Check the indentation, quotes and brackets at this line and the next."
	before, _, hasNoBreakSpace := bytes.Cut(s.text, []byte("\u00a0"))
	switch {
	case bytes.IndexByte(s.text, 0) >= 0:
		remedy = "It is binary, or UTF-16 without a byte-order mark: save it as UTF-8."
	case strings.HasPrefix(s.line(line), "```"):
		cause = "this line is a Markdown code fence"
		remedy = "Remove the line."
	case hasNoBreakSpace:
		line = 1 + bytes.Count(before, []byte("\n"))
		remedy = "Replace the no-break spaces with plain ones."
	case s.isIndentedWithTab(line) || strings.Contains(cause, "tab character"):
		remedy = "Indent with spaces, not tabs."
	case s.hasExpressionNear(line):
		return s.unrendered(file, line)
	}
	return s.errorAt(file, line, "this is not valid YAML: "+cause, remedy)
}

// isInText reports whether a line is within a string of several lines.
func isInText(before []string, line string) bool {
	indent := indentOf(line)
	for _, above := range slices.Backward(before) {
		if strings.TrimSpace(above) != "" && indentOf(above) < indent && !templateAction.MatchString(above) {
			if opensText.MatchString(above) {
				return true
			}
			indent = indentOf(above)
		}
	}
	return false
}

// expression matches what only Terraform or a shell can turn into YAML: ${...} for whole lines, or with a call or a condition.
var expression = regexp.MustCompile(`^\s*\$\{[^{}]*\}\s*$|\$\{[^}]*[(?]`)

// hasExpressionNear looks at the lines on either side too, since the parser's line is often one off.
func (s *source) hasExpressionNear(line int) bool {
	return slices.ContainsFunc([]string{s.line(line - 1), s.line(line), s.line(line + 1)}, expression.MatchString)
}

func (s *source) isIndentedWithTab(line int) bool {
	lines := s.allLines()
	return line <= len(lines) && strings.HasPrefix(strings.TrimLeft(lines[line-1], " "), "\t")
}

func (s *source) unrendered(file string, line int) *SyntaxError {
	syntax := s.errorAt(file, line, "this is a template that has not been rendered", "Check what it renders: helm template CHART | plumbline check -")
	syntax.Unrendered = true
	return syntax
}

func (s *source) errorAt(file string, line int, problem, remedy string) *SyntaxError {
	syntax := &SyntaxError{File: file, Line: s.firstLine + line - 1, Problem: problem, Remedy: remedy, written: strings.TrimRight(s.line(line), "\r")}
	if s.isOnlyKarpenters() && !s.hasUserDataBy(line+1) {
		syntax.SourceLine = syntax.written
	}
	return syntax
}

// isOnlyKarpenters reports whether a text that does not parse is plainly one of Karpenter's objects, and nothing else.
func (s *source) isOnlyKarpenters() bool {
	found := kindLine.FindAllSubmatch(s.text, 2)
	if len(found) != 1 || bytes.IndexByte(s.text, 0) >= 0 || bytes.Count(s.text, []byte("apiVersion")) > 1 {
		return false
	}
	_, isOwn := kinds.Get(string(found[0][1]))
	return isOwn || model.IsClassKind(string(found[0][1]))
}

// hasUserDataBy goes by the word, since indentation cannot tell where userData ends in a text that does not parse.
func (s *source) hasUserDataBy(line int) bool {
	lines := s.allLines()
	return s.afterUserData || slices.ContainsFunc(lines[:min(line, len(lines))], func(above string) bool { return strings.Contains(above, "userData") })
}
