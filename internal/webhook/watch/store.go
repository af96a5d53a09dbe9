// Package watch keeps the server's view of the cluster: Karpenter's CRDs, pools, overlays and NodeClasses, the metadata of
// its claims and, where it may read pods, the workloads.
package watch

import (
	"context"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/controller"
	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const (
	controllerPoll    = 15 * time.Second
	controllerTimeout = 5 * time.Second
)

// Options configure a Store.
type Options struct {
	// Release and MinValuesPolicy are zero to have them found out, and Target where there is none.
	Release, Target release.ID
	MinValuesPolicy model.MinValuesPolicy
	// KarpenterNamespace is where to look for the controller; empty means everywhere.
	KarpenterNamespace string
	// MemoryLimit is in bytes. Zero stands for none.
	MemoryLimit int64
	Log         logr.Logger
}

// Store follows the cluster. It starts and stops a watch as each CRD arrives and leaves.
type Store struct {
	options  Options
	client   *cluster.Client
	dynamic  dynamic.Interface
	metadata metadata.Interface
	typed    kubernetes.Interface

	workloads *workloadIndex

	ready atomic.Bool
	// snapshot is nil after a change, until someone asks.
	snapshot atomic.Pointer[Snapshot]
	changed  chan struct{}
	// loading orders the reads of CRDs, so that an older one never overwrites a newer.
	loading *semaphore.Weighted

	mu       sync.Mutex
	lifetime context.Context
	// kinds are keyed by the name of their CRD.
	kinds       map[string]*followedKind
	schema      *release.Schema
	controller  *model.Controller
	expected    map[objectKey]expectation
	classChange time.Time
}

// followedKind is one CRD and the watch on its objects.
type followedKind struct {
	kind *release.Kind
	crd  state
	stop context.CancelFunc
	// NodeClaims have claims, and the other kinds objects.
	claims  *claimIndex
	objects *collection
}

func (f *followedKind) groupKind() model.GroupKind {
	return model.GroupKind{Group: f.kind.Group, Kind: f.kind.Name}
}

// New returns a Store that does nothing until Start.
func New(config *rest.Config, options Options) (*Store, error) {
	client, err := cluster.New(config)
	if err != nil {
		return nil, err
	}
	dynamicClient, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	metadataClient, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	typedClient, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Store{
		typed:     typedClient,
		workloads: newWorkloadIndex(options.Log, options.MemoryLimit),
		options:   options,
		client:    client,
		dynamic:   dynamicClient,
		metadata:  metadataClient,
		changed:   make(chan struct{}, 1),
		loading:   semaphore.NewWeighted(1),
		kinds:     map[string]*followedKind{},
		schema:    release.NewSchema(),
		expected:  map[objectKey]expectation{},
	}, nil
}

// NeedLeaderElection tells the manager that every replica watches.
func (*Store) NeedLeaderElection() bool { return false }

// Start follows the cluster until the context ends.
func (s *Store) Start(ctx context.Context) error {
	s.mu.Lock()
	s.lifetime = ctx
	s.mu.Unlock()
	go s.followWorkloads(ctx)
	s.findController(ctx)
	go func() {
		for sleep(ctx, controllerPoll) {
			s.findController(ctx)
		}
	}()
	s.followCRDs(ctx)
	return nil
}

// Ready reports whether the cluster has been read once. It then stays true: a stale view is confirmed before it refuses anything.
func (s *Store) Ready() bool { return s.ready.Load() }

// allTried reports whether the pools and overlays have been listed. Of the rest one attempt is enough, since the server may
// have no leave to read it.
func (s *Store) allTried() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, followed := range s.kinds {
		var done bool
		switch {
		case followed.claims != nil:
			done = followed.claims.hasTried()
		case followed.kind.Group == model.Group:
			done = followed.objects.synced
		default:
			done = followed.objects.tried()
		}
		if !done {
			return false
		}
	}
	return s.workloads.hasTried()
}

// findController keeps what it last saw when the Deployment cannot be read.
func (s *Store) findController(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, controllerTimeout)
	defer cancel()
	found, err := s.client.Controller(ctx, s.options.KarpenterNamespace, controller.Selector)
	if err != nil {
		s.options.Log.V(1).Info("cannot see Karpenter's Deployment", "error", err.Error())
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if reflect.DeepEqual(found, s.controller) {
		return
	}
	s.controller = found
	s.invalidate()
	if found != nil && s.options.Release.IsZero() {
		if notice := found.Version.StandIn(s.schema.Provider()); notice != "" {
			s.options.Log.Info(notice)
		}
	}
}

// Fleet lists the nodes and claims, with the pods that wait or are on nodes which are due to go.
func (s *Store) Fleet(ctx context.Context) (*model.Fleet, error) {
	return s.client.Fleet(ctx, s.Snapshot().Schema, true)
}
