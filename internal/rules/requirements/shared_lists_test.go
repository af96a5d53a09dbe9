package requirements_test

import (
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/ruletest"
)

func TestSharedLists(t *testing.T) {
	const excluded, list = "warning excluded-instance-type", "aws:family In m7i,m7g"
	x86 := fixture.Web(list, "@arch In amd64")
	ruletest.Run(t, "shared-lists.txt",
		ruletest.Create("split by architecture", "", fixture.Pool("arm", list, "@arch In arm64"), x86),
		ruletest.Create("no other pool", excluded, x86),
		ruletest.Update("only its own earlier self", excluded+", note offerings-changed", fixture.Web(list), x86),
		ruletest.Create("another list", excluded, fixture.Pool("arm", "aws:family In m7g,c7g"), x86),
		ruletest.Create("a pool of the same architecture", excluded, fixture.Pool("batch", list, "@arch In amd64"), x86),
		ruletest.Create("split by something else", excluded, fixture.Pool("any", list), fixture.Web(list, "aws:cpu-manufacturer In intel")),
	)
}
