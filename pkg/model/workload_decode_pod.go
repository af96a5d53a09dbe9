package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

const (
	requiredField  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferredField = "preferredDuringSchedulingIgnoredDuringExecution"
)

// wirePod is a pod or a pod template. It is not corev1.Pod, which refuses a placeholder in place of a number.
type wirePod struct {
	Metadata wireMeta    `json:"metadata"`
	Spec     wirePodSpec `json:"spec"`
	Status   struct {
		Phase             string `json:"phase"`
		NominatedNodeName string `json:"nominatedNodeName"`
		Conditions        []struct {
			Type   string `json:"type"`
			Reason string `json:"reason"`
		} `json:"conditions"`
	} `json:"status"`
}

type wirePodSpec struct {
	NodeName     string            `json:"nodeName"`
	NodeSelector map[string]string `json:"nodeSelector"`
	Affinity     struct {
		NodeAffinity struct {
			Required  corev1.NodeSelector              `json:"requiredDuringSchedulingIgnoredDuringExecution"`
			Preferred []corev1.PreferredSchedulingTerm `json:"preferredDuringSchedulingIgnoredDuringExecution"`
		} `json:"nodeAffinity"`
		PodAffinity     wirePodAffinity `json:"podAffinity"`
		PodAntiAffinity wirePodAffinity `json:"podAntiAffinity"`
	} `json:"affinity"`
	Tolerations    []corev1.Toleration `json:"tolerations"`
	Spreads        []wireSpread        `json:"topologySpreadConstraints"`
	Containers     []wireContainer     `json:"containers"`
	InitContainers []wireContainer     `json:"initContainers"`
	Resources      wireResources       `json:"resources"`
	Overhead       map[string]Quantity `json:"overhead"`
	HostNetwork    bool                `json:"hostNetwork"`
	Volumes        []struct {
		Name  string `json:"name"`
		Claim struct {
			Name string `json:"claimName"`
		} `json:"persistentVolumeClaim"`
		Ephemeral struct {
			Template *wireVolumeClaim `json:"volumeClaimTemplate"`
		} `json:"ephemeral"`
	} `json:"volumes"`
	RuntimeClassName string     `json:"runtimeClassName"`
	SchedulingGates  []struct{} `json:"schedulingGates"`
	ResourceClaims   []struct{} `json:"resourceClaims"`
}

type wirePodAffinity struct {
	Required  []corev1.PodAffinityTerm         `json:"requiredDuringSchedulingIgnoredDuringExecution"`
	Preferred []corev1.WeightedPodAffinityTerm `json:"preferredDuringSchedulingIgnoredDuringExecution"`
}

type wireSpread struct {
	TopologyKey       string                `json:"topologyKey"`
	WhenUnsatisfiable string                `json:"whenUnsatisfiable"`
	MaxSkew           wireNumber            `json:"maxSkew"`
	MinDomains        wireNumber            `json:"minDomains"`
	NodeTaintsPolicy  string                `json:"nodeTaintsPolicy"`
	LabelSelector     *metav1.LabelSelector `json:"labelSelector"`
}

type wireContainer struct {
	Resources     wireResources                  `json:"resources"`
	RestartPolicy *corev1.ContainerRestartPolicy `json:"restartPolicy"`
	Ports         []struct {
		ContainerPort wireNumber `json:"containerPort"`
		HostPort      wireNumber `json:"hostPort"`
		HostIP        string     `json:"hostIP"`
		Protocol      string     `json:"protocol"`
	} `json:"ports"`
}

func (w *wirePod) isUnschedulable() bool {
	if w.Spec.NodeName != "" || w.Status.NominatedNodeName != "" {
		return false
	}
	for _, condition := range w.Status.Conditions {
		if condition.Type == string(corev1.PodScheduled) && condition.Reason == corev1.PodReasonUnschedulable {
			return true
		}
	}
	return false
}

func (w *wirePod) claims() []string {
	var names []string
	for _, volume := range w.Spec.Volumes {
		if volume.Claim.Name != "" {
			names = append(names, strings.Clone(volume.Claim.Name))
		}
	}
	return names
}

func (w *wirePod) readTemplate(claimTemplates []wireVolumeClaim, unreadable string) *Pod {
	pod := w.read(unreadable)
	pod.NamesNode = w.Spec.NodeName != ""
	pod.RuntimeClass = w.Spec.RuntimeClassName
	for i := range claimTemplates {
		pod.NewClaims = append(pod.NewClaims, claimTemplates[i].template(claimTemplates[i].Metadata.Name))
	}
	return withDigest(pod)
}

func (w *wirePod) readLive(unreadable string) *Pod {
	pod := w.read(unreadable)
	pod.Admitted = true
	return withDigest(pod)
}

func withDigest(pod *Pod) *Pod {
	encoded, _ := json.Marshal(pod) // a Pod holds only strings, numbers and lists of them
	pod.Digest = sha256.Sum256(encoded)
	return pod
}

func (w *wirePod) read(unreadable string) *Pod {
	spec := &w.Spec
	pod := &Pod{

		Annotations:           schedulingAnnotations(w.Metadata.Annotations),
		Selector:              selectorEntries("spec.nodeSelector", spec.NodeSelector),
		Required:              readNodeTerms("spec.affinity.nodeAffinity."+requiredField, spec.Affinity.NodeAffinity.Required),
		Preferred:             readPreferences(spec.Affinity.NodeAffinity.Preferred),
		Tolerations:           spec.Tolerations,
		UnresolvedTolerations: slices.ContainsFunc(spec.Tolerations, isUnresolvedToleration),
		Gated:                 len(spec.SchedulingGates) > 0,
		ClaimsDevices:         len(spec.ResourceClaims) > 0,
		UnreadableField:       unreadable,
	}
	pod.readRequests(spec)
	pod.readHostPorts(spec)
	pod.readSpreads(w)
	pod.Affinities = pod.readPodTerms(w, "podAffinity", spec.Affinity.PodAffinity)
	pod.AntiAffinities = pod.readPodTerms(w, "podAntiAffinity", spec.Affinity.PodAntiAffinity)
	for _, volume := range spec.Volumes {
		if template := volume.Ephemeral.Template; template != nil {
			pod.NewClaims = append(pod.NewClaims, template.template(volume.Name))
		}
	}
	return pod
}

func schedulingAnnotations(all map[string]string) map[string]string {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(key, _ string) bool { return provider.Domain(key) != Group && key != IgnoreAnnotation })
	if len(kept) == 0 {
		return nil
	}
	return maps.Collect(maps.All(kept)) // the clone keeps the room of what was deleted
}

// isUnresolvedKey and isUnresolvedValue spot text that Kubernetes would refuse, such as ${POOL} or <your pool>. Something must fill it in first.
func isUnresolvedKey(key string) bool     { return len(content.IsLabelKey(key)) > 0 }
func isUnresolvedValue(value string) bool { return len(content.IsLabelValue(value)) > 0 }

func isUnresolvedToleration(t corev1.Toleration) bool {
	isWord := func(s string) bool { return !isUnresolvedValue(s) }
	return t.Key != "" && isUnresolvedKey(t.Key) || !isWord(t.Value) || !isWord(string(t.Operator)) || !isWord(string(t.Effect))
}

func markUnresolved(entries []requirement.Entry) []requirement.Entry {
	for i := range entries {
		entry := &entries[i]
		entry.Unresolved = isUnresolvedKey(entry.Key) || isUnresolvedValue(string(entry.Operator)) || slices.ContainsFunc(entry.Values, isUnresolvedValue)
	}
	return entries
}

func selectorEntries(field string, selector map[string]string) []requirement.Entry {
	if len(selector) == 0 {
		return nil
	}
	return markUnresolved(LabelEntries(field, selector))
}

func indexed(field string, i int) string { return field + "[" + strconv.Itoa(i) + "]" }

func readNodeTerms(field string, selector corev1.NodeSelector) []NodeTerm {
	var terms []NodeTerm
	for i, term := range selector.NodeSelectorTerms {
		terms = append(terms, readNodeTerm(indexed(field+".nodeSelectorTerms", i), term))
	}
	return terms
}

func readNodeTerm(field string, term corev1.NodeSelectorTerm) NodeTerm {
	entries := make([]requirement.Entry, len(term.MatchExpressions))
	for i, expression := range term.MatchExpressions {
		entries[i] = requirement.Entry{
			Key:      expression.Key,
			Operator: requirement.Operator(expression.Operator),
			Values:   expression.Values,
			Field:    indexed(field+".matchExpressions", i),
		}
	}
	return NodeTerm{Field: field, Entries: markUnresolved(entries), MatchesFields: len(term.MatchFields) > 0}
}

func readPreferences(preferred []corev1.PreferredSchedulingTerm) []NodeTerm {
	order := make([]int, len(preferred))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(preferred[b].Weight, preferred[a].Weight) })
	var terms []NodeTerm
	for _, i := range order {
		field := indexed("spec.affinity.nodeAffinity."+preferredField, i) + ".preference"
		terms = append(terms, readNodeTerm(field, preferred[i].Preference))
	}
	return terms
}

// readHostPorts does what the API server does to a pod on the host's network: each container port becomes a host port.
func (p *Pod) readHostPorts(spec *wirePodSpec) {
	for i, container := range spec.Containers {
		for _, port := range container.Ports {
			number := port.HostPort
			if spec.HostNetwork && number.value == 0 {
				number = port.ContainerPort
			}
			if number.hidden {
				p.UnresolvedField = indexed("spec.containers", i) + ".ports"
			}
			if number.value == 0 {
				continue
			}
			held := HostPort{Protocol: strings.ToUpper(cmp.Or(port.Protocol, "TCP")), Port: number.value}
			address, err := netip.ParseAddr(port.HostIP)
			if err == nil && !address.IsUnspecified() {
				held.IP = address.String()
			}
			p.HostPorts = append(p.HostPorts, held)
		}
	}
}

func (p *Pod) readSpreads(w *wirePod) {
	for i, spread := range w.Spec.Spreads {
		field := indexed("spec.topologySpreadConstraints", i)
		preferred := spread.WhenUnsatisfiable == string(corev1.ScheduleAnyway)
		if isUnresolvedKey(spread.TopologyKey) || isUnresolvedValue(spread.WhenUnsatisfiable) || spread.MaxSkew.hidden {
			if !preferred {
				p.UnresolvedField = field
			}
			continue
		}
		p.Spreads = append(p.Spreads, Spread{
			Field:         field,
			Key:           spread.TopologyKey,
			MaxSkew:       max(spread.MaxSkew.value, 1),
			MinDomains:    spread.MinDomains.value,
			SelectsItself: selects(spread.LabelSelector, w.Metadata.Labels),
			HonorsTaints:  spread.NodeTaintsPolicy == string(corev1.NodeInclusionPolicyHonor),
			Preferred:     preferred,
		})
	}
}

func (p *Pod) readPodTerms(w *wirePod, name string, affinity wirePodAffinity) []PodTerm {
	var terms []PodTerm
	for i, term := range affinity.Required {
		field := indexed("spec.affinity."+name+"."+requiredField, i)
		if isUnresolvedKey(term.TopologyKey) {
			p.UnresolvedField = field
			continue
		}
		terms = append(terms, PodTerm{Field: field, Key: term.TopologyKey, SelectsItself: w.satisfies(term)})
	}
	for i, weighted := range affinity.Preferred {
		field := indexed("spec.affinity."+name+"."+preferredField, i)
		term := weighted.PodAffinityTerm
		if !isUnresolvedKey(term.TopologyKey) {
			terms = append(terms, PodTerm{Field: field, Key: term.TopologyKey, SelectsItself: w.satisfies(term), Preferred: true})
		}
	}
	return terms
}

func (w *wirePod) satisfies(term corev1.PodAffinityTerm) bool {
	return coversNamespace(term, orDefault(w.Metadata.Namespace)) && selects(term.LabelSelector, w.Metadata.Labels)
}

// coversNamespace reports whether the term is known to look at pods in the pod's own namespace.
func coversNamespace(term corev1.PodAffinityTerm, own string) bool {
	if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
		return true
	}
	return slices.Contains(term.Namespaces, own) || selects(term.NamespaceSelector, map[string]string{corev1.LabelMetadataName: own})
}
