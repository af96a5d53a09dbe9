package terraform

import (
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// variant is one set of variables for a root module.
type variant struct {
	// name is empty for the files that Terraform loads by itself.
	name  string
	files []string
	// unit is the folder of the Terragrunt unit that runs the module, or "".
	unit string
	// isGuess is true where nothing says that the module is run in this way.
	isGuess bool
}

var (
	isVariablesFile = endsIn(".tfvars", ".tfvars.json")
	sampleName      = regexp.MustCompile(`(?i)example|sample|template|fixture`)
	commonName      = regexp.MustCompile(`(?i)^(common|globals?|shared|base|defaults?)\.`)
)

// variantsOf returns the module's Terragrunt units. Without any, it returns one variant for each file that is meant for
// -var-file, such as prod.tfvars or envs/prod/main.tfvars, and one for a plain plan if that has files of its own.
func (l *library) variantsOf(root string) []variant {
	if l.units[root] != nil {
		return l.units[root]
	}
	automatic := l.list(root, func(entry fs.DirEntry) bool { return strings.TrimSuffix(entry.Name(), ".json") == "terraform.tfvars" })
	automatic = append(automatic, l.list(root, endsIn(".auto.tfvars", ".auto.tfvars.json"))...)
	const depth = 3
	candidates := slices.DeleteFunc(l.variableFiles(root, depth), func(file string) bool {
		return slices.Contains(automatic, file) || !l.setsVariable(file, root) || automatic != nil && sampleName.MatchString(path.Base(file))
	})
	isCommon := func(file string) bool { return commonName.MatchString(path.Base(file)) }
	own := slices.DeleteFunc(slices.Clone(candidates), isCommon)
	if len(own) == 0 {
		own, candidates = candidates, nil
	}
	var variants []variant
	for _, file := range own {
		below := slices.DeleteFunc(slices.Clone(candidates), func(other string) bool {
			return !isCommon(other) || path.Dir(other) != root && !strings.HasPrefix(file, path.Dir(other)+"/")
		})
		variants = append(variants, variant{
			name: "with " + strings.TrimPrefix(file, path.Clean(root)+"/"), files: slices.Concat(automatic, below, []string{file}),
			isGuess: true, // a run may add further files
		})
	}
	if variants == nil || slices.ContainsFunc(automatic, func(file string) bool { return !strings.Contains(file, ".auto.") }) {
		variants = append(variants, variant{files: automatic, isGuess: variants != nil})
	}
	return variants
}

// variableFiles searches a folder, and those below it that are no modules.
func (l *library) variableFiles(folder string, depth int) []string {
	files := l.list(folder, isVariablesFile)
	for _, inner := range l.list(folder, fs.DirEntry.IsDir) {
		if depth > 0 && len(l.list(inner, isModuleFile)) == 0 {
			files = append(files, l.variableFiles(inner, depth-1)...)
		}
	}
	return files
}

// setsVariable tells a file of variables from one of backend settings.
func (l *library) setsVariable(file, root string) bool {
	for name := range l.variablesIn(file) {
		if l.configOf(root).blocks["var."+name] != nil {
			return true
		}
	}
	return false
}

// variablesIn returns none for a file that cannot be read, such as an encrypted one.
func (l *library) variablesIn(file string) map[string]hclsyntax.Expression {
	text, err := l.repo.ReadText(file)
	if err != nil {
		return nil
	}
	variables := map[string]hclsyntax.Expression{}
	if path.Ext(file) == ".json" {
		for name, value := range jsonVariables(text) {
			variables[name] = &hclsyntax.LiteralValueExpr{Val: value}
		}
	} else if body, problem := parseFile(file, string(text)); problem == nil {
		for name, attribute := range body.Attributes {
			variables[name] = attribute.Expr
		}
	}
	return variables
}

func jsonVariables(text []byte) map[string]cty.Value {
	var decoded ctyjson.SimpleJSONValue
	if len(text) > maxFile || json.Unmarshal(text, &decoded) != nil || !isMap(decoded.Value) {
		return nil
	}
	return decoded.AsValueMap()
}
