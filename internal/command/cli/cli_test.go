package cli_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/command/cli"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

type output struct {
	stdout, stderr string
	status         int
}

func run(t *testing.T, stdin, command string) output {
	var stdout, stderr bytes.Buffer
	status := cli.Run(t.Context(), strings.Fields("plumbline "+command), strings.NewReader(stdin), &stdout, &stderr)
	return output{stdout.String(), stderr.String(), status}
}

func findings(t *testing.T, stdin, command string) []finding.Finding {
	t.Helper()
	var parsed struct{ Findings []finding.Finding }
	out := run(t, stdin, command+" -o json")
	if err := json.Unmarshal([]byte(out.stdout), &parsed); err != nil {
		t.Fatalf("%s: %v: %s", command, err, out.stderr)
	}
	return parsed.Findings
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// inFolder makes the files in a new working directory.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o640)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRuleExamples(t *testing.T) {
	for _, rule := range validate.Rules() {
		example := rule.Example
		if strings.HasPrefix(example.Command, "apply") {
			continue // the admission package runs these
		}
		t.Run(rule.Name, func(t *testing.T) {
			inFolder(t, map[string]string{"failing.yaml": example.Failing, "repaired.yaml": example.Repaired, "before.yaml": example.Before, "plumbline.yaml": example.Config})
			if example.Before != "" {
				example.Command += " before.yaml"
				example.RepairedCommand += " before.yaml"
			}
			failing := run(t, "", example.Command+" failing.yaml")
			repaired := run(t, "", example.RepairedCommand+" repaired.yaml")
			for _, severity := range []finding.Severity{finding.Error, finding.Warning} {
				isEmitted := regexp.MustCompile(`(?m)(^|: )` + string(severity) + `: .*\[` + rule.Name + `\]$`).MatchString(failing.stdout + failing.stderr)
				if isEmitted && severity.Compare(rule.Severity) < 0 {
					t.Errorf("the rule declares %s at most, and emits %s", rule.Severity, severity)
				}
			}
			if said := failing.stdout + failing.stderr; !strings.Contains(said, "["+rule.Name+"]") {
				t.Errorf("the example does not show the rule:\n%s", said)
			}
			said := repaired.stdout + repaired.stderr
			if repaired.status != 0 || strings.Contains(said, "["+rule.Name+"]") || example.Command == "check" && !strings.Contains(said, " 0 warnings") {
				t.Errorf("the repair is not clean:\n%s", said)
			}
		})
	}
}

func TestRulesPageIsCurrent(t *testing.T) {
	page := read(t, "../../../docs/rules.md")
	if page != run(t, "", "rules --all").stdout || !strings.Contains(page, run(t, "", "rules overlay-tie").stdout) {
		t.Error("docs/rules.md is out of date: run make generate")
	}
}

func TestCannotRun(t *testing.T) {
	inFolder(t, map[string]string{
		"key.yaml": "strp: all\n", "rule.yaml": "rules: {limits: off}\n", "level.yaml": "rules: {limit: fatal}\n", "mode.yaml": "strip: most\n", "later.yaml": "version: 2\n",
		"twice.yaml": "warnOnly: true\nwarnOnly: false\n", "catalog.yaml": "catalog: missing.json\n", "users.yaml": "exemptUsers: bob\n",
	})
	t.Setenv("KUBECONFIG", "none")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	for command, want := range map[string]string{
		"check missing.yaml":                            "no file or folder",
		"check - -o xml":                                "no output format",
		"check - --release 1.14":                        "Did you mean 1.14.4?",
		"check - --crds .":                              "none of Karpenter's CRDs",
		"check --cluster":                               "no cluster is configured",
		"check - --config key.yaml":                     `line 1: there is no key "strp". Did you mean strip?`,
		"check - --config rule.yaml":                    "Did you mean limit?",
		"check - --config level.yaml":                   "use error, warning, note or off",
		"check - --config mode.yaml":                    "not a stripping mode",
		"check - --config later.yaml":                   "version 2",
		"check - --config twice.yaml":                   "already defined",
		"check - --config catalog.yaml":                 "missing.json",
		"check - --config users.yaml":                   "line 1: this must be a list",
		"diff key.yaml":                                 "name the old and the new",
		"diff - -":                                      "only one side",
		"diff missing.yaml key.yaml":                    "the old side: there is no file",
		"diff --git main":                               "--git needs Git",
		"explain web":                                   "write nodepool/NAME",
		"preflight -":                                   "--to",
		"preflight - --to 1.88.6":                       "is unknown",
		"preflight - --from aws/1.4.0 --to azure/1.4.0": "different providers",
		"explain nodepool/web -":                        "no NodePool",
		"explain - --timezone Mars/Olympus":             "unknown time zone",
		"fix --to 1.8.6":                                "name the files",
		"rules overlay-ties":                            "Did you mean overlay-tie?",
	} {
		if out := run(t, "", command); out.status != 2 || out.stdout != "" || !strings.Contains(out.stderr, want) {
			t.Errorf("%s: got %+v, want %q", command, out, want)
		}
	}
}

func TestPreflightNamesAnOrderOnlyForAKnownDirection(t *testing.T) {
	crds, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "List", "items": testenv.CRDs(testenv.ClockSpeedKey)})
	if err != nil {
		t.Fatal(err)
	}
	inFolder(t, map[string]string{"unknown/crds.json": string(crds), "pool.yaml": fixture.Pool("web")})
	for flags, want := range map[string]string{
		"--from 1.8.5 --to 1.8.6":         "Upgrade the CRDs",
		"--from 1.8.6 --to 1.8.5":         "Downgrade the controller",
		"--from 1.14.1 --to-crds unknown": "Going up",
		"--crds unknown --to 1.8.6":       "Going up",
		"--from 1.8.6 --to 1.8.6":         "",
	} {
		out := run(t, "", "preflight pool.yaml "+flags)
		if got := regexp.MustCompile("Upgrade the CRDs|Downgrade the controller|Going up").FindString(out.stdout); got != want || out.status != 0 {
			t.Errorf("%s: got %+v, want %q", flags, out, want)
		}
	}
}

func TestAsAKubectlPlugin(t *testing.T) {
	for command, want := range map[string]string{
		"/bin/kubectl-plumbline check --help":              "kubectl plumbline check [PATH",
		"/bin/kubectl_complete-plumbline preflight --to a": "aws/1.8.6",
		"plumbline completion zsh":                         "#compdef plumbline",
	} {
		var out bytes.Buffer
		if status := cli.Run(t.Context(), strings.Fields(command), nil, &out, &out); status != 0 || !strings.Contains(out.String(), want) {
			t.Errorf("%s: %s", command, &out)
		}
	}
}
