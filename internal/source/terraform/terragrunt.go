package terraform

import (
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// UnitFile makes a folder a Terragrunt unit.
const UnitFile = "terragrunt.hcl"

// unit is a Terragrunt file, read for the unit in a folder. It may be one that the unit includes.
type unit struct {
	*module
	body *hclsyntax.Body
}

// maxIncludes bounds Terragrunt files that read each other.
const maxIncludes = 8

func (r *run) readUnit(file, folder string, depth int) *unit {
	text, err := r.repo.ReadText(file)
	if err != nil || depth > maxIncludes {
		return nil
	}
	body, problem := parseFile(file, string(text))
	if problem != nil {
		return nil
	}
	c := newConfig(path.Dir(file))
	c.add(file, string(text))
	u := &unit{module: r.newModule(c, func(string) (cty.Value, bool) { return cty.NilVal, false }), body: body}
	u.terragrunt = func(name string, args []cty.Value) (cty.Value, bool) { return u.call(name, args, folder, depth) }
	return u
}

// call answers Terragrunt's own functions.
func (u *unit) call(name string, args []cty.Value, folder string, depth int) (cty.Value, bool) {
	first := UnitFile
	if len(args) > 0 {
		first, _ = asText(args[0])
	}
	switch name {
	case "get_repo_root", "get_path_to_repo_root":
		return cty.StringVal(repositoryRoot), true
	case "get_terragrunt_dir", "get_original_terragrunt_dir":
		return cty.StringVal(rootedPath(folder)), true
	case "get_parent_terragrunt_dir":
		return cty.StringVal(rootedPath(u.folder)), true
	case "find_in_parent_folders":
		for above := folder; above != "."; {
			above = path.Dir(above)
			if _, err := u.repo.Stat(path.Join(above, first)); err == nil {
				return cty.StringVal(rootedPath(path.Join(above, first))), true
			}
		}
		return unknown(name), true
	case "read_terragrunt_config":
		if other := u.readUnit(inRepository(folder, first), folder, depth+1); other != nil {
			return other.exposed(), true
		}
		return unknown(name), true
	}
	return cty.NilVal, false
}

// inRepository turns a path, as a unit in the folder writes it, into a name.
func inRepository(folder, written string) string {
	if inside, isRooted := strings.CutPrefix(written, repositoryRoot); isRooted {
		return path.Clean("./" + inside)
	}
	return path.Join(folder, written)
}

// exposed is what another file sees of this one.
func (u *unit) exposed() cty.Value {
	locals := map[string]cty.Value{}
	for name, local := range u.locals {
		locals[name] = u.once("local."+name, func() cty.Value { return u.top().evaluate(local.Expr) })
	}
	return cty.ObjectVal(map[string]cty.Value{"locals": cty.ObjectVal(locals), "inputs": u.inputs()})
}

func (u *unit) inputs() cty.Value {
	if u.body.Attributes["inputs"] == nil {
		return cty.EmptyObjectVal
	}
	return u.top().evaluate(u.body.Attributes["inputs"].Expr)
}

func (u *unit) setting(blockType, name string) []string {
	var found []string
	for _, b := range u.body.Blocks {
		if attribute := b.Body.Attributes[name]; b.Type == blockType && attribute != nil {
			written, _ := asText(u.top().evaluate(attribute.Expr))
			found = append(found, written)
		}
	}
	return found
}

// unitChain returns the unit of a folder and then the files that it includes. One that cannot be read is nil.
func (r *run) unitChain(folder string) []*unit {
	own := r.readUnit(path.Join(folder, UnitFile), folder, 0)
	if own == nil {
		return nil
	}
	chain := []*unit{own}
	for _, included := range own.setting("include", "path") {
		chain = append(chain, r.readUnit(inRepository(folder, included), folder, 1))
	}
	return chain
}

// moduleOf returns the folder that a unit runs, and whether it is sure to be that of this commit.
func (r *run) moduleOf(folder string) (root string, isLocal bool) {
	defer func() { _ = recover() }() // a unit past a limit runs nothing that we know of
	for _, u := range r.unitChain(folder) {
		if u == nil {
			continue
		}
		for _, source := range u.setting("terraform", "source") {
			source, _, _ = strings.Cut(source, "?")
			if strings.Contains(source, ":") || strings.Contains(source, "@") {
				return source[strings.LastIndex(source, "//")+1:][1:], false
			}
			return inRepository(folder, source), true
		}
	}
	return folder, true
}

// addUnits makes each Terragrunt unit a variant of the module that it runs.
func (l *library) addUnits(r *run, folders []string) {
	for _, folder := range folders {
		if root, isLocal := r.moduleOf(folder); l.leadsToObjects[root] {
			name := "as " + manifest.Argument(folder) + " runs it"
			l.units[root] = append(l.units[root], variant{name: name, unit: folder, isGuess: !isLocal})
		}
	}
}

// unitInputs gives a unit's inputs. Where some are unknown, so is every variable that the others leave unset.
func (r *run) unitInputs(folder string, further func(string) (cty.Value, bool)) func(string) (cty.Value, bool) {
	return func(name string) (cty.Value, bool) {
		if value, isSet := further(name); isSet {
			return value, true // a file of variables wins over the environment, where Terragrunt puts its inputs
		}
		for _, u := range r.unitChain(folder) {
			if u == nil {
				return unknown("inputs." + name), true
			}
			inputs := u.inputs()
			if value := member(inputs, name); !value.IsNull() {
				return value, true
			}
			if _, isOpen := unknownMember(inputs); isOpen {
				return unknown("inputs." + name), true
			}
		}
		return cty.NilVal, false
	}
}
