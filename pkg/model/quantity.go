package model

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Quantity is a Kubernetes quantity as it was written.
type Quantity string

// UnmarshalJSON accepts a number or a string.
func (q *Quantity) UnmarshalJSON(data []byte) error {
	*q = Quantity(strings.Trim(string(data), `"`))
	return nil
}

// Value returns the quantity in base units, or false if it is not one that Kubernetes can hold.
func (q Quantity) Value() (float64, bool) {
	// ParseQuantity takes time in proportion to the value of an exponent.
	if at := strings.IndexAny(string(q), "eE"); len(q) > 64 || at >= 0 && len(q)-at > len("e+99") {
		n, err := strconv.ParseFloat(string(q), 64)
		return n, err == nil
	}
	parsed, err := resource.ParseQuantity(string(q))
	return parsed.AsApproximateFloat64(), err == nil
}

// Unit returns the suffix: "Gi", "m" or "".
func (q Quantity) Unit() string {
	return string(q[strings.LastIndexAny(string(q), "0123456789.")+1:])
}
