package input

import (
	"github.com/plumbline-k8s/plumbline/internal/rules/example"
	"github.com/plumbline-k8s/plumbline/internal/rules/rule"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
)

// FileUnreadable is reported by the commands that read files.
var FileUnreadable = &rule.Rule{
	Name: "file-unreadable", Severity: finding.Error, Harm: finding.Unchecked,
	Summary:   "A file is not valid YAML or JSON, is an unrendered template, or is past a size limit.",
	Karpenter: "Karpenter never sees it: kubectl stops at the same place. The other documents and files are still checked.",
	Example:   example.Replacing("{{ .Values.weight }}", "10", example.Pool("weight: {{ .Values.weight }}")),
}
