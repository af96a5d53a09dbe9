package helm

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	valuesutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
)

var refusedValue = regexp.MustCompile(`at '(/[\w./-]*)'`)

// schemaFailure returns why values.schema.json stops the install, or nil.
func schemaFailure(c *chart.Chart, values common.Values) *failure {
	if !hasOnlyLocalSchemas(c) {
		return nil
	}
	merged, _ := values["Values"].(common.Values)
	err := valuesutil.ValidateAgainstSchema(c, merged)
	if err == nil {
		return nil
	}
	what := "the values"
	if at := refusedValue.FindStringSubmatch(err.Error()); at != nil {
		what = "the value at " + at[1]
	}
	return &failure{Cause: "its values.schema.json refuses " + what}
}

// builtInDraft matches the schemas that the validator has in itself.
var builtInDraft = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)

// hasOnlyLocalSchemas is false where the validator might download a schema that another refers to.
func hasOnlyLocalSchemas(c *chart.Chart) bool {
	for _, dependency := range c.Dependencies() {
		if !hasOnlyLocalSchemas(dependency) {
			return false
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(c.Schema))
	previous := ""
	for {
		token, err := decoder.Token()
		if err != nil {
			return true // the end, or a schema that the validator refuses at once
		}
		word, _ := token.(string)
		isReference := strings.HasPrefix(previous, "$") && strings.HasSuffix(strings.ToLower(previous), "ref")
		if isReference && !strings.HasPrefix(word, "#") || previous == "$schema" && !builtInDraft.MatchString(word) {
			return false
		}
		previous = word
	}
}
