package tree

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/helm"
	"github.com/plumbline-k8s/plumbline/internal/source/kustomize"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/sniff"
)

// format is how a file is read, going by its name.
type format int

const (
	// other is never opened: documents, pictures, backups.
	other format = iota
	plain
	stdin
	// substituted is a manifest with gaps. It is read if they are all of the form ${NAME}.
	substituted
	// program is never read, only named.
	program
	chartFile
	kustomizationFile
	terraformFile
)

func (f format) standsForFolder() bool {
	return f == chartFile || f == kustomizationFile || f == terraformFile
}

// StandsForFolder reports whether a file makes its folder a chart, a kustomization or a Terraform module.
func StandsForFolder(file string) bool { return formatOf(filepath.ToSlash(file)).standsForFolder() }

// testOrVendored matches source code whose objects are nobody's pools. cdk8s keeps its generated types in "imports".
var testOrVendored = regexp.MustCompile(`(^|/)(vendor|site-packages|__tests__|imports)/|(_test|\.test|\.spec|\.d)\.\w+$|(^|/)test[_.][^/]*$|(^|/)(test|e2e)/.*\.go$`)

func formatOf(name string) format {
	switch {
	case path.Base(name) == helm.ChartFile:
		return chartFile
	case kustomize.IsFile(name):
		return kustomizationFile
	case strings.HasSuffix(name, ".tf.json"), slices.Contains([]string{"Makefile", "Jenkinsfile", "Tiltfile"}, path.Base(name)):
		return program
	case manifest.HasManifestName(name):
		return plain
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".tf", ".tofu":
		return terraformFile
	case ".tpl", ".tmpl", ".gotmpl", ".tftpl", ".template", ".envsubst", ".in", ".j2", ".jinja", ".jinja2", ".erb", ".mustache",
		".tftmpl", ".hbs", ".liquid", ".ejs", ".njk", ".example", ".sample", ".dist":
		return substituted
	case ".ts", ".js", ".mjs", ".py", ".go", ".cs", ".java", ".kt", ".rb", ".sh", ".bash", ".ps1",
		".jsonnet", ".libsonnet", ".cue", ".k", ".pkl", ".dhall", ".nix", ".hcl", ".bicep", ".tfvars", ".rs", ".groovy", ".zsh", ".mk":
		if testOrVendored.MatchString(name) {
			return other
		}
		return program
	default:
		return other
	}
}

// unread names a file whose objects only another tool can make, with the command that checks them.
func unread(file string, text []byte, tool manifest.InputOf) *manifest.Notice {
	content := sniff.Text(text)
	what, command := toolFor(file, text, content, tool)
	notice := &manifest.Notice{
		Kind: manifest.Unread, File: file, Line: max(content.Line, 1),
		Problem: fmt.Sprintf("the %s in this %s was not checked, since Plumbline cannot work out what it becomes", content.Kind, what),
		Remedy:  "To check it, run: " + command + " | plumbline check -",
	}
	if content.HoldsClassOnly() {
		notice.Kind, notice.HidesClass = manifest.Fallback, true
	}
	return notice
}

// toolFor says what a file is, and gives a command that prints its objects.
func toolFor(file string, text []byte, content sniff.Content, tool manifest.InputOf) (what, command string) {
	fromCluster := "kubectl get nodepools -o yaml"
	if content.HoldsClassOnly() {
		fromCluster = "kubectl get " + strings.ToLower(content.Kind) + " -o yaml"
	}
	argument := manifest.Argument(file)
	extension := strings.ToLower(path.Ext(file))
	holds := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	isProgram := formatOf(file) == program
	switch {
	case extension == ".j2" || strings.HasPrefix(extension, ".jinja") || strings.Contains(file, ".j2.") || !isProgram && holds("{%"):
		return "Jinja template", "jinja2 " + argument + " VARIABLES.yaml"
	case tool == manifest.SOPS:
		return "encrypted file", "sops --decrypt " + argument
	case tool == manifest.YTT:
		return "ytt template", "ytt -f " + argument
	case extension == ".gotmpl" || strings.HasPrefix(path.Base(file), "helmfile."):
		return "Helmfile template", "helmfile template"
	case strings.HasPrefix(extension, ".tf") || strings.HasSuffix(file, ".tf.json") || !isProgram && holds("%{"):
		return "Terraform source", "terraform show -json PLAN"
	case extension == ".hcl":
		return "Terragrunt file", "terragrunt show -json PLAN"
	case strings.HasSuffix(extension, "sonnet"):
		return "Jsonnet program", "jsonnet " + argument
	case extension == ".cue":
		return "CUE program", "cue export " + argument
	case isProgram && (holds("cdk8s") || holds("ApiObject")):
		return "cdk8s program", "cdk8s synth --stdout"
	case isProgram && holds("ulumi"):
		return "Pulumi program", fromCluster
	case isProgram:
		return "program", fromCluster
	case holds(".Values"):
		return "Helm template", "helm template CHART"
	default:
		return "template", fromCluster
	}
}
