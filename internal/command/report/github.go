package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

var (
	githubData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	githubCommands = map[finding.Severity]string{finding.Error: "error", finding.Warning: "warning", finding.Note: "notice"}
)

// writeGitHub prints workflow commands, which GitHub Actions shows on the lines of a pull request.
func (r *Report) writeGitHub(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, f := range r.Findings {
		properties := "title=" + githubProperty.Replace("plumbline: "+f.Rule)
		if f.File != "" && f.File != manifest.StdinName {
			at := r.inRepository(f.Location)
			file := text.Line(githubProperty.Replace(filepath.ToSlash(filepath.Clean(at.File))))
			properties = fmt.Sprintf("file=%s,line=%d,col=%d,%s", file, max(at.Line, 1), max(at.Column, 1), properties)
		}
		fmt.Fprintf(out, "::%s %s::%s\n", githubCommands[f.Severity], properties, githubData.Replace(sentence(f)))
	}
	fmt.Fprintln(out, strings.TrimSpace(r.totals()+" "+text.Line(r.Verdict)))
	return out.Flush()
}
