package moves_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// The other rules of this package are tested through preflight, which reports them.
func TestWritesAgainstATarget(t *testing.T) {
	balanced := fixture.Pool("web", "disruption: {consolidateAfter: 1m, consolidationPolicy: Balanced}")
	windows := regexp.MustCompile(`al2023@\w+`).ReplaceAllString(fixture.Class, "windows2025@latest")
	var messages strings.Builder
	for _, c := range []struct{ name, target, object, want string }{
		{"a choice that it lacks", "aws/1.13.0", balanced, "warning target-refuses"},
		{"a choice that it has", "aws/1.14.0", balanced, ""},
		{"a kind that it lacks", "aws/1.6.3", fixture.Overlay("deal", "price: '1'"), "warning target-refuses"},
		{"a field that it lacks", "aws/1.7.4", fixture.Pool("web", "replicas: 2"), "warning target-prunes"},
		{"a field that it has", "aws/1.8.6", fixture.Pool("web", "replicas: 2"), ""},
		{"an alias that it lacks", "aws/1.8.6", windows, "warning target-refuses"},
		{"an alias that it has", "aws/1.9.0", windows, ""},
		{"another provider's class", "aws/1.8.6", "{apiVersion: karpenter.example.com/v1, kind: ExampleNodeClass, metadata: {name: main}}", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			world := model.NewWorld(nil, model.Facts{Target: fixture.Release(t, c.target).ID})
			in := validate.Input{Object: fixture.Decode(t, c.object), World: world}
			var verdicts []string
			for _, f := range ruletest.Engine(t, validate.Options{}).Review(in, "sender").Findings {
				if strings.HasPrefix(f.Rule, "target-") {
					verdicts = append(verdicts, string(f.Severity)+" "+f.Rule)
					fmt.Fprintln(&messages, f)
				}
			}
			if strings.Join(verdicts, ", ") != c.want {
				t.Errorf("got %v, want %q", verdicts, c.want)
			}
		})
	}
	golden.Check(t, "messages.txt", messages.String())
}
