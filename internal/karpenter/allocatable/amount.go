package allocatable

import (
	"math"

	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// Amount is a range in which a quantity lies, in thousandths of its unit. A need of at most Least is met, one above Most
// is not, and of one between them that is unknown.
type Amount struct{ Least, Most int64 }

// Unbounded is the Most of an amount that has no known limit. Two of them add up without overflow.
const Unbounded int64 = math.MaxInt64 / 2

// Units, in thousandths.
const (
	One int64 = 1000
	Mi        = One << 20
	Gi        = One << 30
	GB        = One * 1_000_000_000
)

// Known reports whether the range is a single value.
func (a Amount) Known() bool { return a.Least == a.Most }

// Exactly is an amount that is known.
func Exactly(n int64) Amount { return Amount{n, n} }

// AnyAmount is one of which nothing is known.
func AnyAmount() Amount { return Amount{0, Unbounded} }

// Figure converts a figure of the catalog.
func Figure(n, unit int64) Amount {
	if n < 0 || n > Unbounded/unit {
		return AnyAmount()
	}
	return Exactly(n * unit)
}

// Known reports whether the catalog states all the figures.
func Known(figures ...int64) bool {
	for _, n := range figures {
		if n == catalog.Unknown {
			return false
		}
	}
	return true
}

// Quantity converts a setting of a class. One that is no quantity is a placeholder or an expression, and may be anything.
func Quantity(q model.Quantity) Amount {
	value, ok := q.Value()
	if !ok || !(value >= 0 && value < float64(Unbounded/One)) {
		return AnyAmount()
	}
	// Whole units are kept apart, since a float cannot hold every large number of thousandths.
	whole, fraction := math.Modf(value)
	return Exactly(int64(whole)*One + int64(math.Round(fraction*float64(One))))
}

// Plus adds the bounds.
func (a Amount) Plus(b Amount) Amount {
	return Amount{min(a.Least+b.Least, Unbounded), min(a.Most+b.Most, Unbounded)}
}

// minus takes b away. What is left is below zero only where it surely is.
func (a Amount) minus(b Amount) Amount {
	most := a.Most - b.Least
	if a.Most == Unbounded {
		most = Unbounded
	}
	return Amount{max(a.Least-b.Most, min(most, 0)), most}
}

// Either returns a range that holds both.
func (a Amount) Either(b Amount) Amount { return Amount{min(a.Least, b.Least), max(a.Most, b.Most)} }

// AtMost takes the lesser of each bound.
func (a Amount) AtMost(b Amount) Amount { return Amount{min(a.Least, b.Least), min(a.Most, b.Most)} }

// AtLeast takes the greater of each bound.
func (a Amount) AtLeast(b Amount) Amount { return Amount{max(a.Least, b.Least), max(a.Most, b.Most)} }

// Scale applies a function that never falls to both ends, in whole units.
func (a Amount) Scale(f func(units float64) float64) Amount {
	at := func(end int64) int64 {
		result := f(float64(end / One))
		if end == Unbounded || result >= float64(Unbounded/One) {
			return Unbounded
		}
		return int64(result) * One
	}
	return Amount{at(a.Least), at(a.Most)}
}

// Percent takes a share of each bound.
func (a Amount) Percent(share float64) Amount {
	return a.Scale(func(units float64) float64 { return math.Ceil(units / 100 * share) })
}
