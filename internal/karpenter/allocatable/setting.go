package allocatable

import "github.com/plumbline-k8s/plumbline/pkg/model"

// Setting is a figure that a class may give.
type Setting struct {
	Amount Amount
	Given  bool
}

// SettingOf reads a quantity that a class may set.
func SettingOf(q model.Quantity) Setting {
	if q == "" {
		return Setting{}
	}
	return Setting{Amount: Quantity(q), Given: true}
}

// Or gives the fallback for a setting that is left out.
func (s Setting) Or(fallback Amount) Amount {
	if s.Given {
		return s.Amount
	}
	return fallback
}
