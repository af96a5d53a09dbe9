package helmfile

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
)

// values is YAML of any shape, which only templates read.
type values = map[string]any

// expand runs a template as Helmfile does. What needs the shell, the network or a secret is unknown.
func (e *environment) expand(folder, text string, release *release) (string, error) {
	data := values{"Environment": values{"Name": e.name, "Values": e.values}, "Values": e.values, "StateValues": e.values, "Namespace": ""}
	if release != nil {
		data["Release"] = values{"Name": release.Name, "Namespace": release.Namespace, "Chart": release.Chart, "Labels": release.Labels}
	}
	return e.run(folder, text, data)
}

func (e *environment) run(folder, text string, data any) (string, error) {
	parsed, err := template.New("helmfile").Funcs(e.functions(folder)).Parse(text)
	if err != nil {
		return "", err
	}
	var expanded strings.Builder
	err = parsed.Execute(&expanded, data)
	return strings.ReplaceAll(expanded.String(), "<no value>", manifest.Unknown("value")), err
}

func (e *environment) functions(folder string) template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "requiredEnv", "exec", "envExec", "fetchSecretValue", "getHostByName"} {
		functions[name] = func(...any) string { return manifest.Unknown(name) }
	}
	functions["expandSecretRefs"] = func(value any) any { return value }
	functions["required"] = func(_ string, value any) any { return value }
	functions["tpl"] = func(text string, data any) (string, error) { return e.run(folder, text, data) }
	functions["readFile"] = func(name string) (string, error) {
		text, err := e.repo.ReadText(path.Join(folder, name))
		return string(text), err
	}
	functions["isFile"] = func(name string) bool {
		_, err := e.repo.Stat(path.Join(folder, name))
		return err == nil
	}
	functions["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return string(text), err
	}
	functions["fromYaml"] = func(text string) (parsed values, err error) { return parsed, yaml.Unmarshal([]byte(text), &parsed) }
	functions["getOrNil"] = valueAt
	functions["get"] = func(dotted string, args ...any) (any, error) {
		if len(args) == 0 {
			return nil, errors.New("get needs a map")
		}
		if found := valueAt(dotted, args[len(args)-1]); found != nil {
			return found, nil
		}
		if len(args) == 1 {
			return nil, fmt.Errorf("there is no %s", dotted)
		}
		return args[0], nil
	}
	return functions
}

func valueAt(dotted string, value any) any {
	for key := range strings.SplitSeq(dotted, ".") {
		fields, _ := value.(values)
		value = fields[key]
	}
	return value
}
