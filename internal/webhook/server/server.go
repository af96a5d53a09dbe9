// Package server wires the webhook's parts into controller-runtime's manager.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/config"
	"github.com/plumbline-k8s/plumbline/internal/webhook/admission"
	"github.com/plumbline-k8s/plumbline/internal/webhook/audit"
	"github.com/plumbline-k8s/plumbline/internal/webhook/events"
	"github.com/plumbline-k8s/plumbline/internal/webhook/metrics"
	"github.com/plumbline-k8s/plumbline/internal/webhook/watch"
)

// ioTimeout bounds reading a request and writing its answer, so that a slow client cannot hold a connection.
const ioTimeout = 30 * time.Second

// Run serves until the context ends, and then drains.
func Run(stop context.Context, options Options) error {
	log := newLogger(os.Stderr, options.LogLevel)
	if options.Namespace == "" && (options.LeaderElect || options.CASecret != "") {
		return errors.New("--leader-elect and --ca-secret need --namespace")
	}
	settings, err := config.Load(options.Sources)
	if err != nil {
		return err
	}
	restConfig, err := (&cluster.Access{Kubeconfig: options.Kubeconfig}).Config()
	if err != nil {
		return err
	}
	certificates, err := newCertificateSource(restConfig, options, log)
	if err != nil {
		return err
	}
	store, err := watch.New(restConfig, watch.Options{
		Release:            settings.Release,
		Target:             settings.Target,
		MinValuesPolicy:    settings.MinValuesPolicy,
		KarpenterNamespace: options.KarpenterNamespace,
		MemoryLimit:        debug.SetMemoryLimit(-1),
		Log:                log.WithName("watch"),
	})
	if err != nil {
		return err
	}
	mgr, err := newManager(restConfig, options, certificates)
	if err != nil {
		return err
	}
	clients, err := kubernetes.NewForConfig(restConfig)
	if err != nil {
		return err
	}
	trail := events.NewTrail(clients.CoreV1(), store.Cached, log.WithName("events"))
	instruments := metrics.New(ctrlmetrics.Registry)
	instruments.TrackCertificate(func() float64 { return expiry(certificates) })
	routes := admission.New(settings, store, trail, instruments, log.WithName("admission")).Routes()
	routes["/"] = http.NotFoundHandler() // so that a wrong path gets the limits too
	for path, handler := range routes {
		mgr.GetWebhookServer().Register(path, limitConnections(stop, handler))
	}
	auditor := &audit.Auditor{
		Engine:   settings.Engine,
		Store:    store,
		Events:   clients.CoreV1(),
		Metrics:  instruments,
		Log:      log.WithName("audit"),
		Interval: options.AuditInterval,
		Fleet:    store.Fleet,
	}
	ready := map[string]healthz.Checker{
		"serving": mgr.GetWebhookServer().StartedChecker(),
		"cluster": func(*http.Request) error {
			if !store.Ready() {
				return errors.New("the cluster has not been read yet")
			}
			return stop.Err()
		},
	}
	err = errors.Join(
		mgr.Add(store),
		mgr.Add(trail),
		mgr.Add(manager.RunnableFunc(certificates.Start)),
		addAudit(mgr, auditor, clients, options),
		addPlainServer(mgr, "probes", options.ProbeAddress, probeRoutes(ready)),
		addPlainServer(mgr, "metrics", options.MetricsAddress, metricsRoutes()),
	)
	if err != nil {
		return err
	}
	logStart(log, settings)
	running, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer cancel()
	context.AfterFunc(stop, func() { time.AfterFunc(options.ShutdownDelay, cancel) })
	return mgr.Start(running)
}

// limitConnections sets the deadlines that controller-runtime's webhook server has no option for. After the stop it also
// moves the API server off its kept connections: a review that meets one as it is closed is not sent again.
func limitConnections(stop context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		deadline := time.Now().Add(ioTimeout)
		connection := http.NewResponseController(w)
		// These fail only on a closed connection.
		_ = connection.SetReadDeadline(deadline)
		_ = connection.SetWriteDeadline(deadline)
		if stop.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

func newManager(restConfig *rest.Config, options Options, certificates certificateSource) (manager.Manager, error) {
	host, port, valid := splitAddress(options.WebhookAddress)
	if !valid {
		return nil, fmt.Errorf("--webhook-bind-address %q is not HOST:PORT or :PORT", options.WebhookAddress)
	}
	configureTLS := func(c *tls.Config) {
		c.GetCertificate = certificates.GetCertificate
		c.MinVersion = tls.VersionTLS12
		c.NextProtos = []string{"h2", "http/1.1"}
	}
	return manager.New(restConfig, manager.Options{
		Scheme:        runtime.NewScheme(),
		Metrics:       metricsserver.Options{BindAddress: "0"}, // see addPlainServer
		WebhookServer: webhook.NewServer(webhook.Options{Host: host, Port: port, TLSOpts: []func(*tls.Config){configureTLS}}),
	})
}

func splitAddress(address string) (host string, port int, valid bool) {
	host, written, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, false
	}
	port, err = strconv.Atoi(written)
	return host, port, err == nil && port > 0
}

func addAudit(mgr manager.Manager, auditor *audit.Auditor, clients kubernetes.Interface, options Options) error {
	if options.AuditInterval <= 0 {
		return nil
	}

	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		if options.LeaderElect {
			return auditor.RunAsLeader(ctx, clients.CoordinationV1(), options.Namespace, options.Name, audit.OwnAccount(ctx, clients.AuthenticationV1(), options.Namespace))
		}
		auditor.Run(ctx)
		return nil
	}))
}
