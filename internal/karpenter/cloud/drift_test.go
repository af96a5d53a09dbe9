package cloud_test

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const (
	keeps   = classdrift.Keeps
	unknown = classdrift.Unknown
	may     = classdrift.MayReplace
	surely  = classdrift.Replaces
)

type effects = map[string]classdrift.Effect

type editCase struct {
	before, after, release string
	// status makes the class before a stored one.
	status string
	want   effects
}

func class(t *testing.T, apiVersion, spec, status string) *model.Object {
	t.Helper()
	object := map[string]any{"apiVersion": apiVersion, "kind": "SomeNodeClass"}
	decode := model.DecodeManifest
	if status != "" {
		object["metadata"] = map[string]string{"uid": "1"}
		decode = model.Decode
	}
	for key, text := range map[string]string{"spec": spec, "status": status} {
		part, err := yaml.YAMLToJSON([]byte("{" + text + "}"))
		if err != nil {
			t.Fatal(err)
		}
		object[key] = json.RawMessage(part)
	}
	data, err := json.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func run(t *testing.T, apiVersion string, cases map[string]editCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			id, _ := release.Parse(c.release)
			got := effects{}
			for _, change := range cloud.ClassChanges(class(t, apiVersion, c.before, c.status), class(t, apiVersion, c.after, ""), id) {
				got[strings.TrimPrefix(change.Field, "spec.")] = change.Effect
			}
			if !maps.Equal(got, c.want) {
				t.Errorf("got %v, want %v", got, c.want)
			}
		})
	}
}

func TestHashedFieldsOfAnEC2NodeClass(t *testing.T) {
	run(t, "karpenter.k8s.aws/v1", map[string]editCase{
		"a tag":                     {before: "tags: {a: b}", after: "tags: {a: c}", want: effects{"tags": surely}},
		"a default, written out":    {before: "metadataOptions: {httpTokens: required}", after: ""},
		"a default, left":           {before: "metadataOptions: {httpTokens: optional}", after: "", want: effects{"metadataOptions": surely}},
		"a former default":          {before: "metadataOptions: {httpPutResponseHopLimit: 2}", status: "a: b", want: effects{"metadataOptions": unknown}},
		"a null":                    {after: "userData: null"},
		"false is not absent":       {after: "detailedMonitoring: false", want: effects{"detailedMonitoring": surely}},
		"the order of volumes":      {before: "blockDeviceMappings: [{deviceName: a}, {deviceName: b}]", after: "blockDeviceMappings: [{deviceName: b}, {deviceName: a, rootVolume: false}]"},
		"a size in another unit":    {before: "blockDeviceMappings: [{ebs: {volumeSize: 1Ti}}]", after: "blockDeviceMappings: [{ebs: {volumeSize: 1024Gi}}]"},
		"the alias's own family":    {before: "amiSelectorTerms: [{alias: al2@latest}]", after: "amiFamily: AL2, amiSelectorTerms: [{alias: al2@latest}]"},
		"another family":            {before: "amiFamily: AL2", after: "amiFamily: Custom", want: effects{"amiFamily": surely}},
		"prefixes":                  {after: "ipPrefixCount: 1", want: effects{"ipPrefixCount": keeps}},
		"an unknown field":          {after: "novelty: 1", want: effects{"novelty": unknown}},
		"DNS order before 1.15":     {before: "kubelet: {clusterDNS: [a, b]}", after: "kubelet: {clusterDNS: [b, a]}", release: "1.14.1"},
		"DNS order from 1.15":       {before: "kubelet: {clusterDNS: [a, b]}", after: "kubelet: {clusterDNS: [b, a]}", want: effects{"kubelet": surely}},
		"an empty kubelet in 1.14":  {after: "kubelet: {}", release: "1.14.1", want: effects{"kubelet": surely}},
		"a period in another unit":  {before: "kubelet: {evictionSoftGracePeriod: {a: 60s}}", after: "kubelet: {evictionSoftGracePeriod: {a: 1m}}", release: "1.14.1"},
		"a placeholder that fits":   {before: "role: node-prod", after: `role: "node-${ENV}"`, status: "a: b", want: effects{"role": unknown}},
		"a placeholder that cannot": {before: "role: other-prod", after: `role: "node-${ENV}"`, want: effects{"role": surely}},
		"a script with variables":   {before: `userData: "echo $(date) a"`, after: `userData: "echo $(date) b"`, want: effects{"userData": surely}},
		"a tag beside a variable":   {before: `tags: {a: "${A}"}`, after: `tags: {a: "${A}", b: c}`, want: effects{"tags": surely}},
	})
}

func TestSelectorsOfAnEC2NodeClass(t *testing.T) {
	edit := func(field, before, after, status string, want classdrift.Effect) editCase {
		field += "SelectorTerms"
		return editCase{before: field + ": [" + before + "]", after: field + ": [" + after + "]", status: status, want: effects{field: want}}
	}
	run(t, "karpenter.k8s.aws/v1", map[string]editCase{
		"a subnet added":             edit("subnet", "{id: a}", "{id: a}, {id: b}", "", keeps),
		"a subnet removed":           edit("subnet", "{id: a}, {id: b}", "{id: a}", "", may),
		"other subnets":              edit("subnet", "{id: a}", "{id: b}", "", surely),
		"fewer tags on subnets":      edit("subnet", "{tags: {a: b, c: d}}", "{tags: {a: '*'}}", "", keeps),
		"more tags on subnets":       edit("subnet", "{tags: {a: b}}", "{tags: {a: b, c: d}}", "", may),
		"subnets named as found":     edit("subnet", "{tags: {a: b}}", "{id: a}", "subnets: [{id: a}]", keeps),
		"a group added":              edit("securityGroup", "{id: a}", "{id: a}, {id: b}", "", surely),
		"a group beside tags":        edit("securityGroup", "{tags: {a: b}}", "{tags: {a: b}}, {id: b}", "", may),
		"a group that was not found": edit("securityGroup", "{tags: {a: b}}", "{tags: {a: b}}, {id: b}", "securityGroups: [{id: a}]", surely),
		"groups named as found":      edit("securityGroup", "{tags: {a: b}}", "{id: a}", "securityGroups: [{id: a}]", keeps),
		"another version":            edit("ami", "{alias: al2023@v1}", "{alias: al2023@v2}", "", surely),
		"a version pinned":           edit("ami", "{alias: al2023@latest}", "{alias: al2023@v2}", "", may),
		"another family's alias":     edit("ami", "{alias: al2@latest}", "{alias: al2023@latest}", "", surely),
		"an image added":             edit("ami", "{id: a}", "{id: a}, {id: b}", "", may),
		"another image":              edit("ami", "{id: a}", "{id: b}", "", surely),
		"a first reservation":        edit("capacityReservation", "", "{id: a}", "", keeps),
		"a reservation removed":      edit("capacityReservation", "{id: a}", "", "", may),
	})
}

func TestAnAKSNodeClass(t *testing.T) {
	run(t, "karpenter.azure.com/v1beta1", map[string]editCase{
		"the disk":              {after: "osDiskSizeGB: 64", want: effects{"osDiskSizeGB": surely}},
		"defaults, written out": {before: "kubelet: {}", after: "osDiskSizeGB: 128, imageFamily: Ubuntu, kubelet: {cpuCFSQuotaPeriod: 0.1s}"},
		"the earlier default":   {after: "imageFamily: Ubuntu2204", release: "1.6.2"},
		"tags":                  {after: "tags: {a: b}", want: effects{"tags": keeps}},
		"tags before 1.6.2":     {after: "tags: {a: b}", release: "1.6.1", want: effects{"tags": surely}},
		"the kubelet in 0.7.0":  {after: "kubelet: {podPidsLimit: 9}", release: "0.7.0", want: effects{"kubelet": keeps}},
	})
}

func TestAnotherProvidersClass(t *testing.T) {
	run(t, "eks.amazonaws.com/v1", map[string]editCase{"says nothing": {after: "tags: {a: b}"}})
}
