package overlays_test

import (
	"strings"
	"testing"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

var withUpstreamFix = validate.Options{OverlaysReadPoolRequirements: true}

func slots(name, resource string, parts ...string) string {
	return Overlay(name, append(parts, "capacity: {example.com/"+resource+": 1}")...)
}

func TestRules(t *testing.T) {
	ruletest.Run(t, "messages.txt",
		ruletest.Create("a malformed resource name", "error overlay-capacity", Web(), Overlay("o", "capacity: {'not a name': 1}")),
		ruletest.Create("capacity on the only capacity type", "", Web("@capacity In spot"), slots("o", "x", "@capacity In spot")),
		ruletest.Create("a price that overflows", "error overlay-price", Web(), Overlay("o", "price: '"+strings.Repeat("9", 400)+"'")),
		ruletest.Create("a full discount", "warning overlay-price", Web(), Overlay("o", "priceAdjustment: '-100%'")),
		ruletest.Create("a small amount off a dear family", "", Web("aws:family In p5"), Overlay("o", "priceAdjustment: '-2'")),
		ruletest.Create("no adjustment with a weight", "", Web(), Overlay("o", "priceAdjustment: '+0%'", "weight: 5")),
		ruletest.Create("Exists against a requirement", "warning overlay-needs-label", Web("team In a"), Price("o", "team Exists")),
		ruletest.Create("the pool arrives after the overlay", "warning overlay-needs-label", Price("o", "team In a"), Web("team In a,b")),
		ruletest.Create("DoesNotExist against Exists", "warning overlay-unintended-match", Web("team Exists"), Price("o", "team DoesNotExist")),
		ruletest.Create("NotIn of a value that the pool lacks", "", Web("team In a,b"), Price("o", "team NotIn c")),
		ruletest.Create("every named pool contradicted", "error overlay-contradicts-pool", Web("labels: {team: a}"), Pool("other", "team In c"), Price("o", "@pool In web,other", "team In b")),
		ruletest.Create("one named pool fits", "", Web("labels: {team: a}"), Pool("other", "labels: {team: b}"), Price("o", "@pool In web,other", "team In b")),
		ruletest.Create("the contradicted pool arrives later", "warning overlay-contradicts-pool", Price("o", "@pool In web", "@arch In arm64"), Web("@arch In amd64")),
		ruletest.Create("a misspelt pool", "warning overlay-no-match", Web(), Price("o", "@pool In wbe")),
		ruletest.Create("a label that the named pool lacks", "warning overlay-no-match", Web(), Price("o", "@pool In web", "team In a")),
		ruletest.Create("a family that no pool allows", "warning overlay-no-match", Web("@arch In amd64"), Price("o", "aws:family In m7g")),
		ruletest.Create("no pool yet", "note overlay-no-match", Price("o")),
		ruletest.Create("a tie on types that the pool excludes", "error overlay-tie", Web("@arch In amd64"), Price("a", "@arch In arm64"), Price("b")),
		ruletest.Create("a tie beneath a heavier overlay", "error overlay-tie", Web(), Price("top", "weight: 9"), Price("a", "weight: 1", "@arch In arm64"), Price("b", "weight: 1")),
		ruletest.Create("a tie of capacity across capacity types", "error overlay-tie, warning overlay-capacity", Web(), slots("a", "x", "@capacity In spot"), slots("b", "x", "@capacity In on-demand")),
		ruletest.Create("different capacity types and resources", "", Web(), Price("a", "@capacity In spot"), slots("c", "x"), slots("d", "y"), Price("b", "@capacity In on-demand")),
		ruletest.Create("labels of different pools", "", Web("labels: {team: a}"), Pool("other", "labels: {team: b}"), Price("a", "team In a"), Price("b", "team In b")),
		ruletest.Create("labels that no pool has together", "warning overlay-tie", Web("labels: {team: a}"), Pool("other", "labels: {tier: b}"), Price("a", "team In a"), Price("b", "tier In b")),
		ruletest.Create("a pool wakes a tie", "warning overlay-tie", Price("a"), Price("b"), Web()),
		ruletest.Create("a tie that a third overlay hides", "warning overlay-tie", Web(), slots("a", "x"), slots("b", "y"), slots("c", "x")),
		ruletest.Create("a label and the name of another pool", "", Web("labels: {team: a}"), Pool("other", "labels: {team: b}"), Price("a", "team In a"), Price("b", "@pool In other")),
		ruletest.Create("arm64 and Windows", "", ClassWith("spec: {amiFamily: Windows2022}"), Web(), Price("a", "@arch In arm64"), Price("b", "@os In windows")),
		ruletest.Create("Windows on a Linux pool", "", Web(), Price("a", "@os In windows"), Price("b", "@pool In web")),
		ruletest.Create("a pool with a fault of its own", "", Web("@arch In x86_64"), Price("b", "@pool In web", "@arch In amd64")),
		ruletest.Create("an Azure family and an architecture", "error overlay-tie", Web(AzureRef), Price("a", "karpenter.azure.com/sku-family In D"), Price("b", "@arch In arm64")),
		ruletest.Create("Azure families in common", "error overlay-tie", Web(AzureRef), Price("a", "karpenter.azure.com/sku-family In D,E"), Price("b", "karpenter.azure.com/sku-family In D,F")),
		ruletest.Update("an edit cuts an overlay off", "warning overlay-cut-off, note offerings-changed", Price("o", "@arch In arm64"), Web(), Web("@arch In amd64")),
		ruletest.Update("the overlay still has another pool", "note overlay-cut-off, note offerings-changed", Price("o", "@arch In arm64"), Pool("other"), Web(), Web("@arch In amd64")),
		ruletest.Create("Exists admits a value with the upstream fix", "", Web("team Exists"), Price("o", "team In a")).With(withUpstreamFix),
		ruletest.Create("NotIn with the upstream fix", "", Web("team Exists"), Price("o", "team NotIn a")).With(withUpstreamFix),
		ruletest.Create("DoesNotExist with the upstream fix", "warning overlay-no-match", Web("team Exists"), Price("o", "team DoesNotExist")).With(withUpstreamFix),
		ruletest.Create("a rename", "warning overlay-tie", Web(), Price("old", "@arch In arm64", "@capacity In spot"), Price("new", "@capacity In spot", "@arch In arm64")),
		ruletest.Create("a rename with an edit", "error overlay-tie", Web(), Price("old", "@arch In arm64"), Price("new", "@capacity In spot", "@arch In arm64")),
		ruletest.Create("a bandwidth that the family lacks", "", Web(), Price("a", "aws:network-bandwidth Gt 50000"), Price("b", "aws:family In t3")),
		ruletest.Create("a label that the catalog does not state", "note overlay-tie", Web(AzureRef), Price("a", "karpenter.azure.com/sku-storage-ephemeralos-maxsize Gt 64"), Price("b", "karpenter.azure.com/sku-family In B")),
		ruletest.Create("one range inside another", "error overlay-tie", Web(AzureRef), Price("a", "karpenter.azure.com/sku-cpu Gt 64"), Price("b", "karpenter.azure.com/sku-cpu Gt 8")),
		ruletest.Create("a Windows build and arm64", "", Web(), Price("a", "node.kubernetes.io/windows-build In 10.0.20348"), Price("b", "@arch In arm64")),
		ruletest.Create("a Windows build without a Windows pool", "warning overlay-tie", Web(), Price("a", "node.kubernetes.io/windows-build In 10.0.20348"), Price("b")),
		ruletest.Create("the spot priority and spot", "error overlay-tie", Web(AzureRef), Price("a", "kubernetes.azure.com/scalesetpriority In spot"), Price("b", "@capacity In spot")),
		ruletest.Create("the regular priority and spot", "", Web(AzureRef), Price("a", "kubernetes.azure.com/scalesetpriority In regular"), Price("b", "@capacity In spot")),
		ruletest.Create("reserved capacity and a family", "note overlay-tie", Web(), Price("a", "@capacity In reserved"), Price("b", "aws:family In m7i")),
		ruletest.Create("reserved capacity and everything", "warning overlay-tie", Web(), Price("a", "@capacity In reserved"), Price("b")),
		ruletest.Create("a zone and a family", "error overlay-tie", Web(), Price("a", "@zone In eu-west-1a"), Price("b", "aws:family In m7i")),
		ruletest.Create("linux and a family", "error overlay-tie", Web(), Price("a", "@os In linux"), Price("b", "aws:family In m7i")),
		ruletest.Create("a family that both name and the catalog lacks", "warning unknown-value, warning overlay-tie", Web(), Price("a", "aws:family In m99z"), Price("b", "aws:family In m99z,m7i")),
		ruletest.Create("capacity on offerings that the named pool lacks", "warning overlay-capacity, warning overlay-no-match", Web("@capacity In on-demand"), slots("o", "x", "@pool In web", "@capacity In spot")),
	)
}
