package inventory

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Installed is the release of Karpenter that a repository installs in an environment.
type Installed struct {
	release.ID
	// IsAssumed is true where the version is a default, or may be that of another cluster.
	IsAssumed bool
	// IsTooOld is true of a release before all that are known.
	IsTooOld bool
	File     string
	Line     int
}

// Origin says where the release is stated.
func (i *Installed) Origin() string {
	at := fmt.Sprintf("%s:%d", i.File, i.Line)
	if i.IsAssumed {
		return at + " (assumed)"
	}
	return at
}

// chartVersion matches a version, or a range within one minor release.
var chartVersion = regexp.MustCompile(`^[~=]?>? ?v?(\d+\.\d+)\.(?:(\d+)|[x*])([-+][\w.-]+)?$`)

// Installed returns nil where the repository states no release, or where the user or a cluster names one.
func (e *Environment) Installed() *Installed {
	e.findsInstalled.Do(func() { e.installed = e.findInstalled() })
	return e.installed
}

func (e *Environment) findInstalled() *Installed {
	in := e.all.inventory
	if !e.Release.IsZero() || !in.Release.IsZero() || in.Client != nil || in.CRDs != nil {
		return nil
	}
	if running := e.controller(); running != nil && !running.Version.IsZero() {
		return nil
	}
	objects := e.judged()
	at := slices.IndexFunc(objects, func(o *model.Object) bool { return o.Provider.Traits().HasReleases && !o.Provider.Traits().Managed })
	// Without objects the release is still worth naming. The charts that we know are those of AWS.
	owner, place := provider.AWS, ""
	if at >= 0 {
		owner, place = objects[at].Provider, in.PlaceOf(DocumentOf(objects[at].Source))
	} else if len(objects) > 0 {
		return nil
	}
	var best *Installed
	var bestRank [4]int
	lines := map[string]bool{}
	isTied := false
	for _, doc := range in.statements {
		found := installedBy(doc, owner)
		isOwn, isAnothers := e.claims(doc)
		if found == nil || isAnothers {
			continue
		}
		rank := [4]int{count(isOwn), e.nearness(doc, place), count(!doc.Statement.IsCRDs), count(!found.IsAssumed)}
		line := fmt.Sprint(found.Major, found.Minor)
		lines[line] = true
		switch order := slices.Compare(rank[:], bestRank[:]); {
		case best == nil || order > 0:
			best, bestRank, isTied = found, rank, false
		case order == 0 && line != fmt.Sprint(best.Major, best.Minor):
			isTied = true
		}
	}
	if best == nil || isTied || at < 0 && best.IsTooOld {
		return nil
	}
	best.IsAssumed = best.IsAssumed || e.group.isIdle || len(lines) > 1 && bestRank[0] == 0
	// A stale default, or another chart of the same name, must not keep today's objects from being checked.
	if best.IsAssumed && !best.AtLeast(1, 0) && at >= 0 && objects[at].APIVersion == objects[at].Group()+"/v1" {
		return nil
	}
	return best
}

func count(isSo bool) int {
	if isSo {
		return 1
	}
	return 0
}

func installedBy(doc *manifest.Document, owner provider.ID) *Installed {
	parts := chartVersion.FindStringSubmatch(doc.Statement.Version)
	if parts == nil {
		return nil
	}
	id, err := release.Parse(parts[1] + "." + cmp.Or(parts[2], "0"))
	if err != nil {
		return nil
	}
	found := &Installed{ID: id, IsAssumed: doc.Statement.IsAssumed, File: doc.File, Line: doc.Line}
	if _, err := id.Nearest(owner); err != nil {
		found.IsTooOld = id.Of(owner).Compare(release.All(owner)[0].ID) < 0
		if !found.IsTooOld {
			return nil // a newer one is judged as the newest
		}
	}
	return found
}

// claims reports whether a statement is for this environment alone, or for another.
func (e *Environment) claims(doc *manifest.Document) (isOwn, isAnothers bool) {
	group, owners := e.all.owning(doc)
	isSpecific := owners != nil || group.destination != ""
	isOwn = isSpecific && e.Holds(doc)
	// Nothing says that what no deployer applies is for another cluster.
	return isOwn, isSpecific && !isOwn && !group.isIdle && (group == e.group || group.destination != "" && e.group.destination != "")
}

var pathWord = regexp.MustCompile(`[a-z0-9]+`)

// nearness grows with the folders that a statement shares with the objects, and with words such as "prod".
func (e *Environment) nearness(doc *manifest.Document, place string) int {
	const folder = 100
	in := e.all.inventory
	at := in.PlaceOf(doc)
	score := folder * manifest.SharedFolders(at, place)
	words := pathWord.FindAllString(strings.ToLower(at), -1)
	for _, word := range pathWord.FindAllString(strings.ToLower(e.Name), -1) {
		score += count(slices.Contains(words, word))
	}
	return score
}

// otherNodes returns the labels of each group of nodes that the repository makes without Karpenter.
func (in *Inventory) otherNodes() []map[string]string {
	var groups []map[string]string
	for _, doc := range in.statements {
		if doc.Statement.NodeLabels != nil {
			groups = append(groups, doc.Statement.NodeLabels)
		}
	}
	return groups
}

// Statements lists what the files say of clusters, other than objects.
func (in *Inventory) Statements() []*manifest.Document { return in.statements }
