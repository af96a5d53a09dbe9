// Package inventory gathers what a command is given: files, a cluster, or files laid over a cluster. Every command reads
// through it, so that they all see the same objects and the same release.
package inventory

import (
	"context"
	"io"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/plumbline-k8s/plumbline/internal/source/cluster"
	"github.com/plumbline-k8s/plumbline/internal/source/crdcheck"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Request says what to read.
type Request struct {
	// Paths are files, folders or "-" for Stdin. There may be none.
	Paths []string
	Stdin io.Reader
	// Sources holds the exclusions, the values for charts and the declared environments.
	Sources tree.Settings
	// Client is nil where no cluster is read.
	Client *cluster.Client
	// Release is zero for each environment's own, and Target where there is none.
	Release, Target release.ID
	// MinValuesPolicy is empty for the controller's own.
	MinValuesPolicy model.MinValuesPolicy
	// Environment names the only one to judge. It may be empty.
	Environment string
	Now         time.Time
	// ReleaseFrom says what named the Release, and ConfigFile is what declared the environments.
	ReleaseFrom, ConfigFile string
	// CRDs take the place of the release's schema. They may be nil.
	CRDs *crdcheck.Set
	// TakeClaim, if set, is offered the claims in files one at a time. Those that it takes are left out of Objects.
	TakeClaim func(*model.Object) bool
}

// NameRelease sets the release for this run, which goes before each environment's own.
func (r *Request) NameRelease(id release.ID, origin string) {
	r.Release, r.ReleaseFrom = id, origin
	for i := range r.Sources.Environments {
		r.Sources.Environments[i].Release = release.ID{}
	}
}

// Inventory is everything that a command was given.
type Inventory struct {
	Request

	// Objects are those from files, in their order.
	Objects    []*model.Object
	Unreadable []*manifest.SyntaxError
	// Unplanned are the objects as they are before a Terraform plan among the files is applied.
	Unplanned []*model.Object
	// Notices name what was not read, or not in full.
	Notices []*manifest.Notice
	// Controller is the cluster's, or nil.
	Controller *model.Controller

	// Installed and Live are the cluster's CRDs and its pools, overlays and classes.
	Installed *crdcheck.Set
	Live      []*model.Object
	// ControllerForbidden is the cluster's refusal to list Deployments, or nil.
	ControllerForbidden error

	facts        model.Facts
	controllers  []writtenController
	dumped       model.Fleet
	statements   []*manifest.Document
	claims       liveClaims
	layout       *tree.Layout
	environments *Environments
	workloadParts
}

// Read reads the files and then the cluster.
func Read(ctx context.Context, request Request) (*Inventory, error) {
	in := &Inventory{Request: request, layout: tree.NewLayout(request.Sources)}
	if err := in.readFiles(ctx); err != nil {
		return nil, err
	}
	if request.Client == nil {
		return in, nil
	}
	return in, in.readCluster(ctx)
}

// MayLackObjects reports whether some file holds objects of Karpenter's that could not be read.
func (in *Inventory) MayLackObjects() bool {
	isUnread := func(notice *manifest.Notice) bool { return notice.Kind != manifest.Fallback }
	return len(in.Unreadable) > 0 || slices.ContainsFunc(in.Notices, isUnread)
}

func (in *Inventory) noteStoredVersions(crd *apiextensionsv1.CustomResourceDefinition) {
	kind := model.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
	for _, version := range crd.Status.StoredVersions {
		in.facts.StoredVersions = append(in.facts.StoredVersions, model.StoredVersion{GroupKind: kind, CRD: crd.Name, Version: version})
	}
}
