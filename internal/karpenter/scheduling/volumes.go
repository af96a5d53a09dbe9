package scheduling

import (
	"maps"
	"slices"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const (
	volumesField = "spec.volumes"
	// mostPlaces bounds the combinations of the volumes' alternatives, which multiply.
	mostPlaces = 64
)

// volumePlace is one way to meet the topology of all of a pod's volumes.
type volumePlace struct {
	entries  []requirement.Entry
	volumeOf map[string]string
}

// placeVolumes returns at least one place. It records why Karpenter ignores the pod, if a claim is the cause.
func (need *demand) placeVolumes(workloads *model.Workloads, d *podReader) []volumePlace {
	var claims []*model.VolumeClaim
	for _, name := range need.workload.Claims {
		claim := workloads.Claim(need.workload.Namespace, name)
		if claim == nil {
			need.lacks(workloads, model.VolumeClaimKind, name)
			continue
		}
		claims = append(claims, claim)
	}
	for _, claim := range need.workload.UnmadeClaims() {
		claims = append(claims, &claim)
	}
	places := []volumePlace{{}}
	for _, claim := range claims {
		source, terms := need.topologyOf(workloads, d, claim)
		if !d.release.Has(release.ReadsAllVolumeTerms) {
			terms = terms[:min(len(terms), 1)]
		}
		if len(terms) == 0 {
			continue
		}
		combined := combine(d, places, source, terms)
		if len(combined) > mostPlaces {
			need.doubts = append(need.doubts, doubt("the topology of %s has too many alternatives to follow", source))
			continue
		}
		places = combined
	}
	return places
}

// lacks records an object that a volume depends on. Only a cluster can show that it does not exist.
func (need *demand) lacks(workloads *model.Workloads, kind, name string) {
	object := kind + " " + text.Quote(name)
	if workloads.Listed(kind) {
		need.ignore(volumesField, "depends on "+object+", which does not exist", "Create "+object+", or correct the name.")
		return
	}
	need.doubts = append(need.doubts, doubt("%s is not in the input, and may tie the pod to a zone", object))
}

// topologyOf returns the object that says where the claim's volume can be used, and its alternatives.
func (need *demand) topologyOf(workloads *model.Workloads, d *podReader, claim *model.VolumeClaim) (source string, terms []model.NodeTerm) {
	named := model.VolumeClaimKind + " " + text.Quote(claim.Name)
	if claim.Lost {
		need.ignore(volumesField, "mounts "+named+", which is being deleted or has lost its volume", "Recreate the claim.")
		return "", nil
	}
	if claim.Volume != "" {
		volume := workloads.Volume(claim.Volume)
		if volume == nil {
			need.lacks(workloads, model.VolumeKind, claim.Volume)
			return "", nil
		}
		return model.VolumeKind + " " + text.Quote(volume.Name), volume.Terms
	}
	class := workloads.StorageClassOf(claim)
	switch {
	case claim.Stored && claim.StorageClass == "":
		need.ignore(volumesField, "mounts "+named+", which is unbound and has no StorageClass", "Give the claim a storageClassName, or bind it to a volume.")
		return "", nil
	case class == nil && claim.StorageClass != "" && workloads.Listed(model.StorageClassKind):
		need.lacks(workloads, model.StorageClassKind, claim.StorageClass)
		return "", nil
	case class == nil:
		return "", nil
	}
	source = model.StorageClassKind + " " + text.Quote(class.Name)
	if claim.Stored && !class.WaitsForPod && d.release.Has(release.IgnoresImmediateClaims) {
		need.ignore(volumesField, "mounts "+named+", which is still unbound although "+source+" binds at once (Immediate)",
			"See why the claim is not provisioned, or use a class with volumeBindingMode: WaitForFirstConsumer.")
	}
	return source, class.Terms
}

// combine pairs each place with each term. Like Karpenter, it keeps the pairs that agree, if there are any.
func combine(d *podReader, places []volumePlace, source string, terms []model.NodeTerm) []volumePlace {
	var all, agreeing []volumePlace
	for _, place := range places {
		for _, term := range terms {
			both := volumePlace{entries: slices.Clone(place.entries), volumeOf: map[string]string{}}
			maps.Copy(both.volumeOf, place.volumeOf)
			for _, entry := range term.Entries {
				entry.Field = volumesField
				if d.provider.Canonical(entry.Key) == provider.Zone && d.release.Has(release.ReadsEmptyZone) && slices.Contains(entry.Values, "") {
					entry.Values = append(slices.DeleteFunc(slices.Clone(entry.Values), func(zone string) bool { return zone == "" }), d.provider.Traits().Places.NoZone)
				}
				both.entries = append(both.entries, entry)
				both.volumeOf[d.provider.Canonical(entry.Key)] = source
			}
			all = append(all, both)
			merged := requirement.Merge(both.entries, d.provider.Canonical)
			if !slices.ContainsFunc(merged, func(c requirement.Constraint) bool { return c.Set.IsEmpty() }) {
				agreeing = append(agreeing, both)
			}
		}
	}
	if len(agreeing) == 0 {
		return all[:1]
	}
	return agreeing
}
