package validate

import "github.com/plumbline-k8s/plumbline/pkg/finding"

// These rules are about the input itself, so the front ends report them.
var (
	fileUnreadable = Rule{
		Name: "file-unreadable", Severity: finding.Error,
		Summary:   "A file is not valid YAML or JSON, is an unrendered template, or is past a size limit.",
		Karpenter: "Karpenter never sees it: kubectl stops at the same place. The other documents and files are still checked.",
		Example:   example("{{ .Values.weight }}", "10", examplePool("weight: {{ .Values.weight }}")),
	}
	noObjects = Rule{
		Name: "no-objects", Severity: finding.Warning,
		Summary:   "The input holds no Karpenter object.",
		Karpenter: "Nothing was checked, so a wrong path or an empty pipe would otherwise pass in CI for ever.",
		Example:   example("# nothing here\n", examplePool(), "# nothing here\n"),
	}
	notChecked = Rule{
		Name: "not-checked", Severity: finding.Warning, Kinds: allKinds,
		Summary:   "The webhook admitted a write without checking all of it.",
		Karpenter: "Karpenter gets the object as it was written. The webhook was starting, ran out of time, could not read the cluster, or met a bug of its own. The audit checks the object later.",
		Example:   commandExample("apply --before-ready", "apply", exampleClass(), examplePool()),
	}
	stripped = Rule{
		Name: "stripped", Severity: finding.Warning, Kinds: allKinds,
		Summary:   "A key was removed, or a bound rewritten, so that an older CRD accepts the object.",
		Karpenter: "An older CRD refuses the whole object with \"label domain is restricted\", and names no key. What was changed is kept in the annotation plumbline/stripped.",
		Example:   example(`Gte, values: ["5"]`, `Gt, values: ["4"]`, examplePool(entry(awsInstance+"generation", "Gte", `"5"`))).under("fix --to aws/1.8.6"),
	}
)
