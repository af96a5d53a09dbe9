package budget

import (
	"slices"
	"time"
)

// AlwaysActive reports whether, at every moment, one of the budgets is active. Past a fixed amount of work it says no.
func (l List) AlwaysActive() bool {
	const week, maxSteps = 7 * 24 * time.Hour, 4000
	end := reference.Add(week)
	for _, b := range l {
		if b.schedule == nil {
			return true
		}
		if b.schedule.Dom&everyDay != everyDay || b.schedule.Month&everyMonth != everyMonth {
			end = reference.AddDate(2, 0, 0)
		}
	}
	at := reference
	for steps := 0; at.Before(end); {
		reached := at
		for _, b := range l {
			steps++
			start := b.schedule.Next(at.Add(-b.Length))
			if start.After(at) {
				continue
			}
			if b.schedule.Minute&everyMinute == everyMinute {
				start = start.Truncate(time.Hour).Add(59 * time.Minute)
			}
			if start.Add(b.Length).After(reached) {
				reached = start.Add(b.Length)
			}
		}
		if !reached.After(at) || steps > maxSteps {
			return false
		}
		at = reached
	}
	return true
}

// Period is a stretch of time in which the same budgets are active.
type Period struct {
	From, To time.Time
	Active   List
}

// Timeline cuts the time from start into periods, to the minute.
func (l List) Timeline(start, end time.Time) []Period {
	var periods []Period
	opens := make([]time.Time, len(l)) // a budget needs asking again only when this window of it has closed
	for at := start.Truncate(time.Minute); at.Before(end); at = at.Add(time.Minute) {
		var active List
		for i, b := range l {
			hasClosed := !opens[i].IsZero() && !at.Before(opens[i].Add(b.Length))
			if b.schedule != nil && (periods == nil || hasClosed) {
				opens[i] = b.schedule.Next(at.Add(-b.Length))
			}
			if !opens[i].After(at) {
				active = append(active, b)
			}
		}
		last := len(periods) - 1
		if last >= 0 && slices.Equal(periods[last].Active, active) {
			periods[last].To = at.Add(time.Minute)
		} else {
			periods = append(periods, Period{From: at, To: at.Add(time.Minute), Active: active})
		}
	}
	return periods
}

// NextWindow returns when the budgets next let some of the nodes go for a reason, which may be now, and when they then
// stop. Either is zero if it is not within a week.
func (l List) NextWindow(reason string, now time.Time, nodes int) (opens, closes time.Time) {
	const overAWeek = 8 * 24 * time.Hour
	if l.Allowed(reason, now, nodes) > 0 {
		opens = now
	}
	if !slices.ContainsFunc(l, func(b *Budget) bool { return b.schedule != nil && b.Covers(reason) }) {
		return opens, closes
	}
	for _, period := range l.Timeline(now, now.Add(overAWeek))[1:] {
		switch isOpen := l.Allowed(reason, period.From, nodes) > 0; {
		case isOpen && opens.IsZero():
			opens = period.From
		case !isOpen && !opens.IsZero():
			return opens, period.From
		}
	}
	return opens, closes
}

// NeverAllow reports whether no node can ever go for the reason.
func (l List) NeverAllow(reason string) bool {
	blocking := l.For(reason).Where((*Budget).Blocks)
	return l.Broken() || len(blocking) > 0 && blocking.AlwaysActive()
}
