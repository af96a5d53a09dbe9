package audit

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	authenticationclient "k8s.io/client-go/kubernetes/typed/authentication/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

// RunAsLeader audits while this replica holds the Lease. The manager's own election is not used, since it ends the
// process when the lead is lost, and with it a healthy webhook.
func (a *Auditor) RunAsLeader(ctx context.Context, leases coordinationclient.LeasesGetter, namespace, name string, owners []metav1.OwnerReference) error {
	host, _ := os.Hostname() // the suffix alone is unique
	lease := &resourcelock.LeaseLock{
		LeaseMeta:  metav1.ObjectMeta{Namespace: namespace, Name: name},
		Client:     ownedLeases{leases, owners},
		LockConfig: resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())},
	}
	// The elector does not wait for one term's audit to end before it starts the next.
	var oneTerm sync.Mutex
	lead := func(ctx context.Context) {
		oneTerm.Lock()
		defer oneTerm.Unlock()
		a.Run(ctx)
	}
	elector, err := leaderelection.NewLeaderElector(leaderelection.LeaderElectionConfig{
		Lock:            lease,
		LeaseDuration:   15 * time.Second,
		RenewDeadline:   10 * time.Second,
		RetryPeriod:     2 * time.Second,
		ReleaseOnCancel: true,
		Callbacks:       leaderelection.LeaderCallbacks{OnStartedLeading: lead, OnStoppedLeading: func() {}},
	})
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		elector.Run(ctx)
	}
	return nil
}

// ownedLeases gives a new Lease its owners, so that it goes when Plumbline is uninstalled.
type ownedLeases struct {
	coordinationclient.LeasesGetter
	owners []metav1.OwnerReference
}

func (l ownedLeases) Leases(namespace string) coordinationclient.LeaseInterface {
	return ownedLease{l.LeasesGetter.Leases(namespace), l.owners}
}

type ownedLease struct {
	coordinationclient.LeaseInterface
	owners []metav1.OwnerReference
}

func (l ownedLease) Create(ctx context.Context, lease *coordinationv1.Lease, options metav1.CreateOptions) (*coordinationv1.Lease, error) {
	lease.OwnerReferences = l.owners
	return l.LeaseInterface.Create(ctx, lease, options)
}

// OwnAccount refers to the service account that the server runs as. It returns nil unless that is one of the namespace's.
func OwnAccount(ctx context.Context, reviews authenticationclient.SelfSubjectReviewsGetter, namespace string) []metav1.OwnerReference {
	self, err := reviews.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return nil
	}
	name, isOurs := strings.CutPrefix(self.Status.UserInfo.Username, "system:serviceaccount:"+namespace+":")
	if !isOurs || self.Status.UserInfo.UID == "" {
		return nil
	}
	return []metav1.OwnerReference{{APIVersion: "v1", Kind: "ServiceAccount", Name: name, UID: types.UID(self.Status.UserInfo.UID)}}
}
