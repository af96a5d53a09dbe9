package conformance

import (
	"bytes"
	"encoding/csv"
	"os"
	"slices"
	"testing"

	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

func TestCatalogAgreesWithTheProvidersLabels(t *testing.T) {
	rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(need(t, "INSTANCE_LABELS"))))).ReadAll())
	stated := 0
	for _, row := range rows[1:] {
		only := catalog.EC2().Select(provider.InstanceType, requirement.OneOf(row[0]))
		if only.Len() != 1 {
			t.Fatalf("%s is not in the catalog", row[0])
		}
		for i, key := range rows[0] {
			want := map[string][]string{"": nil, `""`: {""}}[row[i]]
			if row[i] != "" && want == nil {
				want = row[i : i+1]
			}
			if only.Stating(key).Len() == 1 {
				if stated++; !slices.Equal(only.Values(key), want) {
					t.Errorf("%s has %s %q, want %q", row[0], key, only.Values(key), want)
				}
			}
		}
	}
	if perType := stated / (len(rows) - 1); perType < 19 {
		t.Errorf("only %d facts are stated of each type", perType)
	}
}
