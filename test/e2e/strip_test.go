package e2e

import (
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

func TestStrippingIsStableUnderApply(t *testing.T) {
	e := withCRDs(t, testenv.ClockSpeedKey, "Gte", "Lte")
	server := e.webhook()
	for name, flag := range map[string]string{"client": "--server-side=false", "server": "--server-side"} {
		pool := Pool(name, "@arch In amd64", testenv.ClockSpeedKey+" Gt 3000", "aws:cpu Gte 4", "labels: {"+testenv.ClockSpeedKey+": '3100'}")
		e.expect(e.apply(pool, flag), 0, "was replaced by", "rewritten as Gt 3")
		version := e.get("nodepool/"+name, ".metadata.generation") + e.get("nodepool/"+name, `.metadata.annotations.plumbline/stripped`)
		e.expect(testenv.Output{Stdout: e.get("nodepool/"+name, ".spec")}, 0, "!clock", "!Gte", `"Gt"`, "amd64", `"m5"`, "!labels")
		e.expect(testenv.Output{Stdout: version}, 0, `"values":["3000"]`, `"from":"labels"`, `"became":"Gt 3"`)
		e.expect(e.apply(pool, flag), 0, "!nodes-replaced")
		if again := e.get("nodepool/"+name, ".metadata.generation") + e.get("nodepool/"+name, `.metadata.annotations.plumbline/stripped`); again != version {
			t.Errorf("%s-side: a second apply changed %s to %s", name, version, again)
		}
	}
	e.expect(testenv.Output{Stdout: server.Metrics()}, 0, `plumbline_strips_total{key="`+testenv.ClockSpeedKey+`",kind="NodePool"}`)

	// What the CRD will refuse for its type passes through us to the CRD.
	e.refused(`{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: odd}, spec: {template: {spec: {`+ClassRef+`, requirements: [7, {key: `+testenv.ClockSpeedKey+`, operator: Gt, values: ["3000"]}]}}}}`, "must be of type object")
}

func TestTargetRelease(t *testing.T) {
	e := withCRDs(t)
	labelled := Pool("labelled", "labels: {aws:capability-flex: 'false'}")
	e.admitted(labelled)
	e.webhook("--target-release=1.6.3")
	e.admitted(Pool("static", "replicas: 2"), "has no field replicas")
	e.admitted(Pool("balanced", "disruption: {consolidateAfter: 1m, consolidationPolicy: Balanced}"), "target-refuses")
	e.admitted(Overlay("deal", "price: '1'"), "no kind")
	e.admitted(Pool("dedicated", "aws:tenancy In dedicated"), "target-refuses", "plumbline/strip: all")

	e.admitted(Pool("labelled", "labels: {aws:capability-flex: 'false'}", "weight: 5"), "It stays")
	e.expect(testenv.Output{Stdout: e.get("nodepool/labelled", ".spec.template.metadata.labels")}, 0, "capability-flex")

	e.admitted(Claim("kept", Owned, "labels: {@pool: dedicated}", "annotations: {plumbline/strip: all}", "aws:tenancy In dedicated"), "born drifted")
	e.expect(testenv.Output{Stdout: e.get("nodeclaim/kept", ".spec")}, 0, "tenancy")
}

func TestAStrippedLabelOutlastsAnUpgrade(t *testing.T) {
	e := withCRDs(t, testenv.ClockSpeedKey)
	e.webhook()
	label := "labels: {" + testenv.ClockSpeedKey + ": '3100'}"
	syncs := map[string][]string{"client": {"apply"}, "server": {"apply", "--server-side"}, "replaced": {"replace"}}
	sync := func(name string, more ...string) testenv.Output {
		return e.Kubectl(Stream(Pool(name, append(more, label)...)), append(syncs[name], "-f", "-")...)
	}
	e.admitted(Pool("replaced"))
	for name := range syncs {
		e.expect(sync(name), 0, "was replaced by")
	}

	e.must(e.Install(testenv.CRDs()))
	for name := range syncs {
		generation := e.get("nodepool/"+name, ".metadata.generation")
		e.expect(sync(name), 0, "stripped from this pool before", "plumbline/strip", "!nodes-replaced")
		if e.get("nodepool/"+name, ".metadata.generation") != generation {
			t.Errorf("%s: the unchanged manifest changed the spec", name)
		}
	}

	e.await("the API server to take the label", func() bool { return sync("client", "own annotations: {plumbline/strip: 'off'}").Status == 0 })
	e.expect(testenv.Output{Stdout: e.get("nodepool/client", ".spec")}, 0, testenv.ClockSpeedKey)
	e.expect(testenv.Output{Stdout: e.get("nodepool/client", ".metadata.annotations")}, 0, "!plumbline/stripped")
}

func TestASyncWhileTheWebhookIsDown(t *testing.T) {
	e := withCRDs(t)
	settings := e.file("config.yaml", "targetRelease: aws/1.8.6\n")
	e.webhook("--config", settings)
	pool := Pool("web", "aws:cpu Gte 4")
	e.admitted(pool, "rewritten as Gt 3")
	e.expect(e.plumbline("", "check", "--cluster", "--strict", "--config", settings), 0)

	e.unregister()
	e.admitted(pool, "!Warning")
	e.awaitEvent("(plumbline: target-refuses)")
	e.awaitEvent("has it again")
	e.expect(e.plumbline("", "check", "--cluster", "--strict", "--config", settings), 1, "target-refuses", "has it again")
}
