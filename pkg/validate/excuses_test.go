package validate_test

import (
	"regexp"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

func ignore(entries string) string { return "annotations: {plumbline/ignore: '" + entries + "'}" }

func TestExcuses(t *testing.T) {
	const badArch, badOS, unused = "@arch In x86", "@os In linx", "note ignore-unused"
	forArch := "own " + ignore("invalid-value=kubernetes.io/arch")
	ruletest.Run(t, "excuses.txt",
		ruletest.Create("the named label", "", Web(badArch, forArch)),
		ruletest.Create("a second label", "error invalid-value", Web(badArch, badOS, forArch)),
		ruletest.Create("another label", "error invalid-value, "+unused, Web(badOS, forArch)),
		ruletest.Create("the named object", "", Web(), Price("a"), Price("b", ignore("overlay-tie=a"), "@arch In arm64")),
		ruletest.Create("another object", "error overlay-tie, "+unused, Web(), Price("a"), Price("b", ignore("overlay-tie=c"), "@arch In arm64")),
		ruletest.Create("a second object", "error overlay-tie",
			Web(), Price("a", "@arch In arm64"), Price("c", "@arch In amd64"), Price("b", ignore("overlay-tie=a"))),
		ruletest.Create("a named fault that is gone", unused, Web(forArch)),
		ruletest.Create("a whole rule that finds nothing", unused, Web("own "+ignore("invalid-value"))),
		ruletest.Create("one entry of two", unused, Web(badArch, "own "+ignore("invalid-value, limit"))),
		ruletest.Update("an edit that repairs the fault", "note offerings-changed, "+unused, Web(badArch, forArch), Web(forArch)),
		ruletest.Update("an edit that keeps it", "", Web(badArch, forArch), Web(badArch, forArch, "weight: 2")),
		ruletest.Create("a rule on edits, which a create cannot judge", "", Web("own "+ignore("nodes-replaced"))),
	)
}

func TestAnEntryIsNotUnusedWhereItsRuleIsSkipped(t *testing.T) {
	blind, err := validate.New(validate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	in := validate.Input{Object: Decode(t, Web("@type In m7i.large")), World: World(t)}
	skipped := blind.Check(in).Skipped
	if len(skipped) == 0 {
		t.Fatal("no rule needs a catalog")
	}
	in.Object = Decode(t, Web("@type In m7i.large", "own "+ignore(skipped[0].Rule)))
	for engine, want := range map[*validate.Engine]string{blind: "", ruletest.Engine(t, validate.Options{}): "note ignore-unused"} {
		if got := ruletest.Verdicts(engine.Check(in).Findings); got != want {
			t.Errorf("%s: got %q, want %q", skipped[0].Rule, got, want)
		}
	}
}

func TestTheIgnoreOfferedForAnotherObjectLetsTheCreateThrough(t *testing.T) {
	engine, world := ruletest.Engine(t, validate.Options{}), World(t, Web(), Price("a"))
	refusal := engine.Review(validate.Input{Object: Decode(t, Price("b", "@arch In arm64")), World: world}, "sender").Findings
	if ruletest.Verdicts(refusal) != "error overlay-tie" {
		t.Fatalf("got %v", refusal)
	}
	offered := regexp.MustCompile(`plumbline/ignore: (\S+)\.$`).FindStringSubmatch(refusal[0].Remedy)
	if offered == nil || offered[1] != "overlay-tie=a" {
		t.Fatalf("the remedy is %q", refusal[0].Remedy)
	}
	annotated := Decode(t, Price("b", "@arch In arm64", ignore(offered[1])))
	if left := engine.Review(validate.Input{Object: annotated, World: world}, "sender").Findings; len(left) > 0 {
		t.Errorf("with the annotation: %v", left)
	}
}
