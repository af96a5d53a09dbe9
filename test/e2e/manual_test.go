package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

// page is one of the manual's.
type page struct{ name, text string }

// manual begins with the page that installs the chart, on which the others build.
func manual(t *testing.T) (pages []page) {
	for _, pattern := range []string{"docs/getting-started.md", "*.md", "docs/*.md", "docs/*/*.md", "charts/*/README.md"} {
		paths, _ := filepath.Glob(filepath.Join(testenv.Root(), pattern)) // the patterns are valid
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if !slices.ContainsFunc(pages, func(known page) bool { return known.name == path }) {
				pages = append(pages, page{path, string(content)})
			}
		}
	}
	return pages
}

func (p page) blocks(language string) (blocks []string) {
	for _, found := range regexp.MustCompile("(?ms)^ *```"+language+"\n(.*?)^ *```$").FindAllStringSubmatch(p.text, -1) {
		blocks = append(blocks, found[1])
	}
	return blocks
}

// standIns take the place of what needs a cloud, a registry or a kubelet, or would run this test again.
const standIns = `set -eo pipefail
plumbline() { "$PLUMBLINE" "$@" || test $? = 1; }
helm() { local word kept=(); for word; do [[ $word == --wait ]] || kept+=("$word"); done; "$HELM" "${kept[@]}"; }
make() { command make --dry-run -C "$ROOT" "$@"; }
go() { command go -C "$ROOT" list "${@:2}"; }
skopeo() { :; }
aws() { echo '{"InstanceTypes": [{"InstanceType": "m7i.large"}]}'; }
terraform() { cat plan.json; }
`

func TestTheManualsCommandsRun(t *testing.T) {
	in := &installation{env: ownCluster(t, "")}
	in.must(in.Install(testenv.CRDs()))
	in.defineCertManagerKinds()
	in.admitted(Stream(Class, Web()))
	helm, err := testenv.Tool("helm")
	in.must(err)
	jq, err := testenv.Tool("jq")
	in.must(err)
	t.Setenv("ROOT", testenv.Root())
	t.Setenv("PLUMBLINE", filepath.Join(bin, "plumbline"))
	t.Setenv("HELM", helm)
	t.Setenv("PATH", strings.Join([]string{in.Assets, filepath.Dir(jq), os.Getenv("PATH")}, string(os.PathListSeparator)))
	pages := manual(t)
	repository := t.TempDir()
	in.must(os.CopyFS(repository, os.DirFS("testdata/manual")))
	script := func(lines string) testenv.Output {
		return in.Exec("bash", "", "-c", standIns+"cd '"+repository+"'\n"+lines)
	}
	in.expect(script(`helm package -d dist "$ROOT/charts/plumbline"
git init -q -b main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm first
git remote add origin . && git fetch -q origin`), 0)

	ran := 0
	for _, p := range pages {
		for _, block := range p.blocks("sh") {
			ran++
			if out := script(block); out.Status != 0 {
				t.Errorf("%s:\n%s\nends with %d:\n%s", p.name, block, out.Status, out)
			}
		}
	}
	if ran < 15 {
		t.Errorf("only %d blocks were found", ran)
	}
	// Each upgrade in the manual must have kept what the ones before it set.
	in.expect(script("helm get values plumbline -n plumbline"), 0, "warnOnly: false", "targetRelease: aws/1.8.6")
}

// TestTheManualShowsRealOutput runs each sample on a terminal of 80 columns. One that ends in "..." shows only the beginning.
func TestTheManualShowsRealOutput(t *testing.T) {
	samples := 0
	for _, p := range manual(t) {
		for _, block := range p.blocks("console") {
			typed, shown, _ := strings.Cut(block, "\n")
			args, isOurs := strings.CutPrefix(typed, "$ plumbline ")
			if !isOurs {
				continue // TestRefusalsAsKubectlShowsThem has that one
			}
			samples++
			got := onTerminal(t, strings.Fields(args)...)
			if beginning, isCut := strings.CutSuffix(shown, "...\n"); got != shown && (!isCut || beginning == "" || !strings.HasPrefix(got, beginning)) {
				t.Errorf("%s: %s now prints:\n%s", p.name, typed, got)
			}
		}
	}
	if samples == 0 {
		t.Error("no sample was found")
	}
}

func onTerminal(t *testing.T, args ...string) string {
	command := exec.Command(filepath.Join(bin, "plumbline"), append(args, "--color=never")...)
	command.Dir = testenv.Root()
	command.Stderr = io.Discard // a slow machine would show progress there
	terminal, err := pty.StartWithAttrs(command, &pty.Winsize{Rows: 24, Cols: 80}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	printed, _ := io.ReadAll(terminal) // Linux ends it with an error
	_ = command.Wait()                 // findings give a status of 1
	return strings.ReplaceAll(string(printed), "\r\n", "\n")
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	anchors := map[string]bool{}
	pages := manual(t)
	for _, p := range pages {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.text, -1) {
			words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
			anchors[p.name+"#"+strings.ReplaceAll(words, " ", "-")] = true
		}
	}
	for _, p := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`).FindAllStringSubmatch(p.text, -1) {
			target := p.name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(p.name), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !anchors[target+link[2]] {
				t.Errorf("%s: nothing is at %s%s", p.name, link[1], link[2])
			}
		}
	}
}

func TestTheManualsHouseRule(t *testing.T) {
	e := ownCluster(t, "")
	e.must(e.Install(testenv.CRDs()))
	e.admitted(Pool("older"))
	for _, p := range manual(t) {
		for _, block := range p.blocks("yaml") {
			if strings.Contains(block, "kind: ValidatingAdmissionPolicy") {
				e.admitted(block)
			}
		}
	}
	e.awaitDryRun(Web(), "Set spec.limits.cpu.")
	e.refused(Web("limits: {memory: 1Ti}"), "Set spec.limits.cpu.")
	e.admitted(Web("limits: {cpu: 100}"))
	e.admitted(Pool("static", "replicas: 2"))
	e.kubectl("annotate", "nodepool/older", "karpenter.sh/nodepool-hash=1")
}
