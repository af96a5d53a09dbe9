// Package text holds the small pieces of wording that messages share.
package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const (
	shownItems = 6
	shownRunes = 100
)

// Line escapes what could start a new line, move the cursor or reorder text, so that users' text stays text.
func Line(s string) string {
	unsafe := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if unsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Cut shortens s to at most limit runes.
func Cut(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s)[:max(limit-3, 0)]) + "..."
}

// Quote quotes a user's value, shortened to what fits in a sentence.
func Quote(s string) string { return strconv.Quote(Cut(s, shownRunes)) }

// Some joins the first few items with commas and counts the rest.
func Some(items []string) string {
	shown := make([]string, 0, shownItems)
	for _, item := range items[:min(len(items), shownItems)] {
		if item == "" {
			item = `""`
		}
		shown = append(shown, Cut(item, shownRunes))
	}
	if rest := len(items) - len(shown); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), rest)
	}
	return strings.Join(shown, ", ")
}

// And joins items as "a, b and c".
func And(items []string) string { return join(items, " and ") }

// Or joins items as "a, b or c".
func Or(items []string) string { return join(items, " or ") }

func join(items []string, last string) string {
	if len(items) < 2 || len(items) > shownItems {
		return Some(items)
	}
	return Some(items[:len(items)-1]) + last + Some(items[len(items)-1:])
}

// Count writes "1 node" or "3 nodes".
func Count(n int, noun string) string {
	if strings.HasSuffix(noun, "s") {
		return strconv.Itoa(n) + " " + Plural(n, noun, noun+"es")
	}
	return strconv.Itoa(n) + " " + Plural(n, noun, noun+"s")
}

// Few names one or two items, and counts more: "3 pools".
func Few(items []string, noun string) string {
	if len(items) > 2 {
		return Count(len(items), noun)
	}
	return And(items)
}

// Plural picks the form that agrees with n.
func Plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Nearest returns the first candidate that is fewest edits away from word, ignoring case, or "" if none is within maxEdits.
func Nearest(word string, candidates []string, maxEdits int) string {
	word = strings.ToLower(word)
	best := ""
	for _, candidate := range candidates {
		if len(word) > len(candidate)+maxEdits || len(candidate) > len(word)+maxEdits {
			continue
		}
		edits := levenshtein.ComputeDistance(word, strings.ToLower(candidate))
		if edits <= maxEdits {
			best = candidate
			maxEdits = edits - 1
		}
	}
	return best
}

// DidYouMean returns a sentence that starts with a space and offers the nearest candidate, or "".
func DidYouMean(word string, candidates []string) string {
	if nearest := Nearest(word, candidates, max(2, min(len(word)/4, 5))); nearest != "" {
		return " Did you mean " + nearest + "?"
	}
	return ""
}

// Capital starts a sentence with the clause. Only a plain word is changed, since a key or a field must keep its case.
func Capital(clause string) string {
	word, _, _ := strings.Cut(clause, " ")
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return clause
	}
	return strings.ToUpper(clause[:1]) + clause[1:]
}

var plainWord = regexp.MustCompile(`^[\w./@%+=:,-]+$`)

// Argument writes a user's text so that it stays one argument in a command that a message suggests.
func Argument(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// FirstSentence ends with a full stop, even if s has none.
func FirstSentence(s string) string {
	first, _, _ := strings.Cut(s, ". ")
	return strings.TrimSuffix(first, ".") + "."
}
