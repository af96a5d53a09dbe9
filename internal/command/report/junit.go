package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

type junitSuites struct {
	XMLName  xml.Name   `xml:"testsuites"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Suite    junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Errors   int          `xml:"errors,attr"`
	Cases    []*junitCase `xml:"testcase"`
	Output   string       `xml:"system-out,omitempty"`

	byObject map[finding.Location]*junitCase
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes a test case of each object. A case may have one failure, so that holds all the findings that fail it.
func (r *Report) writeJUnit(w io.Writer) error {
	suite := junitSuite{Name: "plumbline", Output: cmp.Or(r.releases(), r.Title), byObject: map[finding.Location]*junitCase{}}
	for _, at := range r.Checked {
		suite.caseOf(at)
	}
	for _, f := range r.Findings {
		testCase := suite.caseOf(f.Location)
		line := fmt.Sprintf("%s%s: %s [%s]\n", prefix(position(f.Location)), f.Severity, sentence(f), f.Rule)
		switch {
		case !r.fails(f):
			testCase.Output += line
		case testCase.Failure == nil:
			testCase.Failure = &junitFailure{Message: text.Line(f.Message), Type: f.Rule, Text: line}
			suite.Failures++
		default:
			testCase.Failure.Text += line
		}
	}
	suite.Tests = len(suite.Cases)
	data, err := xml.MarshalIndent(junitSuites{Tests: suite.Tests, Failures: suite.Failures, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	return err
}

// caseOf returns an object's case, which it adds if it is new. A rendered object is known by its rendering, since its
// fields may come from several files.
func (s *junitSuite) caseOf(at finding.Location) *junitCase {
	key := finding.Location{Kind: at.Kind, Namespace: at.Namespace, Name: at.Name, File: at.File}
	if at.Rendering != "" {
		key.File = at.Rendering
	}
	if s.byObject[key] == nil {
		s.byObject[key] = &junitCase{Name: cmp.Or(at.Object(), "input"), Class: text.Line(cmp.Or(key.File, "plumbline"))}
		s.Cases = append(s.Cases, s.byObject[key])
	}
	return s.byObject[key]
}
