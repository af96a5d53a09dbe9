package manifest

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/internal/source/redact"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// schedulingFields are the fields of a workload, and of what it depends on, whose values may be shown.
var schedulingFields = []string{
	"apiVersion", "kind", "replicas", "nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "resources", "overhead",
	"runtimeClassName", "schedulerName", "nodeName", "hostPort", "hostNetwork", "claimName", "storageClassName", "allowedTopologies", "nodeAffinity",
}

// surroundingFields lead to those. Only their own names may be shown.
var surroundingFields = []string{"metadata", "name", "namespace", "annotations", "spec", "template", "jobTemplate", "containers", "initContainers", "ports", "volumes", "persistentVolumeClaim"}

// Quotable returns the words that a report may show of the lines where the object is written: all of Karpenter's objects
// but for userData and others' annotations, and the scheduling fields of any other.
func (d *Document) Quotable() redact.Words {
	if d.quotable == nil {
		d.quotable = redact.Words{}
		d.quotable.Add(d.APIVersion + " " + d.Kind)
		if root := d.find("").value; root != nil {
			q := quoter{words: d.quotable, withheld: d.withheld, seen: map[*yaml.Node]bool{}}
			q.add(root, "", d.IsKarpenters())
		}
	}
	return d.quotable
}

type quoter struct {
	words    redact.Words
	withheld []*yaml.Node
	seen     map[*yaml.Node]bool
}

// add takes the words of a node, which is the value of a key.
func (q quoter) add(n *yaml.Node, key string, isShown bool) {
	if isShown {
		q.words.Add(n.Value + " " + n.Anchor + " " + n.HeadComment + " " + n.LineComment + " " + n.FootComment)
	}
	if n.Alias != nil && !q.seen[n.Alias] {
		q.seen[n.Alias] = true
		q.add(n.Alias, key, isShown)
	}
	if n.Kind != yaml.MappingNode {
		for _, item := range n.Content {
			q.add(item, key, isShown)
		}
		return
	}
	for i := 0; i+1 < len(n.Content); i += 2 {
		name, value := n.Content[i], n.Content[i+1]
		isOwnAnnotation := key == "annotations" && (strings.HasPrefix(name.Value, "plumbline/") || strings.HasPrefix(name.Value, "karpenter.sh/"))
		isIdentity := key == "metadata" && (name.Value == "name" || name.Value == "namespace")
		isValueShown := isOwnAnnotation || isIdentity || slices.Contains(schedulingFields, name.Value)
		if isShown {
			// Where a --- is missing, the fields of the document before it are here too.
			isStray := key == "" && !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, name.Value)
			isValueShown = isOwnAnnotation || key != "annotations" && !isStray && !isUserData(name) && !slices.Contains(q.withheld, name)
		}
		if isShown || isValueShown || slices.Contains(surroundingFields, name.Value) {
			q.words.Add(name.Value)
		}
		if isValueShown {
			q.words.Add(name.HeadComment + " " + name.LineComment + " " + name.FootComment)
		}
		if isValueShown || !isShown && slices.Contains(surroundingFields, name.Value) {
			q.add(value, name.Value, isValueShown)
		}
	}
}

// isUserData takes in misspellings, whose values are as secret.
func isUserData(key *yaml.Node) bool {
	name := strings.ToLower(strings.ReplaceAll(key.Value, "_", ""))
	return name == "userdata" || name == "customdata" || text.Nearest(name, []string{"userdata"}, 2) != ""
}

// Quote returns the line at a position as a report may show it, and the column in that, or 0.
func (d *Document) Quote(at Position) (line string, column int) {
	words := d.Quotable()
	if d.Rendering != nil {
		words = words.WithCodeOf(at.sourceLine)
	}
	written := []rune(strings.TrimRight(at.sourceLine, "\r"))
	line = words.Mask(string(written))
	if !strings.ContainsFunc(line, unicode.IsLetter) && strings.Contains(line, redact.Ellipsis) {
		return "", 0
	}
	if at.Column > 0 {
		column = utf8.RuneCountInString(words.Mask(string(written[:min(at.Column-1, len(written))]))) + 1
	}
	return line, column
}

var fieldName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)

// FindLooseUserData looks at the fields that a class's schema lacks, or that are set twice. Below userData they may be lines
// of it that lost their indent. It returns an error where that is plain, and otherwise keeps their values from being quoted.
func (d *Document) FindLooseUserData(strayFields []string) *SyntaxError {
	userData := d.find("spec.userData")
	if !userData.exact {
		return nil
	}
	for _, field := range strayFields {
		stray := d.find(field)
		if !stray.exact || stray.mark.Line <= userData.mark.Line {
			continue
		}
		if userData.value.Value == "" || !fieldName.MatchString(stray.mark.Value) {
			at := d.Locate(field)
			return &SyntaxError{
				File: at.File, Line: at.Line, Rendering: d.Rendering, Guessed: d.Guessed,
				Problem: "this line, below userData, reads as a field that the class does not have",
				Remedy:  "If it is part of userData, indent it further than that key. Otherwise correct its name.",
			}
		}
		d.withheld = append(d.withheld, stray.mark)
	}
	return nil
}

// lineOf returns a line, counted from 1, or "".
func lineOf(lines []string, number int) string {
	if number < 1 || number > len(lines) {
		return ""
	}
	return lines[number-1]
}

// PositionIn returns the start of a line of a file, counted from 1.
func PositionIn(file string, lines []string, number int) Position {
	line := lineOf(lines, number)
	return Position{File: file, Line: number, Column: indentOf(line) + 1, sourceLine: line}
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
