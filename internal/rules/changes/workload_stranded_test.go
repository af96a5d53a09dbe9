package changes_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

const (
	needsFast = "nodeSelector: {lane: fast}"
	needsSlow = "nodeSelector: {lane: slow}"
)

func refusingStranded() validate.Options {
	return validate.Options{Policy: validate.Policy{Rules: map[string]finding.Severity{"workload-stranded": finding.Error}}}
}

func ignoring(entries string) string {
	return "own annotations: {plumbline/ignore: '" + entries + "'}"
}

func ofRules(result validate.Result, rules ...string) []finding.Finding {
	return slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return !slices.Contains(rules, f.Rule) })
}

// applied edits a pool whose one node is n1 or, with nothing written, deletes it. With no pods, they cannot be read.
func applied(t *testing.T, stored, written string, pods []string) []finding.Finding {
	t.Helper()
	var workloads *model.Workloads
	if pods != nil {
		workloads = ClusterWorkloads(t, append(list(PoolNode("n1", "web")), pods...)...)
	}
	change := validate.Change{Before: occupied(World(t, stored), workloads, map[string][]*model.Object{"web": {node(t, "amd64")}})}
	circumstances := validate.Circumstances{Occasion: validate.OnUpdate}
	if written == "" {
		circumstances.Occasion = validate.OnDelete
		change.After = change.Before.Changed(nil, []*model.Object{Decode(t, stored)})
	} else {
		change.Written = []validate.Input{{Object: Decode(t, written)}}
	}
	result := ruletest.Engine(t, refusingStranded()).Compare(change, circumstances)
	if result.Panics != nil {
		t.Fatal(result.Panics)
	}
	return ofRules(result, "workload-stranded", "ignore-unused", "annotation-invalid")
}

// ofRevision makes a pod the first of its controller's nth revision.
func ofRevision(n int, pod string) string {
	pod = strings.Replace(pod, "namespace: shop", fmt.Sprintf("namespace: shop, creationTimestamp: '2026-01-%02dT00:00:00Z'", n), 1)
	return strings.ReplaceAll(pod, "5d9c", fmt.Sprint("r", n))
}

func TestPodsOfAReplacedRevision(t *testing.T) {
	const refused = "error workload-stranded"
	running := RunningPod("cart-1", "cart", "n1", needsFast)
	waiting := PendingPod("cart-2", "cart", needsSlow)
	for name, c := range map[string]struct {
		pods []string
		want string
	}{
		"the new revision fits the edited pool": {list(ofRevision(1, running), ofRevision(2, waiting)), ""},
		"the new revision runs on other nodes":  {list(ofRevision(1, running), ofRevision(2, RunningPod("cart-2", "cart", "managed", "nodeSelector: {lane: none}"))), ""},
		"there is no new revision":              {list(ofRevision(1, running)), refused},
		"the new revision fits no pool":         {list(ofRevision(1, running), ofRevision(2, PendingPod("cart-2", "cart", "nodeSelector: {lane: none}"))), refused},
		"only the old revision fits":            {list(ofRevision(2, running), ofRevision(1, waiting)), refused},
		"both are of one revision":              {list(ofRevision(1, running), ofRevision(1, waiting)), refused},
		"the new pod is another workload's":     {list(ofRevision(1, running), ofRevision(2, PendingPod("search-1", "search", needsSlow))), refused},
		"a later workload of the old shape":     {list(ofRevision(1, running), ofRevision(2, waiting), RunningPod("search-1", "search", "n1", needsFast)), refused},
		"an earlier workload of the old shape":  {list(ofRevision(1, running), ofRevision(2, waiting), RunningPod("ads-1", "ads", "n1", needsFast)), refused},
	} {
		t.Run(name, func(t *testing.T) {
			if got := applied(t, Web(fast), Web(slow), c.pods); ruletest.Verdicts(got) != c.want {
				t.Errorf("got %v, want %q", got, c.want)
			}
		})
	}
}

// runningOnFast writes one pod for each of the Deployments.
func runningOnFast(deployments ...string) (pods []string) {
	for _, name := range deployments {
		pods = append(pods, RunningPod(name+"-1", name, "n1", needsFast))
	}
	return pods
}

func TestAnIgnoreThatNamesAWorkload(t *testing.T) {
	const refused, unused = "error workload-stranded", "note ignore-unused"
	forCart := ignoring("workload-stranded=shop/cart")
	one, two := runningOnFast("cart"), runningOnFast("cart", "search")
	var messages strings.Builder
	for _, c := range []struct {
		name, stored, written string
		pods                  []string
		want                  string
	}{
		{"it excuses that workload", Web(fast), Web(slow, forCart), one, ""},
		{"not a second one", Web(fast), Web(slow, forCart), two, refused},
		{"both are named", Web(fast), Web(slow, ignoring("workload-stranded=shop/cart, workload-stranded=shop/search")), two, ""},
		{"not one of that name in another namespace", Web(fast), Web(slow, ignoring("workload-stranded=ads/cart")), one, refused},
		{"not one whose name starts alike", Web(fast), Web(slow, forCart), runningOnFast("cart-api"), refused},
		{"not under another rule", Web(fast), Web(slow, ignoring("nodes-replaced=shop/cart")), one, refused},
		{"it excuses a deletion", Web(fast, forCart), "", one, ""},
		{"not the deletion's second workload", Web(fast, forCart), "", two, refused},

		{"an entry from an earlier change is unused", Web(fast, forCart), Web(fast, forCart, "weight: 2"), one, unused},
		{"and hides no later stranding", Web(fast, forCart), Web(slow, forCart), runningOnFast("search"), refused + ", " + unused},
		{"a stored entry that this edit needs", Web(fast, forCart), Web(slow, forCart), one, ""},
		{"a stored entry for the whole rule that this edit needs", Web(fast, ignoring("workload-stranded")), Web(slow, ignoring("workload-stranded")), one, ""},
		{"a new entry may be for the next change", Web(fast), Web(fast, forCart, "weight: 2"), one, ""},
		{"the pods cannot be read", Web(fast, forCart), Web(slow, forCart), nil, ""},
	} {
		found := applied(t, c.stored, c.written, c.pods)
		fmt.Fprintf(&messages, "# %s\n", c.name)
		for _, f := range found {
			fmt.Fprintf(&messages, "%s: %s\n", f.Severity, f)
		}
		t.Run(c.name, func(t *testing.T) {
			if ruletest.Verdicts(found) != c.want {
				t.Errorf("got %v, want %q", found, c.want)
			}
		})
	}
	golden.Check(t, "excuses.txt", messages.String())
}

func TestTheOfferedIgnoreLetsTheWriteThrough(t *testing.T) {
	offer := regexp.MustCompile(`plumbline/ignore: (\S+)\.$`)
	for name, c := range map[string]struct {
		pods       []string
		isDeletion bool
		want       string
	}{
		"one workload":     {pods: runningOnFast("cart"), want: "workload-stranded=shop/cart"},
		"two":              {pods: runningOnFast("cart", "search"), want: "workload-stranded=shop/cart,workload-stranded=shop/search"},
		"too many to name": {pods: runningOnFast("a", "b", "c", "d", "e", "f"), want: "workload-stranded"},
		"a deletion":       {pods: runningOnFast("cart"), isDeletion: true, want: "workload-stranded=shop/cart"},
	} {
		t.Run(name, func(t *testing.T) {
			write := func(annotation ...string) []finding.Finding {
				if c.isDeletion {
					return applied(t, Web(append(annotation, fast)...), "", c.pods)
				}
				return applied(t, Web(fast), Web(append(annotation, slow)...), c.pods)
			}
			refusal := write()
			if ruletest.Verdicts(refusal) != "error workload-stranded" {
				t.Fatalf("got %v", refusal)
			}
			offered := offer.FindStringSubmatch(refusal[0].Remedy)
			if offered == nil || offered[1] != c.want {
				t.Fatalf("the remedy is %q, want it to offer %q", refusal[0].Remedy, c.want)
			}
			if left := write(ignoring(offered[1])); len(left) > 0 {
				t.Errorf("with the annotation: %v", left)
			}
		})
	}
}
