package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type requirement struct {
	Key, Operator string
	Values        []string
}

func requirementsOf(t *testing.T, text string) []requirement {
	t.Helper()
	var pool struct {
		Spec struct {
			Template struct {
				Spec struct{ Requirements []requirement }
			}
		}
	}
	must(t, yaml.Unmarshal([]byte(text), &pool))
	return pool.Spec.Template.Spec.Requirements
}

// wantStandIn wants the pool's one requirement to be an In list that has some values and lacks others.
func wantStandIn(t *testing.T, text, key string, has, lacks []string) {
	t.Helper()
	got := requirementsOf(t, text)
	if len(got) != 1 || got[0].Key != key || got[0].Operator != "In" {
		t.Fatalf("want one requirement, %s In, in:\n%s", key, text)
	}
	for _, value := range slices.Concat(has, lacks) {
		if want := slices.Contains(has, value); slices.Contains(got[0].Values, value) != want {
			t.Errorf("that %s is listed should be %t, in %v", value, want, got[0].Values)
		}
	}
}

// fixed returns the file as fix leaves it, having checked that the release accepts it and that a second fix has no work.
func fixed(t *testing.T, name, content, release string) string {
	t.Helper()
	f := newFolder(t, files{name: content})
	wantStatus(t, f.run("fix --write --to "+release+" "+name), 0)
	wantNoFinding(t, f.report("check --release "+release+" "+name), like{severity: "error"})
	if again := f.run("fix --to " + release + " " + name); again.Stdout != "" {
		t.Errorf("want no further change from %s", again)
	}
	return f.read(name)
}

const familyKey = "karpenter.k8s.aws/instance-family"

func TestFixKeepsWhatAHardwareKeySelects(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		pool, release, key string
		has, lacks         []string
	}{
		"no flex types": {
			pool("web", noFlex), "aws/1.6.3",
			familyKey, []string{"m7i", "c5"}, []string{"m7i-flex", "c7i-flex"},
		},
		"only flex types": {
			pool("web", `{key: `+flexKey+`, operator: NotIn, values: ["false"]}`), "aws/1.6.3",
			familyKey, []string{"m7i-flex", "c7i-flex"}, []string{"m7i", "c5"},
		},
		"a clock speed that splits a family": {
			pool("web", `{key: karpenter.k8s.aws/instance-cpu-sustained-clock-speed-mhz, operator: Gt, values: ["3500"]}`), "aws/1.0.8",
			"node.kubernetes.io/instance-type", []string{"c5.12xlarge", "z1d.large"}, []string{"c5.large", "a1.large"},
		},
		"an accelerator": {
			onAzure(pool("gpu", `{key: karpenter.azure.com/sku-accelerator, operator: In, values: [A100]}`)), "azure/1.6.2",
			"karpenter.azure.com/sku-gpu-name", []string{"A100"}, []string{"T4", "H100"},
		},
		"a series": {
			onAzure(pool("web", `{key: karpenter.azure.com/sku-series, operator: In, values: [NCads_v4]}`)), "azure/1.6.2",
			"karpenter.azure.com/sku-name", []string{"Standard_NC24ads_A100_v4", "Standard_NC96ads_A100_v4"}, []string{"Standard_ND96asr_v4", "Standard_A2_v2"},
		},
	} {
		parallel(t, name, func(t *testing.T) {
			wantStandIn(t, fixed(t, "pool.yaml", c.pool, c.release), c.key, c.has, c.lacks)
		})
	}
}

func TestFixWritesAStandInInEveryLayout(t *testing.T) {
	t.Parallel()
	const comment = "# Owned by the platform team.\n"
	compact := jsonPool("web", flexKey, "false")
	for name, content := range map[string]string{
		"block.yaml":    comment + pool("web", "key: "+flexKey+"\n          operator: In\n          values:\n            - \"false\""),
		"crlf.yaml":     comment + strings.ReplaceAll(pool("web", noFlex), "\n", "\r\n"),
		"flow.yaml":     comment + strings.Replace(pool("web", "["+noFlex+"]"), "\n        - ", " ", 1),
		"compact.json":  compact + "\n",
		"indented.json": strings.NewReplacer("{", "{\n  ", ",", ",\n  ", "[", "[\n  ").Replace(compact) + "\n",
	} {
		parallel(t, name, func(t *testing.T) {
			after := fixed(t, name, content, "aws/1.6.3")
			wantStandIn(t, after, familyKey, []string{"m7i"}, []string{"m7i-flex"})
			if before, _, _ := strings.Cut(content, "requirements"); !strings.HasPrefix(after, before) {
				t.Errorf("what comes before the requirements has changed:\n%s", after)
			}
			if strings.HasSuffix(name, ".json") && !json.Valid([]byte(after)) {
				t.Errorf("it is no longer JSON:\n%s", after)
			}
		})
	}
}

func TestOnlyStripAllWidensAPoolOrTakesALabel(t *testing.T) {
	t.Parallel()
	const encryptionKey = "karpenter.azure.com/sku-encryptionathost-capable"
	for name, c := range map[string]struct{ pool, release, key, cost string }{
		"a template label":       {labelledPool("web", flexKey+`: "false"`, amd64), "aws/1.6.3", flexKey, "replace"},
		"minValues on the key":   {pool("web", amd64, `{key: `+flexKey+`, operator: Exists, minValues: 2}`), "aws/1.6.3", flexKey, ""},
		"a key with no stand-in": {onAzure(pool("web", amd64, `{key: `+encryptionKey+`, operator: In, values: ["true"]}`)), "azure/1.6.2", encryptionKey, ""},
	} {
		parallel(t, name+" stays", func(t *testing.T) {
			f := newFolder(t, files{"pool.yaml": c.pool})
			wantShown(t, f.run("fix --write pool.yaml --to "+c.release), c.key, c.cost)
			if after := f.read("pool.yaml"); after != c.pool {
				t.Errorf("the pool was changed:\n%s", after)
			}
		})
		parallel(t, name+" goes with --strip all", func(t *testing.T) {
			f := newFolder(t, files{"pool.yaml": c.pool})
			wantStatus(t, f.run("fix --write --strip all pool.yaml --to "+c.release), 0)
			if after := f.read("pool.yaml"); strings.Contains(after, c.key) {
				t.Errorf("the key is still there:\n%s", after)
			}
		})
	}
}

func TestFixLeavesAKeyThatTheReleaseAllows(t *testing.T) {
	t.Parallel()
	before := pool("web", noFlex)
	if after := fixed(t, "pool.yaml", before, "aws/1.8.6"); after != before {
		t.Errorf("the pool was changed:\n%s", after)
	}
}
