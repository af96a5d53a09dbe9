package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	fastjson "github.com/goccy/go-json"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
)

// templateDepth is how deep in an object pod templates are looked for. A RayService has them six levels down.
const templateDepth = 8

// cronJobRun matches the name of a CronJob's Job, which ends in the minutes since 1970. Dates such as 20261225 are lower.
var cronJobRun = regexp.MustCompile(`^(.+)-(2[6-9]|3\d)\d{6}$`)

type wireMeta struct {
	wireMaps
	Name              string `json:"name"`
	GenerateName      string `json:"generateName"`
	Namespace         string `json:"namespace"`
	CreationTimestamp string `json:"creationTimestamp"`
	DeletionTimestamp string `json:"deletionTimestamp"`
	OwnerReferences   []struct {
		Kind       string `json:"kind"`
		Name       string `json:"name"`
		Controller bool   `json:"controller"`
	} `json:"ownerReferences"`
}

// controller returns the object that manages this one, or the zero WorkloadRef.
func (m *wireMeta) controller() WorkloadRef {
	for _, owner := range m.OwnerReferences {
		if owner.Controller {
			return WorkloadRef{Kind: owner.Kind, Namespace: m.Namespace, Name: owner.Name}
		}
	}
	return WorkloadRef{}
}

// wireNumber is a whole number. It is zero where a placeholder stands in its place.
type wireNumber struct {
	value       int
	set, hidden bool
}

func (n *wireNumber) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	value, err := strconv.Atoi(strings.Trim(string(data), `"`))
	*n = wireNumber{value: value, set: err == nil, hidden: err != nil}
	return nil
}

// unmarshalTolerantly decodes what it can, and returns the first field whose value has the wrong type.
func unmarshalTolerantly[T any](data []byte) (value *T, mistyped string, err error) {
	value = new(T)
	if fastjson.Unmarshal(data, value) == nil {
		return value, "", nil
	}
	// Only the standard decoder carries on past a value of the wrong type.
	value = new(T)
	err = json.Unmarshal(data, value)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, cmp.Or(wrongType.Field, "spec"), nil
	}
	return value, "", err
}

// placeholderKey matches a key that stands for further fields, as Terraform's merge() leaves one.
var placeholderKey = regexp.MustCompile(`"\$[{(][^"\\]*"\s*:`)

// unmarshalPod decodes a pod or a template, and returns the field that keeps it from being read in full, if there is one.
func unmarshalPod(data []byte) (pod *wirePod, unreadable string, err error) {
	pod, unreadable, err = unmarshalTolerantly[wirePod](data)
	if err != nil || unreadable != "" || pod.Status.Phase != "" || !placeholderKey.Match(data) {
		return pod, unreadable, err
	}
	whole, _, err := unmarshalTolerantly[wireController](data)
	if placeholderKey.Match(whole.Spec) {
		unreadable = "spec"
	}
	return pod, unreadable, err
}

// DecodeLivePart reads an object of one of the kinds from PodKind to DisruptionBudgetKind as the API server sends it.
// The kind is passed in, since the items of a list lack it. Of a node, the metadata is enough.
//
// The part is nil where the object has no bearing on Karpenter: a pod that has finished, is being deleted or belongs to
// a DaemonSet or a node; a node of no pool.
func DecodeLivePart(kind string, data []byte) (WorkloadPart, error) {
	parts, err := decodeParts(kind, data)
	if err != nil || len(parts) == 0 {
		return nil, err
	}
	return parts[0], nil
}

// DecodeWorkloadManifest reads any object in a file. It returns a Workload for each pod template in the object, or the
// one part that the object is, or nothing. A placeholder, or any text that Kubernetes would refuse, is a value that is not known yet.
func DecodeWorkloadManifest(data []byte) ([]WorkloadPart, error) {
	head, _, err := unmarshalTolerantly[struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
	}](data)
	if err != nil {
		return nil, fmt.Errorf("decoding an object: %w", err)
	}
	if group := provider.Domain(head.APIVersion); group != "" && group != builtInGroup(head.Kind) {
		return decodeTemplates(head.Kind, data)
	}
	return decodeParts(head.Kind, data)
}

// builtInGroup tells Kubernetes' own kinds from custom ones of the same name.
func builtInGroup(kind string) string {
	switch kind {
	case StorageClassKind:
		return "storage.k8s.io"
	case RuntimeClassKind:
		return "node.k8s.io"
	case DisruptionBudgetKind:
		return "policy"
	default:
		return ""
	}
}

func decodeParts(kind string, data []byte) ([]WorkloadPart, error) {
	switch kind {
	case PodKind:
		return decodePod(data)
	case NodeKind:
		return decodeSupport(kind, data, readPoolNode)
	case VolumeClaimKind:
		return decodeSupport(kind, data, readVolumeClaim)
	case VolumeKind:
		return decodeSupport(kind, data, readVolume)
	case StorageClassKind:
		return decodeSupport(kind, data, readStorageClass)
	case RuntimeClassKind:
		return decodeSupport(kind, data, readRuntimeClass)
	case DisruptionBudgetKind:
		return decodeSupport(kind, data, readDisruptionBudget)
	case "PodTemplate": // nothing makes pods from it
		return nil, nil
	default:
		return decodeTemplates(kind, data)
	}
}

func decodePod(data []byte) ([]WorkloadPart, error) {
	wire, unreadable, err := unmarshalPod(data)
	if err != nil {
		return nil, fmt.Errorf("decoding a Pod: %w", err)
	}
	meta := &wire.Metadata
	self := WorkloadRef{Kind: PodKind, Namespace: meta.Namespace, Name: cmp.Or(meta.Name, meta.GenerateName)}
	owner := topController(meta)
	switch {
	case len(wire.Spec.Containers) == 0:
		return nil, nil
	case wire.Status.Phase == "Succeeded" || wire.Status.Phase == "Failed" || meta.DeletionTimestamp != "":
		return nil, nil
	case owner.Kind == DaemonSetKind || owner.Kind == NodeKind:
		return nil, nil
	case wire.Status.Phase == "" && owner.Kind == "":
		pod := wire.readTemplate(nil, unreadable)
		return []WorkloadPart{&Workload{WorkloadRef: self, Pod: pod, Labels: podLabelsOf(meta.Labels), Claims: wire.claims(), Replicas: 1, declared: true}}, nil
	}
	owner = cmp.Or(owner, self)
	created, _ := time.Parse(time.RFC3339, meta.CreationTimestamp) // a file may have none
	// The decoder's strings would keep the whole of the pod's JSON in memory.
	return []WorkloadPart{&LivePod{
		Owner:         WorkloadRef{Kind: strings.Clone(owner.Kind), Namespace: strings.Clone(owner.Namespace), Name: strings.Clone(owner.Name)},
		Name:          strings.Clone(self.Name),
		Labels:        podLabelsOf(meta.Labels),
		Revision:      strings.Clone(cmp.Or(meta.Labels["pod-template-hash"], meta.Labels["rollouts-pod-template-hash"], meta.Labels["controller-revision-hash"])),
		Created:       created.Unix(),
		Pod:           wire.readLive(unreadable),
		Claims:        wire.claims(),
		Node:          strings.Clone(wire.Spec.NodeName),
		Unschedulable: wire.isUnschedulable(),
	}}, nil
}

// topController works out the controller's own controller from the names that Kubernetes gives, which saves reading
// every ReplicaSet and Job.
func topController(meta *wireMeta) WorkloadRef {
	owner := meta.controller()
	switch owner.Kind {
	case "ReplicaSet":
		for kind, label := range map[string]string{"Deployment": "pod-template-hash", "Rollout": "rollouts-pod-template-hash"} {
			name, found := strings.CutSuffix(owner.Name, "-"+meta.Labels[label])
			if found {
				return WorkloadRef{Kind: kind, Namespace: owner.Namespace, Name: name}
			}
		}
	case "Job":
		if run := cronJobRun.FindStringSubmatch(owner.Name); run != nil {
			return WorkloadRef{Kind: "CronJob", Namespace: owner.Namespace, Name: run[1]}
		}
	}
	return owner
}

// wireController is an object that may have pod templates.
type wireController struct {
	Metadata wireMeta        `json:"metadata"`
	Spec     json.RawMessage `json:"spec"`
}

// wireTemplateHolder is what stands beside a pod template.
type wireTemplateHolder struct {
	Replicas             wireNumber        `json:"replicas"`
	Parallelism          wireNumber        `json:"parallelism"`
	VolumeClaimTemplates []wireVolumeClaim `json:"volumeClaimTemplates"`
}

func decodeTemplates(kind string, data []byte) ([]WorkloadPart, error) {
	wire, _, err := unmarshalTolerantly[wireController](data)
	if err != nil {
		return nil, fmt.Errorf("decoding a %s: %w", kind, err)
	}
	meta := &wire.Metadata
	owner := meta.controller().Kind
	if owner == "Deployment" || owner == "Rollout" || owner == "CronJob" || meta.DeletionTimestamp != "" {
		return nil, nil // its controller has the template that counts, or it is on its way out
	}
	workloads := findTemplates(wire.Spec, "spec", templateDepth)
	parts := make([]WorkloadPart, len(workloads))
	for i, w := range workloads {
		w.WorkloadRef = WorkloadRef{Kind: kind, Namespace: meta.Namespace, Name: cmp.Or(meta.Name, meta.GenerateName)}
		w.ignore = meta.Annotations[IgnoreAnnotation]
		parts[i] = w
	}
	return parts, nil
}

// findTemplates returns a nameless Workload for each field under the path that is called a template and has containers.
func findTemplates(data json.RawMessage, path string, depth int) []*Workload {
	if depth == 0 || !strings.Contains(string(data), `"containers"`) {
		return nil
	}
	var found []*Workload
	var items []json.RawMessage
	if json.Unmarshal(data, &items) == nil {
		for i, item := range items {
			found = append(found, findTemplates(item, path+"["+strconv.Itoa(i)+"]", depth-1)...)
		}
		return found
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if describesOtherObjects(name) {
			continue
		}
		if w := readTemplateField(data, name, fields[name]); w != nil {
			w.template = path + "." + name
			found = append(found, w)
		} else {
			found = append(found, findTemplates(fields[name], path+"."+name, depth-1)...)
		}
	}
	return found
}

// describesOtherObjects tells the fields in which policies and deployment tools keep parts of other objects.
func describesOtherObjects(field string) bool {
	switch field {
	case "rules", "values", "overrides", "postRenderers":
		return true
	default:
		return strings.Contains(strings.ToLower(field), "patch")
	}
}

// readTemplateField returns nil if the holder's field is no pod template.
func readTemplateField(holderData json.RawMessage, name string, data json.RawMessage) *Workload {
	if !strings.HasSuffix(strings.ToLower(name), "template") {
		return nil
	}
	template, unreadable, err := unmarshalPod(data)
	if err != nil || len(template.Spec.Containers) == 0 {
		return nil
	}
	holder, _, err := unmarshalTolerantly[wireTemplateHolder](holderData)
	if err != nil {
		return nil
	}
	replicas := cmp.Or(holder.Replicas, holder.Parallelism)
	if !replicas.set {
		replicas.value = 1
	}
	return &Workload{
		Pod:      template.readTemplate(holder.VolumeClaimTemplates, unreadable),
		Labels:   podLabelsOf(template.Metadata.Labels),
		Claims:   template.claims(),
		Replicas: replicas.value, StatesReplicas: replicas.set,
		declared: true,
	}
}
