package redact

import (
	"errors"
	"regexp"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// knownCause is an error of a library, and what may be said of it. Its groups hold names, paths and positions, and never
// a value.
type knownCause struct {
	pattern *regexp.Regexp
	wording string
}

func cause(pattern, wording string) knownCause {
	return knownCause{regexp.MustCompile(pattern), wording}
}

const resourceID = `([\w.\[\]/:-]+)`

// knownCauses are tried in order.
var knownCauses = []knownCause{
	// Kustomize
	cause(`no (?:resource matches strategic merge patch "|matches for Id )`+resourceID, "a patch is for $1, which it does not have"),
	cause(`already registered id: `+resourceID, "it has $1 twice"),
	cause(`doc is missing (?:path|key): "?(/[\w./~-]*)`, "a patch changes $1, which the object does not have"),
	cause(`(add|remove|replace|move|copy|test) operation does not apply`, "a patch's $1 operation does not apply"),
	cause(`(it is (?:not a regular file|outside the repository|one of Git's own files|larger than \d+ MiB))`, "of a file that it lists, $1"),
	cause(`cycle detected`, "it includes itself"),
	cause(`unable to find one of 'kustomization.yaml'.* in directory '([^']*)'`, "the folder $1 has no kustomization"),
	cause(`invalid Kustomization: .*unknown field "([A-Za-z0-9]+)"`, "a kustomization has no field $1"),
	cause(`unable to parse SM or JSON patch`, "a patch is neither a strategic merge patch nor a JSON patch"),
	cause(`missing (metadata\.name|kind|Resource metadata) in object`, "an object has no $1"),
	cause(`kustomization.yaml is empty`, "it is empty"),
	cause(`(?:statat|openat|lstat|open) ([\w./-]+): no such file`, "there is no file $1"),
	// Helm and Go's templates
	cause(`function "(\w+)" not defined`, "Helm has no function $1"),
	cause(`(?s)(?:<include "([\w./-]+)"|<\{\{template "([\w./-]+)")[^<]*(?:no template|not defined)`, "it includes the template $1$2, which is not defined"),
	cause(`no template ".*" associated`, "it includes a template that is not defined"),
	cause(`nil pointer evaluating [\w {}*]+\.(\w+)`, "it reads .$1 of a value that is not set"),
	cause(`can't evaluate field (\w+) in type`, "it reads .$1 of a value that is no map"),
	cause(`range can't iterate over`, "it ranges over a value that is no list or map"),
	cause(`wrong type for value; expected ([\w\[\] {}]+); got ([\w\[\] {}]+)`, "a function wants $1 and gets $2"),
	cause(`invalid value; expected ([\w\[\] {}]+)`, "a function wants $1 and gets a value that is not set"),
	cause(`wrong number of args for (\w+)`, "$1 has the wrong number of arguments"),
	cause(`(?:nested reference name|exceeded maximum template depth)`, "its templates include each other without end"),
	cause(`(unclosed action|unclosed left paren|unexpected EOF|unterminated quoted string|missing value for \w+|unexpected \{\{(?:end|else)\}\})`, "$1"),
	cause(`undefined variable "(\$\w*)"`, "the variable $1 is not defined"),
	cause(`validation: (chart\.metadata(?:\.\w+)? is required)`, "$1"),
	cause(`error calling (\w+)`, "the function $1 fails"),
	// YAML and JSON
	cause(`(did not find expected (?:key|node content|'-' indicator|',' or '[\]}]'|alphabetic or numeric character|comment or line break|<document start>)|`+
		`could not find expected ':'|(?:mapping (?:values|keys)|block sequence entries) are not allowed in this context|`+
		`found (?:character that cannot start any token|unexpected end of stream|unexpected document indicator|unknown escape character|a tab character [a-z ]+)|`+
		`control characters are not allowed|(?:invalid|incomplete) (?:leading |trailing )?UTF-8 octet|exceeded max depth)`, "$1"),
	cause(`unknown anchor`, "a value starts with *, which refers to an anchor that is not defined"),
	cause(`(?:invalid|unsupported) map key`, "a key is a map or a list"),
	cause(`already (?:set in map|defined)`, "a key is set twice"),
	cause(`excessive aliasing|value contains itself`, "its aliases expand without end"),
	cause(`cannot (?:unmarshal|decode|construct)`, "a value is of the wrong type"),
	cause(`unexpected end of JSON input`, "it ends too early"),
	cause(`invalid character`, "it has a character that does not belong there"),
}

// Harmless is an error of our own, whose text holds nothing from a file but names.
type Harmless string

func (h Harmless) Error() string { return string(h) }

// Cause words an error for a report, as a clause. A library's own text may quote a whole Secret, so it is never passed on.
func Cause(err error) string {
	var harmless Harmless
	if errors.As(err, &harmless) {
		return string(harmless)
	}
	said := err.Error()
	for _, known := range knownCauses {
		if at := known.pattern.FindStringSubmatchIndex(said); at != nil {
			return text.Cut(strings.TrimRight(string(known.pattern.ExpandString(nil, known.wording, said, at)), ": "), 200)
		}
	}
	return "the cause is not shown, since it may hold a secret"
}
