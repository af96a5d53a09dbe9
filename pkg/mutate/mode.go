package mutate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

// Mode says how much may be stripped. Each mode includes those before it.
type Mode string

// The modes.
const (
	// Off changes nothing.
	Off Mode = "off"
	// Lossless makes only the changes that change no outcome.
	Lossless Mode = "lossless"
	// Standard also replaces a hardware key with a requirement that selects the same instance types. It is what the zero Mode means.
	Standard Mode = "standard"
	// All also strips what nothing can stand in for, such as tenancy and an overlay's keys. It widens the object.
	All Mode = "all"
)

// never is the mode that a key needs if it is not to be stripped at all.
const never Mode = "never"

var modes = []Mode{Off, Lossless, Standard, All, never}

// ParseMode reads a mode's name.
func ParseMode(name string) (Mode, error) {
	if mode := Mode(strings.ToLower(strings.TrimSpace(name))); mode != never && slices.Contains(modes, mode) {
		return mode, nil
	}
	return "", fmt.Errorf("%s is not a stripping mode: use off, lossless, standard or all", text.Quote(name))
}

func (m Mode) includes(other Mode) bool { return slices.Index(modes, m) >= slices.Index(modes, other) }
