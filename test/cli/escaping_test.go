package cli

import (
	"regexp"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/program"
)

// People paste a remedy's command into a shell.
func TestRemediesPutNoBareNameInACommand(t *testing.T) {
	t.Parallel()
	const noType = `{key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["5000"]}`
	remedies := func(t *testing.T, name string) (all string) {
		f := newFolder(t, files{
			"old.yaml":   pool(name, amd64),
			"new.yaml":   pool(name, arm64),
			"empty.yaml": documents(pool(name, noType), deployment("cart", "karpenter.sh/capacity-type: spot")),
		})
		for _, command := range []string{"diff old.yaml new.yaml", "check empty.yaml"} {
			for _, found := range f.report(command).Findings {
				all += found.Remedy + "\n"
			}
		}
		return all
	}
	for name, c := range map[string]struct {
		pool, command string
		isWanted      bool
	}{
		"a name with a semicolon": {`"web;date"`, `plumbline explain nodepool/web;date`, false},
		"a name with a dollar":    {`"web$x"`, `plumbline explain "?nodepool/"?web\$x`, false},
		"a plain name":            {"web", `plumbline explain nodepool/web`, true},
	} {
		parallel(t, name, func(t *testing.T) {
			if got := remedies(t, c.pool); regexp.MustCompile(c.command).MatchString(got) != c.isWanted {
				t.Errorf("a match of %s should be %t in:\n%s", c.command, c.isWanted, got)
			}
		})
	}
}

func TestNoOutputHasAnEscapeCharacter(t *testing.T) {
	t.Parallel()
	const escape = "\x1b"
	contents := files{
		"red" + escape + "[31m.yaml": pool("web", noFlex, x86),
		"context.yaml":               documents(pool("above", noFlex), "# "+escape+"[2J\n"),
		"values.yaml": labelledPool(`"blue\e[34m"`, `"example.com/\e[1m": "\e[2J"`,
			`{key: `+flexKey+`, operator: NotIn, values: ["\e[2J"]}`, `{key: kubernetes.io/arch, operator: In, values: ["\e[2J"]}`),
	}
	commands := []string{"fix --to aws/1.6.3 .", "fix --to aws/1.6.3 --strip all --write .", "explain ."}
	for _, format := range program.Formats() {
		commands = append(commands, "check . -o "+format)
	}
	for _, command := range commands {
		parallel(t, command, func(t *testing.T) {
			result := newFolder(t, contents).run(command)
			wantShown(t, result, "web")
			if found := regexp.MustCompile(".*" + escape + ".*").FindString(result.Output()); found != "" {
				t.Errorf("the output has %q", found)
			}
		})
	}
}
