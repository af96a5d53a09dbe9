package cli

import (
	"os"
	"strings"
	"testing"
)

// A checkout in CI keeps its token in .git/config. Each reader here would make the token a pool's architecture.
func TestRenderingsDoNotReadGitsFolder(t *testing.T) {
	t.Parallel()
	const token = "canarytoken0"
	archFrom := func(expression string) string { return pool("web", strings.Replace(x86, "x86", expression, 1)) }
	terraform := func(path string) files {
		return files{"main.tf": terraformManifest(archFrom(`${regex("extraheader = (.*)", file("${path.module}/` + path + `"))[0]}`))}
	}
	chart := func(path string) files {
		return files{"Chart.yaml": chartFile, "templates/pool.yaml": archFrom(`{{ .Files.Get "` + path + `" | regexFind "canary.*" | quote }}`)}
	}
	for name, c := range map[string]struct {
		contents files
		// linkTo is where a link named "link" leads.
		linkTo string
	}{
		"Terraform":                   {contents: terraform("../STORE/config")},
		"Terraform, link to the file": {terraform("link"), "../STORE/config"},
		"Terraform, link to a folder": {terraform("link/config"), "../STORE"},
		"chart, link to the file":     {chart("link"), "../STORE/config"},
		"chart, link to a folder":     {chart("link/config"), "../STORE"},
	} {
		setUp := func(t *testing.T, store string) folder {
			repo := newRepository(t, files{"base.yaml": pool("base", amd64), "settings/config": "extraheader = canaryharmless\n"})
			repo.git("config", "http.extraheader", token)
			for file, content := range c.contents {
				repo.in("pools").write(files{file: strings.ReplaceAll(content, "STORE", store)})
			}
			if c.linkTo != "" {
				must(t, os.Symlink(strings.ReplaceAll(c.linkTo, "STORE", store), repo.path("pools/link")))
			}
			return repo
		}
		parallel(t, name, func(t *testing.T) {
			repo := setUp(t, ".git")
			for _, command := range []string{"check . -o json", "diff --git HEAD", "explain nodepool/web ."} {
				wantNotShown(t, repo.run(command), token)
			}
		})
		parallel(t, name+", another folder is read", func(t *testing.T) {
			wantShown(t, setUp(t, "settings").run("check ."), "canaryharmless")
		})
	}
}
