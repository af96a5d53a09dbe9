package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
)

const (
	// patience is how long work may take before it shows.
	patience  = time.Second
	redraw    = 250 * time.Millisecond
	clearLine = "\r" + ansi.EraseEntireLine
)

// Progress shows on a terminal what slow work is doing, and for how long it has.
type Progress struct {
	out     io.Writer
	screen  Screen
	started time.Time

	mu      sync.Mutex
	doing   string
	isShown bool
	timer   *time.Timer
}

// NewProgress returns one that shows nothing until Say, and nothing at all on a screen that is no terminal.
func NewProgress(out io.Writer, screen Screen) *Progress {
	return &Progress{out: out, screen: screen, started: time.Now()}
}

// Say names the work under way.
func (p *Progress) Say(doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doing = doing
	if p.timer == nil && p.screen.IsTerminal() {
		p.timer = time.AfterFunc(patience-time.Since(p.started), p.draw)
	}
}

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	line := fmt.Sprintf("%s (%ds)", p.doing, int(time.Since(p.started).Seconds()))
	fmt.Fprint(p.out, clearLine+p.screen.Paint(Dim, ansi.Truncate(line, p.screen.Width-1, "...")))
	p.isShown = true
	p.timer.Reset(redraw)
}

// Clear takes the line away until the next Say. Call it before anything else is written.
func (p *Progress) Clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
	}
	if p.isShown {
		fmt.Fprint(p.out, clearLine)
	}
	p.timer, p.isShown = nil, false
}
