package validate_test

import (
	"cmp"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// side is the objects and workloads of one YAML stream.
type side struct {
	objects []*model.Object
	world   *model.World
}

func readSide(stream string) side {
	var s side
	var parts []model.WorkloadPart
	for doc, err := range manifest.Parse("", strings.NewReader(stream)) {
		if err != nil {
			continue
		}
		more, _ := model.DecodeWorkloadManifest(doc.JSON) // what does not decode has no parts
		parts = append(parts, more...)
		o, err := model.DecodeManifest(doc.JSON)
		if err == nil && kinds.IsKarpenters(doc.APIVersion, doc.Kind) {
			s.objects = append(s.objects, o)
		}
	}
	s.world = model.NewWorld(s.objects, model.Facts{Workloads: model.NewWorkloads(parts, model.WorkloadFacts{})})
	return s
}

// judgeWorlds runs every entry of the engine on two worlds, and returns its panics.
func judgeWorlds(engine *validate.Engine, earlier, later string) []error {
	before := readSide(earlier)
	after := readSide(later)
	change := validate.Change{Before: before.world, After: after.world}
	for _, o := range after.objects {
		running, _ := release.ID{}.For(after.world.ProviderOf(o)) // the newest is always known
		change.Written = append(change.Written, validate.Input{Object: o, Release: running, Schema: running.Schema, Violations: running.Schema.Validate(o.JSON)})
	}
	target := release.ID{Major: 1, Minor: 7}
	return slices.Concat(
		engine.Compare(change, validate.Circumstances{Occasion: validate.InChange}).Panics,
		engine.Audit(validate.Cluster{World: after.world, Target: target}).Panics,
	)
}

func FuzzWorld(f *testing.F) {
	for _, rule := range validate.Rules() {
		f.Add(cmp.Or(rule.Example.Before, rule.Example.Repaired), rule.Example.Failing)
	}
	f.Add(Stream(Web(), Class), Stream(Web("nodeClassRef: {group: karpenter.sh, kind: NodePool, name: web}"), Price("a")))
	engine := ruletest.Engine(f, validate.Options{})
	f.Fuzz(func(t *testing.T, earlier, later string) {
		for _, bug := range judgeWorlds(engine, earlier, later) {
			t.Error(bug)
		}
	})
}

// Bytes drawn at random seldom parse, so this test draws whole objects, and swaps words between them.
func TestNoWorldOfTheExamplesPanics(t *testing.T) {
	var objects []string
	for _, rule := range validate.Rules() {
		objects = append(objects, strings.Split(rule.Example.Failing, "---\n")...)
	}
	objects = append(objects, Web(AzureRef), Web(AutoModeRef), Web(ForeignRef), Web("nodeClassRef: {group: karpenter.sh, kind: NodeOverlay, name: deal}"))
	word := regexp.MustCompile(`[\w./-]+|\[[^\[\]]*\]|\{[^{}]*\}`)
	words := append(word.FindAllString(strings.Join(objects, " "), -1), "null", "[]", "{}", "-1", `""`, `"${X}"`, "[null]")
	random := rand.New(rand.NewPCG(1, 2))
	swap := func(written string) string {
		if random.IntN(25) == 0 {
			return words[len(words)-1-random.IntN(7+random.IntN(len(words)-7)*random.IntN(2))]
		}
		return written
	}
	engine := ruletest.Engine(t, validate.Options{})
	for range worlds(t) {
		var earlier, later []string
		for range 6 {
			object := objects[random.IntN(len(objects))]
			earlier = append(earlier, object)
			if random.IntN(5) > 0 {
				later = append(later, word.ReplaceAllStringFunc(object, swap))
			}
		}
		if random.IntN(2) == 0 {
			earlier, later = later, earlier
		}
		for _, bug := range judgeWorlds(engine, Stream(earlier...), Stream(later...)) {
			t.Fatalf("%v\nbefore:\n%safter:\n%s", bug, Stream(earlier...), Stream(later...))
		}
	}
}

// worlds is how many to draw: WORLDS, or else a number that takes a second or two.
func worlds(t *testing.T) int {
	count, err := strconv.Atoi(cmp.Or(os.Getenv("WORLDS"), "300"))
	if err != nil {
		t.Fatal(err)
	}
	return count
}
