package cli

import (
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

func TestTheConfigurationIsFound(t *testing.T) {
	t.Parallel()
	const tooOldForFlex = "release: aws/1.6.3\n"
	flexPool := files{"team/pools/pool.yaml": pool("web", noFlex)}
	for name, c := range map[string]struct {
		configs            files
		workDir, arguments string
		isRefused          bool
	}{
		"in the working folder":    {files{"repo/plumbline.yaml": tooOldForFlex}, ".", "", true},
		"at the repository's root": {files{"repo/plumbline.yaml": tooOldForFlex}, "team/pools", "", true},
		"the nearest one wins":     {files{"repo/plumbline.yaml": "release: aws/1.14.1\n", "repo/team/plumbline.yaml": tooOldForFlex}, "team/pools", "", true},
		"not above the repository": {files{"plumbline.yaml": tooOldForFlex}, ".", "", false},
		"--release wins":           {files{"repo/plumbline.yaml": tooOldForFlex}, ".", "--release aws/1.14.1", false},
		"--config wins":            {files{"repo/plumbline.yaml": tooOldForFlex, "repo/other.yaml": "release: aws/1.14.1\n"}, ".", "--config other.yaml", false},
	} {
		parallel(t, name, func(t *testing.T) {
			repo := newFolder(t, c.configs).in("repo")
			repo.write(flexPool)
			repo.git("init")
			report := repo.in(c.workDir).report("check . " + c.arguments)
			if c.isRefused {
				wantFinding(t, report, like{rule: "key-not-allowed", severity: "error"})
			} else {
				wantClean(t, report)
			}
		})
	}
	parallel(t, "a broken one stops the run", func(t *testing.T) {
		result := newFolder(t, files{"pool.yaml": pool("web", amd64), "plumbline.yaml": "noSuchKey: 1\n"}).run("check .")
		wantStatus(t, result, 2)
		wantShown(t, result, "plumbline.yaml")
	})
}

func TestACleanRunNamesItsRelease(t *testing.T) {
	t.Parallel()
	contents := files{"pool.yaml": pool("web", amd64), "settings.yml": "release: aws/1.8.6\n"}
	only := func(t *testing.T, report program.Report) (release, origin string) {
		t.Helper()
		if len(report.Environments) != 1 || report.Environments[0].Release == "" || report.Environments[0].ReleaseFrom == "" {
			t.Fatalf("want one environment, with a release and its origin, from %s", report)
		}
		return report.Environments[0].Release, report.Environments[0].ReleaseFrom
	}
	for _, command := range []string{"check pool.yaml", "diff pool.yaml pool.yaml"} {
		parallel(t, command, func(t *testing.T) {
			f := newFolder(t, contents)
			flagged, fromFlag := only(t, f.report(command+" --release 1.8.6"))
			configured, fromConfig := only(t, f.report(command+" --config settings.yml"))
			assumed, fromNowhere := only(t, f.report(command))
			if flagged != "aws/1.8.6" || configured != "aws/1.8.6" {
				t.Errorf("got the releases %s and %s, want aws/1.8.6", flagged, configured)
			}
			if fromFlag == fromConfig || fromFlag == fromNowhere || fromConfig == fromNowhere {
				t.Errorf("want three origins, got %q, %q and %q", fromFlag, fromConfig, fromNowhere)
			}
			for _, format := range []string{"text", "markdown", "github"} {
				wantShown(t, f.run(command+" -o "+format), assumed)
			}
		})
	}
}

func TestEachEnvironmentNamesItsRelease(t *testing.T) {
	t.Parallel()
	report := newFolder(t, files{
		"dev/pool.yaml":  pool("web", amd64),
		"prod/pool.yaml": pool("web", amd64),
		"plumbline.yaml": "environments: [{name: dev, paths: [dev], release: aws/1.14.1}, {name: prod, paths: [prod], release: aws/1.8.6}]\n",
	}).report("check . --config plumbline.yaml")
	releases := map[string]string{}
	for _, environment := range report.Environments {
		releases[environment.Name] = environment.Release
	}
	if releases["dev"] != "aws/1.14.1" || releases["prod"] != "aws/1.8.6" {
		t.Errorf("want the release of dev and of prod from %s", report)
	}
}
