package terraform_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/source/terraform"
	"github.com/plumbline-k8s/plumbline/internal/testing/golden"
)

type files = map[string]string

// open writes the files into a repository in the working folder, and returns it with the folders of its modules.
func open(t *testing.T, content files) (*manifest.Repository, []string) {
	t.Helper()
	root := filepath.Join(t.TempDir(), "repository")
	var folders []string
	for _, name := range slices.Sorted(maps.Keys(content)) {
		file := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		must(t, os.WriteFile(file, []byte(content[name]), 0o644))
		if path.Ext(name) == ".tf" && !slices.Contains(folders, path.Dir(name)) {
			folders = append(folders, path.Dir(name))
		}
	}
	t.Chdir(root)
	repo, err := manifest.OpenRepository(".")
	must(t, err)
	t.Cleanup(func() { must(t, repo.Close()) })
	return repo, folders
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func render(t *testing.T, content files) manifest.Output {
	t.Helper()
	repo, folders := open(t, content)
	return objectsOnly(terraform.Render(t.Context(), repo, folders, nil))
}

func objectsOnly(out manifest.Output) manifest.Output {
	out.Documents = slices.DeleteFunc(out.Documents, func(doc *manifest.Document) bool { return doc.Statement != nil })
	return out
}

func only(t *testing.T, out manifest.Output) *manifest.Document {
	t.Helper()
	if len(out.Documents) != 1 || len(out.Problems) != 0 {
		t.Fatalf("want one object and no problem, got:\n%s", describe(out))
	}
	return out.Documents[0]
}

func describe(out manifest.Output) string {
	var b strings.Builder
	for _, doc := range out.Documents {
		at := doc.Locate("spec.template.spec.requirements[0].values")
		fmt.Fprintf(&b, "%s:%d rendering=%q guessed=%t\n  %s\n", filepath.ToSlash(at.File), at.Line, doc.Rendering, doc.Guessed, doc.JSON)
	}
	for _, problem := range out.Problems {
		fmt.Fprintf(&b, "%T %v\n", problem, problem)
	}
	for _, name := range out.Consumed {
		fmt.Fprintf(&b, "consumed %s\n", name)
	}
	return b.String()
}

// Each file in testdata is a repository, in which "-- name --" starts a file.
func TestRepositories(t *testing.T) {
	samples, err := filepath.Glob("testdata/*.txt")
	must(t, err)
	for _, sample := range samples {
		name := strings.TrimSuffix(filepath.Base(sample), ".txt")
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(sample)
			must(t, err)
			var clean string
			t.Run("clean", func(t *testing.T) { clean = describe(render(t, unpack(string(data)))) })
			golden.Check(t, name+".golden", clean)

			t.Run("saved on Windows", func(t *testing.T) {
				content := unpack(string(data))
				for name, text := range content {
					content[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
				}
				got := describe(render(t, content))
				if got != clean {
					t.Errorf("got:\n%s\nwant:\n%s", got, clean)
				}
			})
		})
	}
}

func unpack(archive string) files {
	content := files{}
	name := ""
	for line := range strings.Lines(archive) {
		if strings.HasPrefix(line, "-- ") {
			name = strings.Fields(line)[1]
		} else if name != "" {
			content[name] += line
		}
	}
	return content
}

// withValue is a module whose one object has the expression as its field "value".
func withValue(expression string) string {
	return `
variable "open" {}
variable "size" { default = 4 }
resource "kubernetes_manifest" "sample" {
  manifest = { apiVersion = "karpenter.example/v1", kind = "Sample", value = ` + expression + "\n}\n}\n"
}

func valueOf(doc *manifest.Document) string {
	_, value, _ := strings.Cut(string(doc.JSON), `"value":`)
	return strings.TrimSuffix(value, "}")
}

func TestExpressions(t *testing.T) {
	const open = `"${var.open}"`
	for expression, want := range map[string]string{
		`1 + 2 * 3`:                             `7`,
		`!(1 < 2) || "a" == "a"`:                `true`,
		`true ? 0 : "30s"`:                      `"0"`,
		`[for i, v in ["a", "b"] : v if i > 0]`: `["b"]`,
		`{ for v in ["a", "a"] : v => 1... }`:   `{"a":[1,1]}`,
		`[{ a = 1 }, { a = 2 }][*].a`:           `[1,2]`,
		`max([1, 5, 2]...)`:                     `5`,
		`try({}.a, "b")`:                        `"b"`,
		`can(regex("x", "y"))`:                  `false`,
		`lookup({ a = 1 }, "b", 2)`:             `2`,
		`element(["a", "b"], 3)`:                `"b"`,
		`coalesce("", null, "a")`:               `"a"`,
		`length("héé")`:                         `3`,
		`replace("a.b", "/[.]/", "-")`:          `"a-b"`,
		`one(["a"])`:                            `"a"`,
		`alltrue([true, false])`:                `false`,
		`yamldecode("a: [1, b]")`:               `{"a":[1,"b"]}`,
		`templatestring("$${a}!", { a = 1 })`:   `"1!"`,
		`{ a = null, b = 1 }`:                   `{"b":1}`,

		`"a-${var.open}"`:                          `"a-${var.open}"`,
		`aws_iam_role.node.name`:                   `"${aws_iam_role.node.name}"`,
		`uuid()`:                                   `"${uuid}"`,
		`var.open.a[0]`:                            open,
		`var.open == "a" ? "b" : "c"`:              open,
		`"a-${var.open}" == "a-b"`:                 open,
		`"a-${var.open}" != ""`:                    `true`,
		`false && var.open`:                        `false`,
		`try(var.open.a, "b")`:                     open,
		`can(var.open.a)`:                          open,
		`contains(["a", var.open], "b")`:           open,
		`length(concat(["a"], var.open))`:          open,
		`length(["a-${var.open}"])`:                `1`,
		`concat(["a"], var.open)`:                  `["a",` + open + `]`,
		`concat(var.open, ["a"])[1]`:               open,
		`merge(var.open, { a = 1 })`:               `{` + open + `:` + open + `,"a":1}`,
		`lookup(merge(var.open, {}), "a", 1)`:      open,
		`upper(replace("a_${var.open}", "_", ""))`: `"A${var.open}"`,
		`yamldecode(yamlencode([var.open, "a"]))`:  `[` + open + `,"a"]`,
		`jsondecode(jsonencode({ a = var.open }))`: `{"a":` + open + `}`,
	} {
		t.Run(expression, func(t *testing.T) {
			got := valueOf(only(t, render(t, files{"main.tf": withValue(expression)})))
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestWhatIsGuessed(t *testing.T) {
	for expression, want := range map[string]bool{
		`"a"`:                        false,
		`var.open`:                   false,
		`true ? 1 : var.size`:        false,
		`merge(var.open, { a = 1 })`: false,
		`merge({ a = 1 }, var.open)`: true,
		`var.size`:                   true,
		`var.size > 2 ? "a" : "b"`:   true,
		`try(var.size.a, "b")`:       true,
		`[for v in var.open : "a"]`:  true,
		`fileexists("absent")`:       true,
	} {
		t.Run(expression, func(t *testing.T) {
			got := only(t, render(t, files{"main.tf": withValue(expression)})).Guessed
			if got != want {
				t.Errorf("got %t, want %t", got, want)
			}
		})
	}
}

func TestWhatVariableFilesDecide(t *testing.T) {
	module := strings.Replace(withValue("var.size"), "  manifest =", "count = var.size > 0 ? 1 : 0\nmanifest =", 1)
	for name, c := range map[string]struct {
		file, size, rendering string
		isGuessed             bool
	}{
		"loaded by itself": {"terraform.tfvars", "7", "Terraform module .", false},
		"for -var-file":    {"prod.tfvars", "7", "Terraform module . with prod.tfvars", true},
		"switched off":     {"terraform.tfvars", "0", "Terraform module . if switched on", true},
	} {
		t.Run(name, func(t *testing.T) {
			doc := only(t, render(t, files{"main.tf": module, c.file: "size = " + c.size}))
			if valueOf(doc) != c.size || doc.Rendering.String() != c.rendering || doc.Guessed != c.isGuessed {
				t.Errorf("got %s from %q, guessed=%t", valueOf(doc), doc.Rendering, doc.Guessed)
			}
		})
	}
}

func TestNothingIsReadOutsideTheRepository(t *testing.T) {
	for _, expression := range []string{
		`file("../secret")`,
		`file("${path.module}/../secret")`,
		`file("${abspath(".")}/../secret")`,
		`file("link")`,
		`templatefile("../secret", {})`,
		`[for name in fileset("..", "*") : name]`,
		`module.outside.secret`,
	} {
		t.Run(expression, func(t *testing.T) {
			repo, _ := open(t, files{
				"main.tf":       withValue(expression) + `module "outside" { source = "../" }`,
				"../secret":     "secret text",
				"../outputs.tf": `output "secret" { value = "secret text" }`,
			})
			must(t, os.Symlink("../secret", "link"))
			got := valueOf(only(t, objectsOnly(terraform.Render(t.Context(), repo, []string{"."}, nil))))
			if !strings.Contains(got, "${") || strings.Contains(got, "secret text") {
				t.Errorf("got %s, want an unknown", got)
			}
		})
	}
}

func TestLimitsCostOnlyTheBlock(t *testing.T) {
	var doubling, aliases, chain strings.Builder
	for i := range 600 {
		fmt.Fprintf(&chain, "c%d = local.c%d\n", i, i+1)
	}
	for i := range 60 {
		fmt.Fprintf(&doubling, "d%d = [local.d%d, local.d%[2]d]\n", i, i+1)
		fmt.Fprintf(&aliases, `a%d: &a%[1]d [*a%d, *a%[2]d]\n`, i+1, i)
	}
	neighbours := "locals {\n" + doubling.String() + chain.String() + "}\n" + `
resource "kubernetes_manifest" "other" { manifest = { apiVersion = "v1", kind = "Other" } }`
	for name, c := range map[string]struct{ expression, want string }{
		"doubling":  {`local.d0`, "larger than 4 MiB"},
		"chain":     {`local.c0`, "levels deep"},
		"aliases":   {`yamldecode("a0: &a0 x\n` + aliases.String() + `")`, "larger than 4 MiB"},
		"product":   {`setproduct(range(1000), range(1000))`, "more than 5000 elements"},
		"width":     {`format("%999999999999d", 1)`, "larger than 4 MiB"},
		"indent":    {`indent(999999999999, "a\nb")`, "larger than 4 MiB"},
		"replace":   {`replace(format("%9999s", ""), " ", format("%9999s", ""))`, "larger than 4 MiB"},
		"number":    {`"a${1e99999999}"`, "hundreds of digits"},
		"recursion": {`templatefile("self", {})`, "levels deep"},
	} {
		t.Run(name, func(t *testing.T) {
			out := render(t, files{"main.tf": withValue(c.expression) + neighbours, "self": `${templatefile("self", {})}`})
			if len(out.Documents) != 1 || len(out.Problems) != 1 || !strings.Contains(out.Problems[0].Error(), c.want) {
				t.Errorf("want the other object and %q, got:\n%s", c.want, describe(out))
			}
		})
	}
}

func TestFilesPastTheParsersLimitsAreNamed(t *testing.T) {
	const pool = `locals { pool = { apiVersion = "karpenter.sh/v1", kind = "NodePool" } }` + "\n"
	for want, rest := range map[string]string{
		"larger than 1 MiB": strings.Repeat("\n", 1<<20),
		"nested too deeply": "a = " + strings.Repeat("(", 20_000),
	} {
		t.Run(want, func(t *testing.T) {
			got := describe(render(t, files{"main.tf": pool + rest}))
			if !strings.Contains(got, want) {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestRunningOutOfTimeIsSaid(t *testing.T) {
	repo, folders := open(t, files{"main.tf": withValue("1")})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got := describe(objectsOnly(terraform.Render(ctx, repo, folders, nil)))
	if !strings.Contains(got, "main.tf:1: this module and those after it were not read in full") {
		t.Errorf("got %s", got)
	}
}
