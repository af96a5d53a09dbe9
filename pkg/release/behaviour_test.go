package release_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

func parse(t *testing.T, name string) release.ID {
	t.Helper()
	id, err := release.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestBehaviourChangesWithReleases(t *testing.T) {
	hasGate := func(gates map[string]bool, name string) bool {
		_, exists := gates[name]
		return exists
	}
	for _, c := range []struct {
		name  string
		of    provider.ID
		holds func(release.Release) bool
		want  string
	}{
		{"Unhealthy", provider.Core, func(r release.Release) bool { return r.Has(release.KnowsUnhealthy) }, "core/1.15.0 and later"},
		{"crash on a claim", provider.AWS, func(r release.Release) bool { return r.Has(release.CrashesOnClaimBound) }, "aws/0.37.0 to 1.8.8"},
		{"exit at start", provider.AWS, func(r release.Release) bool { return r.Has(release.ExitsOnKubeletAnnotation) }, "aws/1.1.0 to 1.5.8"},
		{"hash v6", provider.AWS, func(r release.Release) bool { return r.Behaviour.ClassHash == "v6" }, "aws/1.15.0 and later"},
		{"Kubernetes 1.34", provider.AWS, func(r release.Release) bool { return r.Behaviour.NewestKubernetes >= 34 }, "aws/1.6.6 to 1.6.8, aws/1.7.4 and later"},
		{"a core gate", provider.AWS, func(r release.Release) bool { return hasGate(r.Behaviour.FeatureGates, "TerminateFirstDrift") }, "aws/1.15.0 and later"},
		{"a provider's gate", provider.AWS, func(r release.Release) bool { return hasGate(r.Behaviour.ProviderGates, "NodeClassCEL") }, "aws/1.15.0 and later"},
		{"an added label", provider.Azure, func(r release.Release) bool { return !r.Behaviour.LacksLabel("kubernetes.azure.com/mode") }, "azure/1.6.7 and later"},
		{"a removed label", provider.Azure, func(r release.Release) bool { return r.Behaviour.LacksLabel("karpenter.azure.com/sku-accelerator") }, "azure/1.4.0 and later"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := release.Spans(c.of, c.holds)
			if got != c.want {
				t.Errorf("holds for %q, want %q", got, c.want)
			}
		})
	}
}

func TestNearest(t *testing.T) {
	for _, c := range []struct {
		name, written string
		objects       provider.ID
		want          string
		standsIn      bool
	}{
		{name: "known", written: "aws/1.15.3", objects: provider.AWS, want: "aws/1.15.3"},
		{name: "after the last patch", written: "aws/1.14.9", objects: provider.AWS, want: "aws/1.14.4", standsIn: true},
		{name: "in a gap", written: "aws/1.14.2", objects: provider.AWS, want: "aws/1.14.1", standsIn: true},
		{name: "halfway", written: "aws/1.9.3", objects: provider.AWS, want: "aws/1.9.4", standsIn: true},
		{name: "before the first patch", written: "1.6.0", objects: provider.Azure, want: "azure/1.6.1", standsIn: true},
		{name: "for a provider without releases", written: "1.15.40", objects: provider.AutoMode, want: "core/1.15.2", standsIn: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			id := parse(t, c.written)
			got, err := id.Nearest(c.objects)
			if err != nil || got.ID.String() != c.want || id.Supported() != nil {
				t.Fatalf("got %s, %v, want %s", got.ID, err, c.want)
			}
			notice := id.StandIn(c.objects)
			if strings.Contains(notice, c.want) != c.standsIn {
				t.Errorf("the notice is %q", notice)
			}
		})
	}
}

func TestNothingStandsInForAnUnknownMinor(t *testing.T) {
	id := parse(t, "aws/1.99.0")
	_, err := id.Nearest(provider.AWS)
	var unknown *release.UnknownError
	if !errors.As(err, &unknown) || id.Supported() == nil || id.StandIn(provider.AWS) != "" {
		t.Errorf("Nearest: %v; Supported: %v; StandIn: %q", err, id.Supported(), id.StandIn(provider.AWS))
	}
}
