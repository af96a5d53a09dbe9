package manifest

import (
	"fmt"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// NoticeKind says how much a Notice leaves unchecked.
type NoticeKind int

const (
	// Unread is a file that holds Karpenter's objects in a form that cannot be read. It is a warning.
	Unread NoticeKind = iota
	// Fallback is a source that was read in a lesser way than usual, or passed over. It is a note.
	Fallback
	// Unbuilt is a kustomization that does not build, whose bases and files were read in its place. It is a warning.
	Unbuilt
)

// Notice names something that was not checked, so that nothing is missed in silence. Reading goes on after it.
type Notice struct {
	Kind NoticeKind
	File string
	Line int
	// Problem starts in lower case and has no full stop. Remedy is a sentence, or ends with a command to pipe in.
	Problem, Remedy string
	// HidesClass is true of a Fallback for a NodeClass that could not be read.
	HidesClass bool
	// SwitchedOff is true where nothing failed: the values make a template render no object.
	SwitchedOff bool
	// BearsOnPools is true of a Fallback for values that decide what some pools are. A change to them is a warning.
	BearsOnPools bool
}

func (n *Notice) Error() string {
	return fmt.Sprintf("%s:%d: %s. %s", n.File, n.Line, n.Problem, n.Remedy)
}

// Argument writes a path so that it stays one argument in a command that a Notice suggests.
func Argument(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return text.Argument(path)
}
