package cli

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

func TestARunThatChecksNoObjectFails(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"check -", "preflight --from 1.14.0 --to 1.14.1 -"} {
		for name, input := range map[string]string{
			"nothing, as from a helm template that failed": "",
			"only other kinds": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n",
		} {
			parallel(t, command+"/"+name, func(t *testing.T) {
				result := newFolder(t, nil).pipe(input, command+" -o json")
				wantStatus(t, result, 1)
				wantFinding(t, program.Parse(t, result), like{rule: "no-objects", severity: "error"})
			})
		}
		parallel(t, command+"/a pool passes", func(t *testing.T) {
			wantStatus(t, newFolder(t, nil).pipe(pool("web", amd64), command), 0)
		})
	}
	parallel(t, "a commit of other files passes", func(t *testing.T) {
		wantClean(t, newRepository(t, files{"other.yaml": "a: b\n"}).report("check --changed other.yaml"))
	})
}

func TestAKustomizationThatDoesNotBuildFailsStrictly(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, kustomization string) program.Report {
		return newFolder(t, files{"k/pool.yaml": pool("web", amd64), "k/kustomization.yaml": kustomization}).report("check . --strict")
	}
	for name, kustomization := range map[string]string{
		"a missing file":        "resources: [pool.yaml, gone.yaml]\n",
		"an object twice":       "resources: [pool.yaml, pool.yaml]\n",
		"a patch without a use": "resources: [pool.yaml]\npatches: [{patch: '{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: other}}'}]\n",
	} {
		parallel(t, name, func(t *testing.T) {
			report := check(t, kustomization)
			wantStatus(t, report.Result, 1)
			wantFinding(t, report, like{mention: "k/kustomization.yaml"})
		})
	}
	parallel(t, "one that builds passes", func(t *testing.T) { wantClean(t, check(t, "resources: [pool.yaml]\n")) })
}

func TestARunawayRenderingCostsOnlyItself(t *testing.T) {
	t.Parallel()
	patch := "    apiVersion: karpenter.sh/v1\n    kind: NodePool\n    metadata: {name: a}\n    a0: &a0 [x]\n"
	for level := 1; level < 10; level++ {
		patch += fmt.Sprintf("    a%d: &a%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*a%d,", level-1), 10))
	}
	for name, runaway := range map[string]files{
		"chart":         endlessChart(),
		"kustomization": {"endless/pool.yaml": pool("a", amd64), "endless/kustomization.yaml": "resources: [pool.yaml]\npatches:\n- patch: |\n" + patch},
	} {
		// Not in parallel, since each takes all the memory that it may.
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, runaway)
			f.write(files{"plain.yaml": pool("plain", x86), "later/pool.yaml": pool("built", x86), "later/kustomization.yaml": "resources: [pool.yaml]\nnamePrefix: well-\n"})
			report := f.report("check .")
			wantFinding(t, report, like{mention: "endless"})
			wantFinding(t, report, like{severity: "error", name: "plain"})
			wantFinding(t, report, like{severity: "error", name: "well-built"})
		})
	}
}

func TestPreflightSaysSafeOnlyOfWhatItKnows(t *testing.T) {
	t.Parallel()
	const move = "preflight --from aws/1.14.0 --to aws/1.14.1 ."
	clean := files{"pool.yaml": pool("web", amd64)}
	parallel(t, "all is known", func(t *testing.T) {
		result := newFolder(t, clean).run(move)
		wantStatus(t, result, 0)
		wantShown(t, result, "Safe")
	})
	parallel(t, "the release in use is not", func(t *testing.T) {
		result := newFolder(t, clean).run("preflight --to aws/1.14.1 .")
		wantShown(t, result, "1.14.1")
		wantNotShown(t, result, "Safe")
	})
	for name, unread := range map[string]files{
		"a file that does not parse": {"gpu.yaml": pool("gpu", "{key: [")},
		"a Jinja template":           {"gpu.yaml.j2": pool("gpu", "{% if a %}"+amd64+"{% endif %}")},
	} {
		parallel(t, name, func(t *testing.T) {
			f := newFolder(t, clean)
			f.write(unread)
			result := f.run(move)
			wantStatus(t, result, 1)
			wantShown(t, result, "gpu.yaml")
			wantNotShown(t, result, "Safe")
		})
	}
}

func TestTheParserDecidesWhatIsATemplate(t *testing.T) {
	t.Parallel()
	tiers := func(a, b string) string {
		return pool("web", "{key: example.com/tier, operator: In, values: ["+a+"]}", "{key: example.com/tier, operator: In, values: ["+b+"]}")
	}
	script := func(line string) string {
		return documents(awsClass("main")+"  userData: |\n    #!/bin/bash\n    cat <<END\n    "+line+"\n    END\n", pool("web", x86))
	}
	for name, c := range map[string]struct{ content, rule string }{
		"braces in userData":        {script("host: {hostname}"), "invalid-value"},
		"double braces in userData": {script("host: {{ hostname }}"), "invalid-value"},
		"values in capitals":        {tiers("SMALL_SIZE", "LARGE_SIZE"), "requirement-conflict"},
	} {
		parallel(t, name, func(t *testing.T) {
			report := newFolder(t, files{"all.yaml": c.content}).report("check .")
			wantFinding(t, report, like{rule: c.rule, name: "web"})
			wantNoFinding(t, report, like{rule: "not-read"})
		})
	}
	for _, marker := range []string{"<ARCH>", "REPLACE_ME"} {
		parallel(t, marker+" is unknown where it would be invalid", func(t *testing.T) {
			wantClean(t, newFolder(t, files{"pool.yaml": pool("web", strings.Replace(x86, "x86", marker, 1))}).report("check ."))
		})
	}
}

func TestAWalkReadsWhatGitWouldCommit(t *testing.T) {
	t.Parallel()
	setUp := func(t *testing.T, faulty string) folder {
		repo := newRepository(t, files{".gitignore": "build/\n*.local.yaml\n", "team/.gitignore": "/scratch.yaml\n", "pool.yaml": pool("web", amd64)})
		repo.write(files{faulty: pool("faulty", x86)})
		return repo
	}
	for _, read := range []string{".k8s/pool.yaml", "team/.deploy/pool.yaml", "scratch.yaml"} {
		parallel(t, "reads "+read, func(t *testing.T) {
			wantFinding(t, setUp(t, read).report("check ."), like{severity: "error", mention: read})
		})
	}
	for _, ignored := range []string{"build/pool.yaml", "pool.local.yaml", "team/scratch.yaml", ".git/pool.yaml"} {
		parallel(t, "leaves out "+ignored, func(t *testing.T) { wantClean(t, setUp(t, ignored).report("check .")) })
	}
	for _, named := range []string{"build", "build/pool.yaml"} {
		parallel(t, "reads "+named+" when it is named", func(t *testing.T) {
			wantFinding(t, setUp(t, "build/pool.yaml").report("check "+named), like{severity: "error", name: "faulty"})
		})
	}
	parallel(t, "reads a tracked file that a pattern matches", func(t *testing.T) {
		repo := setUp(t, "build/pool.yaml")
		repo.git("add", "--force", "build/pool.yaml")
		wantFinding(t, repo.report("check ."), like{severity: "error", name: "faulty"})
	})
}

func TestMarkdownPutsAStrandingBeforeDrift(t *testing.T) {
	t.Parallel()
	// The stranding comes last by file and by name, behind more warnings than a summary lists.
	f := newFolder(t, nil)
	for _, side := range []string{"old", "new"} {
		for i := range 25 {
			name := fmt.Sprintf("a%02d", i)
			f.in(side).write(files{name + ".yaml": labelledPool(name, "example.com/"+name+": "+side, amd64)})
		}
		f.in(side).write(files{"z.yaml": documents(labelledPool("z", "example.com/lane: "+side, amd64), deployment("zebra", "example.com/lane: old"))})
	}
	result := f.run("diff old new -o markdown")
	wantShown(t, result, "nodes-replaced")
	if first := regexp.MustCompile("workload-stranded|nodes-replaced").FindString(result.Stdout); first != "workload-stranded" {
		t.Errorf("want the stranding first from %s", result)
	}
}
