package agreement

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

func TestMain(m *testing.M) { program.Main(m) }

// repository is a folder of files, which are shown if the test fails.
type repository struct {
	*testing.T
	root string
}

func newRepository(t *testing.T) repository { return repository{t, t.TempDir()} }

func (r repository) write(name string, objects ...string) {
	path, content := filepath.Join(r.root, name), fixture.Stream(objects...)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() {
		if r.Failed() {
			r.Logf("%s:\n%s", name, content)
		}
	})
}

func (r repository) run(args ...string) program.Report {
	r.Helper()
	return program.RunJSON(r, r.root, args...)
}

// same compares findings whole, in any order.
func (r repository) same(what string, first, second []program.Finding) {
	r.Helper()
	sorted := func(findings []program.Finding) (lines []string) {
		for _, f := range findings {
			lines = append(lines, fmt.Sprintf("%+v", f))
		}
		slices.Sort(lines)
		return lines
	}
	if difference := cmp.Diff(sorted(first), sorted(second)); difference != "" {
		r.Errorf("%s:\n%s", what, difference)
	}
}

func keep(findings []program.Finding, wanted func(program.Finding) bool) []program.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f program.Finding) bool { return !wanted(f) })
}

// everySort is what sawFindings must see for a comparison of findings to mean something.
var everySort = []string{"error", "warning", "note", "NodePool", "NodeOverlay", "EC2NodeClass", "Deployment"}

func sawFindings(d Draw, findings []program.Finding) {
	for _, f := range findings {
		d.Saw(f.Severity)
		d.Saw(f.Kind)
	}
}

// releaseFlags names a release, or leaves it to be assumed.
func releaseFlags(d Draw) []string {
	if d.OneIn(3) {
		return nil
	}
	return []string{"--release", d.Release()}
}

func TestAFileGivesWhatItsFolderGives(t *testing.T) {
	t.Parallel()
	ForSeeds(t, append([]string{"declared"}, everySort...), func(t *testing.T, d Draw) {
		r := newRepository(t)
		r.write("prod/all.yaml", d.Objects()...)
		var flags []string
		if d.OneIn(2) {
			d.Saw("declared")
			r.write("plumbline.yaml", "environments: [{name: prod, paths: [prod], release: "+d.Release()+"}]")
		} else {
			flags = releaseFlags(d)
		}
		check := func(path string) program.Report { return r.run(append([]string{"check", path}, flags...)...) }
		file := check("prod/all.yaml")
		sawFindings(d, file.Findings)
		for _, path := range []string{"prod", "."} {
			folder := check(path)
			r.same("- the file, + the folder "+path, file.Findings, folder.Findings)
			if file.Status != folder.Status {
				t.Errorf("the file exits with %d, and the folder %s with %d", file.Status, path, folder.Status)
			}
		}
	})
}

func TestCheckFindsWhatDiffFromNothingFinds(t *testing.T) {
	t.Parallel()
	ForSeeds(t, everySort, func(t *testing.T, d Draw) {
		r := newRepository(t)
		r.write("old/README.md")
		for i, object := range d.Objects() {
			r.write(fmt.Sprintf("new/%d.yaml", i), object)
		}
		flags := releaseFlags(d)
		check := r.run(append([]string{"check", "new"}, flags...)...)
		diff := r.run(append([]string{"diff", "old", "new"}, flags...)...)
		sawFindings(d, check.Findings)
		r.same(fmt.Sprint("- check, + diff, with ", flags), check.Findings, diff.Findings)
		if check.Status != diff.Status {
			t.Errorf("check exits with %d, and diff with %d", check.Status, diff.Status)
		}
	})
}

// The JSON of a finding tells its consequence only in words.
var neverLaunches = regexp.MustCompile(`never launch a node|launch(es)? nothing[.,]|launches no node (at all|with this class)`)

func TestAPoolThatCannotLaunchFitsNothing(t *testing.T) {
	t.Parallel()
	ForSeeds(t, []string{"dead by an error", "dead by a warning", "another pool fits"}, func(t *testing.T, d Draw) {
		r := newRepository(t)
		r.write("all.yaml", append(d.Objects(), fixture.Deployment("anywhere", "tolerations: [{operator: Exists}]"))...)
		flags := releaseFlags(d)
		dead := map[string]program.Finding{}
		for _, f := range r.run(append([]string{"check", "."}, flags...)...).Findings {
			if f.Kind == "NodePool" && neverLaunches.MatchString(f.Message) && dead[f.Name].Severity != "error" {
				dead[f.Name] = f
			}
		}
		if len(dead) == 0 {
			return
		}
		for _, workload := range append(Workloads(), "anywhere") {
			for _, pool := range r.run(append([]string{"explain", "deployment/" + workload, "."}, flags...)...).Pools {
				f, isDead := dead[pool.Name]
				switch {
				case !isDead && pool.Verdict == "fits":
					d.Saw("another pool fits")
				case !isDead:
				case f.Severity == "error" && pool.Verdict == "no":
					d.Saw("dead by an error")
				case f.Severity != "error" && pool.Verdict != "fits": // what is not proven may be unknown
					d.Saw("dead by a warning")
				default:
					t.Errorf("with %v, explain of %s says %+v, and check says %+v", flags, workload, pool, f)
				}
			}
		}
	})
}

func TestAnotherEnvironmentChangesNoFindings(t *testing.T) {
	t.Parallel()
	ForSeeds(t, append([]string{"another release", "other findings"}, everySort...), func(t *testing.T, d Draw) {
		r := newRepository(t)
		declared := func(name, release string) string {
			return fmt.Sprintf("{name: %s, paths: [%[1]s], release: %s}", name, release)
		}
		// The names of the objects are the same in each, and the added one comes first or last.
		added, release, addedRelease := d.OneOf("dev", "test"), d.Release(), d.Release()
		environments := []string{declared("prod", release)}
		r.write("prod/all.yaml", d.Objects()...)
		if d.OneIn(2) {
			environments = append(environments, declared("staging", d.Release()))
			r.write("staging/all.yaml", d.Objects()...)
		}
		check := func() (others, ofAdded []program.Finding) {
			r.write("plumbline.yaml", "environments: ["+strings.Join(environments, ", ")+"]")
			findings := r.run("check", ".").Findings
			isAdded := func(f program.Finding) bool { return strings.HasPrefix(f.File, added+"/") }
			return keep(findings, func(f program.Finding) bool { return !isAdded(f) }), keep(findings, isAdded)
		}
		alone, _ := check()
		// The files come with the declaration: undeclared, they would be shared by every environment.
		r.write(added+"/all.yaml", d.Objects()...)
		environments = append(environments, declared(added, addedRelease))
		slices.Sort(environments)
		beside, ofAdded := check()

		r.same("- without "+added+", + with it", alone, beside)
		sawFindings(d, alone)
		if release != addedRelease {
			d.Saw("another release")
		}
		if len(ofAdded) > 0 {
			d.Saw("other findings")
		}
	})
}
