// Package metrics defines what the server counts. Every label's values come from a fixed set.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Reason is why a write was admitted without a full check.
type Reason string

// The values of the label reason.
const (
	NotReady     Reason = "not-ready"
	Timeout      Reason = "timeout"
	Overloaded   Reason = "overloaded"
	Unconfirmed  Reason = "unconfirmed"
	ClaimsUnseen Reason = "claims-unseen"
	TooManyPods  Reason = "too-many-pods"
	Undecodable  Reason = "undecodable"
	Panic        Reason = "panic"
)

// Metrics are the server's instruments.
type Metrics struct {
	Reviews      *prometheus.CounterVec
	Latency      *prometheus.HistogramVec
	Findings     *prometheus.CounterVec
	Strips       *prometheus.CounterVec
	Skipped      *prometheus.CounterVec
	Unchecked    *prometheus.CounterVec
	Panics       prometheus.Counter
	OpenFindings *prometheus.GaugeVec
	LastAudit    prometheus.Gauge

	factory promauto.Factory
}

// New registers the instruments.
func New(registerer prometheus.Registerer) *Metrics {
	factory := promauto.With(prometheus.WrapRegistererWithPrefix("plumbline_", registerer))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &Metrics{
		factory:   factory,
		Reviews:   counter("reviews_total", "Admission reviews.", "hook", "kind", "verdict"),
		Findings:  counter("findings_total", "Findings in admission reviews.", "rule", "severity"),
		Strips:    counter("strips_total", "Entries removed or rewritten, by well-known key.", "kind", "key"),
		Skipped:   counter("skipped_rules_total", "Rules that lacked their input.", "rule"),
		Unchecked: counter("unchecked_total", "Writes admitted without a full check.", "reason"),
		Panics: factory.NewCounter(prometheus.CounterOpts{
			Name: "panics_total",
			Help: "Panics that were recovered.",
		}),
		Latency: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "review_duration_seconds",
			Help:    "Time to answer a review.",
			Buckets: prometheus.ExponentialBuckets(0.0001, 4, 9),
		}, []string{"hook", "kind"}),
		OpenFindings: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "open_findings",
			Help: "Findings of the last audit, on the leader.",
		}, []string{"kind", "rule", "severity"}),
		LastAudit: factory.NewGauge(prometheus.GaugeOpts{
			Name: "last_audit_timestamp_seconds",
			Help: "When this replica last finished an audit.",
		}),
	}
	// Prometheus sees no increase in a series that is born at one, so an alert would miss the first incident.
	for _, reason := range []Reason{NotReady, Timeout, Overloaded, Unconfirmed, ClaimsUnseen, TooManyPods, Undecodable, Panic} {
		m.Unchecked.WithLabelValues(string(reason))
	}
	return m
}

// TrackCertificate exports when the serving certificate expires, as a Unix time.
func (m *Metrics) TrackCertificate(expiry func() float64) {
	m.factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "certificate_expiry_timestamp_seconds",
		Help: "When the serving certificate expires.",
	}, expiry)
}
