// Package field names the places in an object.
package field

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Path is the keys and indexes that lead to a field. The empty Path is the whole object.
type Path []string

// Parse reads a field as findings write it: spec.limits[nvidia.com/gpu], or spec.requirements[0].values.
func Parse(written string) Path {
	var path Path
	for written != "" {
		var step string
		if inside, isKey := strings.CutPrefix(written, "["); isKey {
			step, written, _ = strings.Cut(inside, "]")
		} else if end := strings.IndexAny(written, ".["); end >= 0 {
			step, written = written[:end], written[end:]
		} else {
			step, written = written, ""
		}
		path = append(path, step)
		written = strings.TrimPrefix(written, ".")
	}
	return path
}

// ParsePointer reads a JSON pointer.
func ParsePointer(pointer string) Path {
	var path Path
	for step := range strings.SplitSeq(strings.TrimPrefix(pointer, "/"), "/") {
		path = append(path, unescape.Replace(step))
	}
	return path
}

var (
	escape   = strings.NewReplacer("~", "~0", "/", "~1")
	unescape = strings.NewReplacer("~1", "/", "~0", "~")
)

// Pointer writes the Path as a JSON pointer.
func (p Path) Pointer() string {
	var pointer strings.Builder
	for _, step := range p {
		pointer.WriteString("/" + escape.Replace(step))
	}
	return pointer.String()
}

// String writes the Path so that Parse reads it back.
func (p Path) String() string {
	var written strings.Builder
	for _, step := range p {
		if step == "" || strings.ContainsFunc(step[:1], unicode.IsDigit) || strings.ContainsAny(step, "./[") {
			written.WriteString("[" + step + "]")
		} else {
			written.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(written.String(), ".")
}

// Child returns the Path of a field further down.
func (p Path) Child(steps ...string) Path { return slices.Concat(p, steps) }

// Index returns the Path of a list's item.
func (p Path) Index(i int) Path { return p.Child(strconv.Itoa(i)) }

// Parent returns the Path without its last step.
func (p Path) Parent() Path { return p[:max(len(p)-1, 0)] }

// Is reports whether the two are the same.
func (p Path) Is(other Path) bool { return slices.Equal(p, other) }

// Within reports whether the Path is the other, or lies under it.
func (p Path) Within(other Path) bool { return len(p) >= len(other) && other.Is(p[:len(other)]) }

// Walk calls visit for a decoded JSON value and for everything in it, in a fixed order.
func Walk(value any, at Path, visit func(Path, any)) {
	visit(at, value)
	switch typed := value.(type) {
	case []any:
		for i, item := range typed {
			Walk(item, at.Index(i), visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			Walk(typed[key], at.Child(key), visit)
		}
	}
}

// Within is Path.Within for fields as findings write them.
func Within(written, parent string) bool {
	rest, found := strings.CutPrefix(written, parent)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
