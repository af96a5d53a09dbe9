package explain

import (
	"fmt"
	"strings"
	"time"

	"github.com/plumbline-k8s/plumbline/internal/text"
)

const (
	cellMinutes   = 30
	minutesPerDay = 24 * 60
	hourScale     = "00    03    06    09    12    15    18    21"
)

// chart draws a week of stretches, one row a day.
type chart struct {
	week []stretch
	// usual is what is allowed for the longest time. A cell shows anything else that falls within it.
	usual   string
	symbols map[string]string
	legend  []string
}

func newChart(week []stretch) *chart {
	c := &chart{week: week, usual: week[0].Allows, symbols: map[string]string{}}
	shades := []string{"█", "▒", "░", "▓", "+"}
	lasting := map[string]time.Duration{}
	for _, s := range week {
		lasting[s.Allows] += s.To.Sub(s.From)
		if lasting[s.Allows] > lasting[c.usual] {
			c.usual = s.Allows
		}
		if c.symbols[s.Allows] != "" {
			continue
		}
		switch s.Allows {
		case blocked:
			c.name(s.Allows, "·")
		case unlimited:
			c.name(s.Allows, "!")
		default:
			c.name(s.Allows, shades[0])
			shades = shades[min(1, len(shades)-1):]
		}
	}
	return c
}

func (c *chart) name(allows, symbol string) {
	c.symbols[allows] = symbol
	c.legend = append(c.legend, symbol+" "+allows)
}

func (c *chart) draw(p *page) {
	day := "Mon 02 Jan"
	if p.isNarrow() {
		day = "Mon 02"
	}
	p.row("", hourScale)
	for offset := range daysShown {
		midnight := c.week[0].From.AddDate(0, 0, offset)
		p.row(midnight.Format(day), strings.TrimSpace(c.cells(midnight)+"  "+c.exceptions(midnight)))
	}
	p.row("", strings.Join(c.legend, "   "))
}

// cells goes by the wall clock, so that a change to summer time keeps the columns in place.
func (c *chart) cells(midnight time.Time) string {
	var cells strings.Builder
	for minute := 0; minute < minutesPerDay; minute += cellMinutes {
		from := atMinute(midnight, minute)
		shown := c.usual
		if unusual := c.unusual(from, from.Add(cellMinutes*time.Minute)); len(unusual) > 0 {
			shown = unusual[0].Allows
		}
		cells.WriteString(c.symbols[shown])
	}
	return cells.String()
}

// exceptions gives the exact times of what is unusual on a day.
func (c *chart) exceptions(midnight time.Time) string {
	var exact []string
	for _, s := range c.unusual(midnight, midnight.AddDate(0, 0, 1)) {
		end := strings.Replace(s.To.Format("15:04"), "00:00", "24:00", 1)
		exact = append(exact, fmt.Sprintf("%s %s-%s", s.Allows, s.From.Format("15:04"), end))
	}
	return text.Some(exact)
}

// unusual returns the stretches between two times that differ from the usual, cut to fit.
func (c *chart) unusual(from, to time.Time) []stretch {
	var found []stretch
	for _, s := range c.week {
		if s.Allows == c.usual || !s.From.Before(to) || !s.To.After(from) {
			continue
		}
		if s.From.Before(from) {
			s.From = from
		}
		if s.To.After(to) {
			s.To = to
		}
		found = append(found, s)
	}
	return found
}
