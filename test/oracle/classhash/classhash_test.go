// Package classhash holds our reading of an EC2NodeClass's edits against the AWS provider's own hash.
package classhash

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/classdrift"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/cloud"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// samples gives each field of the spec some values, near misses among them. An empty one leaves the field out.
var samples = map[string][]string{
	"amiFamily":                {"", "AL2023", "Custom"},
	"amiSelectorTerms":         {"[{alias: al2023@latest}]", "[{alias: al2023@v20260101}]"},
	"associatePublicIPAddress": {"", "true", "false"},
	"blockDeviceMappings": {
		"", "[]",
		"[{deviceName: a, ebs: {volumeSize: 1Ti}}, {deviceName: b, ebs: {volumeSize: 20Gi}}]",
		"[{deviceName: b, ebs: {volumeSize: 20Gi}}, {deviceName: a, rootVolume: false, ebs: {volumeSize: 1024Gi}}]",
		"[{deviceName: b, ebs: {volumeSize: 20G}}, {deviceName: a, ebs: {volumeSize: 1Ti}}]",
		"[{deviceName: b, ebs: {volumeSize: 20Gi, encrypted: false}}, {deviceName: a, ebs: {volumeSize: 1Ti}}]",
		"[{deviceName: b, rootVolume: true, ebs: {volumeSize: 20Gi}}, {deviceName: a, ebs: {volumeSize: 1Ti}}]",
	},
	"capacityReservationSelectorTerms": {"", "[{id: cr-1}]"},
	"connectionTracking":               {"", "{udpTimeout: 30}", "{udpTimeout: 40}"},
	"context":                          {"", "a"},
	"cpuOptions":                       {"", "{}", "{nestedVirtualization: enabled}"},
	"detailedMonitoring":               {"", "null", "true", "false"},
	"enclaveOptions":                   {"", "{enabled: true}", "{enabled: false}"},
	"instanceProfile":                  {"", "a"},
	"instanceStorePolicy":              {"", "RAID0"},
	"ipPrefixCount":                    {"", "1"},
	"kubelet": {
		"", "{}", "{maxPods: 10}", "{maxPods: 10, clusterDNS: [a, b]}", "{clusterDNS: [a, b], maxPods: 10}", "{maxPods: 10, clusterDNS: [b, a]}",
		"{evictionSoftGracePeriod: {memory.available: 1m}}", "{evictionSoftGracePeriod: {memory.available: 60s}}",
	},
	"metadataOptions": {"", "{}", "{httpTokens: required}", "{httpTokens: optional}", "{httpPutResponseHopLimit: 1}", "{httpPutResponseHopLimit: 2}"},
	"networkInterfaces": {
		"",
		"[{networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}, {networkCardIndex: 0, deviceIndex: 1, interfaceType: efa-only}]",
		"[{networkCardIndex: 0, deviceIndex: 1, interfaceType: efa-only}, {networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}]",
	},
	"placementGroupSelector":     {"", "{name: a}", "{id: pg-1}"},
	"role":                       {"", "a", "b"},
	"securityGroupSelectorTerms": {"[{id: sg-1}]", "[{id: sg-2}]"},
	"subnetSelectorTerms":        {"[{id: subnet-1}]", "[{id: subnet-2}]"},
	"tags":                       {"", "{}", "{a: b}", "{a: b, c: d}", "{c: d, a: b}", "{a: ''}"},
	"userData":                   {"", "''", "a", "'a '"},
}

type spec map[string]string

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s spec) json() []byte {
	var fields []string
	for field, value := range s {
		if value != "" {
			fields = append(fields, field+": "+value)
		}
	}
	return must(yaml.YAMLToJSON([]byte("{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, spec: {" + strings.Join(fields, ", ") + "}}")))
}

// hash fills in the CRD's defaults, as the API server would before the provider sees the class.
func (s spec) hash(t *testing.T) string {
	t.Helper()
	class := awsv1.EC2NodeClass{Spec: awsv1.EC2NodeClassSpec{MetadataOptions: &awsv1.MetadataOptions{
		HTTPEndpoint:            new("enabled"),
		HTTPProtocolIPv6:        new("disabled"),
		HTTPPutResponseHopLimit: new(int64(1)),
		HTTPTokens:              new("required"),
	}}}
	if err := json.Unmarshal(s.json(), &class); err != nil {
		t.Fatal(err)
	}
	return class.Hash(nil)
}

func agree(t *testing.T, before, after spec) {
	t.Helper()
	changes := cloud.ClassChanges(must(model.DecodeManifest(before.json())), must(model.DecodeManifest(after.json())), must(release.Parse("aws/1.15.3")))
	// On purpose: the lists of selector terms are not hashed, and replace nodes by what they select.
	ours := slices.ContainsFunc(changes, func(c classdrift.Change) bool {
		return c.Effect == classdrift.Replaces && !strings.HasSuffix(c.Field, "SelectorTerms")
	})
	theirs := before.hash(t) != after.hash(t)
	if ours != theirs {
		t.Errorf("the hash changes: %t, and we say %v\nbefore: %s\nafter:  %s", theirs, changes, before.json(), after.json())
	}
}

func TestEveryFieldHasSamples(t *testing.T) {
	for field := range reflect.TypeFor[awsv1.EC2NodeClassSpec]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if samples[name] == nil {
			t.Errorf("%s has none", name)
		}
	}
}

func TestEveryEditOfOneField(t *testing.T) {
	for field, values := range samples {
		t.Run(field, func(t *testing.T) {
			with := func(value string) spec {
				s := spec{"amiSelectorTerms": samples["amiSelectorTerms"][0]}
				s[field] = value
				return s
			}
			for _, before := range values {
				for _, after := range values {
					agree(t, with(before), with(after))
				}
			}
		})
	}
}

func TestRandomEditsOfWholeClasses(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fields := slices.Sorted(maps.Keys(samples))
	pick := func(values []string) string { return values[random.IntN(len(values))] }
	for range 1000 {
		before := spec{}
		for _, field := range fields {
			before[field] = pick(samples[field])
		}
		after := maps.Clone(before)
		for range 2 {
			field := pick(fields)
			after[field] = pick(samples[field])
		}
		agree(t, before, after)
	}
}
