package terminal

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
)

func TestColour(t *testing.T) {
	for _, c := range []struct {
		mode, variable string
		want           bool
	}{
		{"auto", "", false}, {"always", "", true}, {"auto", "FORCE_COLOR", true}, {"auto", "CLICOLOR_FORCE", true},
		{"never", "FORCE_COLOR", false}, {"always", "NO_COLOR", true}, {"auto", "NO_COLOR FORCE_COLOR", false},
	} {
		for _, name := range []string{"NO_COLOR", "FORCE_COLOR", "CLICOLOR_FORCE"} {
			t.Setenv(name, map[bool]string{true: "1"}[slices.Contains(strings.Fields(c.variable), name)])
		}
		if got := Of(new(bytes.Buffer), c.mode); got.Colour != c.want || got.IsTerminal() {
			t.Errorf("--color=%s with %q gives %+v", c.mode, c.variable, got)
		}
	}
}

func TestWrappingKeepsEveryWordWholeAndWithinTheWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sentence := func() string {
		words := make([]string, 1+random.IntN(30))
		for i := range words {
			words[i] = strings.Fields("a on-demand --release 世界 example.com/a-b pool. -")[random.IntN(7)]
		}
		return strings.Join(words, " ")
	}
	for range 500 {
		screen := Screen{Width: 40 + random.IntN(80), Colour: random.IntN(2) == 0}
		first, second := sentence(), sentence()
		for _, laidOut := range []string{
			screen.Wrap("  ", screen.Paint(Bold, first)+" "+second, 4),
			screen.Table([][]string{{first, screen.Paint(Red, second)}}),
		} {
			words := strings.Fields(ansi.Strip(laidOut))
			if !slices.Equal(slices.Sorted(slices.Values(words)), slices.Sorted(strings.FieldsSeq(first+" "+second))) {
				t.Fatalf("the words changed:\n%s", laidOut)
			}
			for line := range strings.Lines(laidOut) {
				if ansi.StringWidth(line) > screen.Width {
					t.Fatalf("too wide: %q", line)
				}
			}
		}
	}
}

func TestAPipeGetsWholeLines(t *testing.T) {
	long := strings.Repeat("word ", 100) + "end"
	if got := (Screen{}).Wrap("- ", long, 2) + "\n" + (Screen{}).Table([][]string{{long, long}}); strings.Count(got, "\n") != 2 {
		t.Errorf("got %q", got)
	}
}

func TestProgressShowsOnlySlowWorkOnATerminal(t *testing.T) {
	for name, c := range map[string]struct {
		screen  Screen
		lasts   time.Duration
		isShown bool
	}{
		"slow work":  {Screen{Width: 80}, 2 * patience, true},
		"quick work": {Screen{Width: 80}, patience / 2, false},
		"a pipe":     {Screen{}, 2 * patience, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out bytes.Buffer
			progress := NewProgress(&out, c.screen)
			progress.Say("Reading")
			time.Sleep(c.lasts)
			progress.Clear()
			time.Sleep(time.Minute)
			got := out.String()
			if c.isShown != (got != "") || c.isShown && (!strings.Contains(got, "Reading (1s)") || !strings.HasSuffix(got, clearLine)) {
				t.Errorf("%s: got %q", name, got)
			}
		})
	}
}
