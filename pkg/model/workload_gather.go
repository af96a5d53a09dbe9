package model

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"
)

// replicaKey is the same for the live pods that make one Workload.
type replicaKey struct {
	owner   WorkloadRef
	pod     [sha256.Size]byte
	labels  PodLabels
	volumes string
}

// gathering is the work of gather.
type gathering struct {
	*Workloads
	// alone holds the Presence of one pod in each place, which the many workloads of one pod share.
	alone map[place]*Presence
	// revisions holds, for the live pods that make one Workload, when the first of each revision was made.
	revisions map[*Workload]revision
}

// revision is the youngest template that a workload's pods come from, with when its first pod was made.
type revision struct {
	name  string
	since int64
}

// gather returns, in order, the declared workloads and one more for each set of like pods whose controller is not among them.
func (s *Workloads) gather() []*Workload {
	g := gathering{Workloads: s, alone: map[place]*Presence{}, revisions: map[*Workload]revision{}}
	var gathered []*Workload
	declared := map[WorkloadRef][]*Workload{}
	for _, original := range s.declared {
		w := *original
		gathered = append(gathered, &w)
		declared[w.key()] = append(declared[w.key()], &w)
	}
	replicas := map[replicaKey]*Workload{}
	isReplaced := map[*Workload]bool{}
	for _, pod := range s.pods {
		replica := Workload{WorkloadRef: pod.Owner, Pod: pod.Pod, Labels: pod.Labels, Claims: pod.Claims, Source: pod.Source}
		// Pods do not say which of several templates they came from, so there they stand for themselves.
		if templates := declared[pod.Owner.key()]; len(templates) == 1 {
			template := templates[0]
			if template.Kind != statefulSetKind || len(pod.Claims) <= len(template.Claims) {
				g.count(template, pod)
				continue
			}
			replica = template.mounting(pod.Claims)
			isReplaced[template] = true
		}
		key := replicaKey{pod.Owner, replica.Pod.Digest, replica.Labels, s.whereClaimsAre(pod.Owner.Namespace, pod.Claims)}
		w := replicas[key]
		if w == nil {
			w = new(replica)
			replicas[key] = w
			gathered = append(gathered, w)
		}
		if slices.Compare(pod.Claims, w.Claims) < 0 {
			w.Claims = pod.Claims // the same replica speaks for the rest, in whatever order they came
		}
		w.Replicas++
		g.count(w, pod)
		g.noteRevision(w, pod)
	}
	gathered = slices.DeleteFunc(gathered, func(w *Workload) bool { return isReplaced[w] })
	slices.SortFunc(gathered, compareWorkloads)
	g.linkSuccessors(gathered)
	linkShapes(gathered)
	return gathered
}

// place is where a live pod is.
type place struct {
	pool                   string
	isElsewhere, isPending bool
}

func (s *Workloads) placeOf(pod *LivePod) place {
	pool := s.poolOfNode[pod.Node]
	return place{pool: pool, isElsewhere: pool == "" && pod.Node != "", isPending: pod.Unschedulable}
}

func (p *Presence) add(at place) {
	if at.pool != "" {
		p.OnPools[at.pool]++
	}
	if at.isElsewhere {
		p.Elsewhere++
	}
	if at.isPending {
		p.Pending++
	}
}

func (g gathering) count(w *Workload, pod *LivePod) {
	at := g.placeOf(pod)
	if w.Live == nil {
		if g.alone[at] == nil {
			g.alone[at] = &Presence{OnPools: map[string]int{}, isShared: true}
			g.alone[at].add(at)
		}
		w.Live = g.alone[at]
		return
	}
	if w.Live.isShared {
		w.Live = &Presence{OnPools: maps.Clone(w.Live.OnPools), Elsewhere: w.Live.Elsewhere, Pending: w.Live.Pending}
	}
	w.Live.add(at)
}

func (g gathering) noteRevision(w *Workload, pod *LivePod) {
	if pod.Revision == "" || w.declared {
		return
	}
	known, isKnown := g.revisions[w]
	if !isKnown || (known.name == pod.Revision) == (pod.Created < known.since) {
		g.revisions[w] = revision{pod.Revision, pod.Created}
	}
}

// linkSuccessors takes the revision whose first pod is the youngest for a controller's present one.
func (g gathering) linkSuccessors(sorted []*Workload) {
	for rest := sorted; len(rest) > 0; {
		count := 1
		for count < len(rest) && rest[count].WorkloadRef == rest[0].WorkloadRef {
			count++
		}
		variants := rest[:count]
		rest = rest[count:]
		if count == 1 {
			continue
		}
		// A revision's pods may be in several variants, as with volumes in several zones.
		first := map[string]int64{}
		for _, w := range variants {
			own := g.revisions[w]
			if since, isKnown := first[own.name]; !isKnown || own.since < since {
				first[own.name] = own.since
			}
		}
		since := func(w *Workload) int64 { return first[g.revisions[w].name] }
		newest := slices.MaxFunc(variants, func(a, b *Workload) int { return cmp.Compare(since(a), since(b)) })
		for _, w := range variants {
			if g.revisions[w].name == "" || since(w) >= since(newest) {
				continue
			}
			w.Successor = newest
			if w.Kind == statefulSetKind && len(w.Claims) > 0 { // its pods keep their own volumes
				w.Successor = new(*newest)
				w.Successor.Claims, w.Successor.Live = w.Claims, nil
			}
		}
	}
}

// linkShapes leaves a workload with volumes to itself, since the reasons name them.
func linkShapes(all []*Workload) {
	type shapeKey struct {
		pod   [sha256.Size]byte
		pools string
	}
	shapes := map[shapeKey]*Workload{}
	for _, w := range all {
		if len(w.Claims) > 0 || w.hasItsClaims {
			w.shape = nil
			continue
		}
		key := shapeKey{pod: w.Pod.Digest}
		if w.Live != nil {
			key.pools = w.Live.pools()
		}
		if shapes[key] == nil {
			shapes[key] = w
		}
		w.shape = shapes[key]
	}
}

func (p *Presence) pools() string {
	for name := range p.OnPools {
		if len(p.OnPools) == 1 {
			return name
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(p.OnPools)), " ")
}

// mounting returns a replica of a StatefulSet whose claims exist already. Whatever its template becomes, it is tied to
// where their volumes are.
func (w *Workload) mounting(claims []string) Workload {
	replica := *w
	replica.Claims = claims
	replica.hasItsClaims = true
	replica.Replicas = 0
	replica.Live = nil
	return replica
}

// whereClaimsAre is the same for pods whose volumes tie them to the same nodes.
func (s *Workloads) whereClaimsAre(namespace string, claims []string) string {
	var where []string
	for _, name := range claims {
		claim := s.Claim(namespace, name)
		if claim == nil || claim.Lost || s.volumes[claim.Volume] == nil {
			where = append(where, name)
			continue
		}
		for _, term := range s.volumes[claim.Volume].Terms {
			for _, entry := range term.Entries {
				where = append(where, entry.Key, string(entry.Operator))
				where = append(where, entry.Values...)
			}
			where = append(where, "|")
		}
	}
	return strings.Join(where, " ")
}
