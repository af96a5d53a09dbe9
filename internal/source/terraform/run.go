package terraform

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
)

// run is one rendering: a root module with one set of variables.
type run struct {
	*library
	ctx  context.Context
	root string
	// switchedOff is the rendering of the objects that would exist with other variables.
	rendering, switchedOff *manifest.Rendering
	doubts

	steps, depth, memory int

	noted   []*textSource
	origins map[objectID][]*origin
	// latest holds the last origin of each kind.
	latest map[string]*origin
	// undecodable is the last text that yamldecode could not read.
	undecodable string
	// reveals is true of the run that works with sensitive values. In the other they are unknown, and concealed says so.
	reveals, concealed bool

	result
}

// result is what one or more renderings came to.
type result struct {
	manifest.Output
	// plainFiles are the files that are applied just as they are written.
	plainFiles []string
	// covered holds the parts of Terraform files that have been answered for.
	covered []span
	// unread holds the blocks that seem to make pools, and from which none could be read.
	unread  []unreadPlace
	visited []string
}

// render reads a root module, with the variable files that are given.
func (l *library) render(ctx context.Context, root string, variables variant) result {
	shown := l.run(ctx, root, variables, false)
	if shown.concealed {
		pairRevealed(shown.Documents, l.run(ctx, root, variables, true).Documents)
	}
	return shown.result
}

func (l *library) run(ctx context.Context, root string, variables variant, reveals bool) *run {
	r := &run{
		library:   l,
		ctx:       ctx,
		root:      root,
		rendering: &manifest.Rendering{Tool: manifest.Terraform, Folder: l.repo.Path(root), Variant: variables.name},
		origins:   map[objectID][]*origin{},
		latest:    map[string]*origin{},
		reveals:   reveals,
	}
	r.switchedOff = &manifest.Rendering{Tool: manifest.Terraform, Folder: r.rendering.Folder, Variant: strings.TrimSpace(variables.name + " if switched on"), IsOff: true}
	inputs := r.inputsFrom(variables)
	if variables.unit != "" {
		inputs = r.unitInputs(variables.unit, inputs)
		r.guessed = variables.isGuess
	}
	r.newModule(l.configOf(root), inputs).apply()
	r.State(&manifest.Statement{}, manifest.Document{File: r.rendering.Folder, Rendering: r.rendering})
	if slices.ContainsFunc(r.Documents, (*manifest.Document).IsKarpenters) || r.Applications != nil {
		if variables.unit != "" {
			r.Consumed = append(r.Consumed, path.Join(variables.unit, UnitFile))
		}
		r.Consumed = append(r.Consumed, variables.files...)
	}
	return r
}

// inputsFrom gives the values in variable files, of which the later wins.
func (r *run) inputsFrom(variables variant) func(string) (cty.Value, bool) {
	values := map[string]hclsyntax.Expression{}
	for _, file := range variables.files {
		maps.Copy(values, r.variablesIn(file))
	}
	return func(name string) (cty.Value, bool) {
		if values[name] == nil {
			return cty.NilVal, false
		}
		r.guessed, r.usesFile = r.guessed || variables.isGuess, true
		return r.newModule(&config{folder: r.root}, nil).top().evaluate(values[name]), true
	}
}

// apply reads the objects of a module and of those that it calls.
func (m *module) apply() {
	m.visited = append(m.visited, m.folder)
	inherited := doubts{guessed: m.guessed, isOff: m.isOff}
	m.stateMoves()
	for _, b := range m.ordered {
		m.doubts = inherited
		m.applyBlock(b)
	}
}

// applyBlock keeps a limit that one block passes from costing the others. It also catches cty, which panics on a value
// that it does not expect.
func (m *module) applyBlock(b *block) {
	defer func() {
		cause := recover()
		if cause != nil && m.leadsToKarpenter[m.root] {
			why, isLimit := cause.(limitError)
			if !isLimit {
				why = "a value in it is not of the type that its use needs"
			}
			problem := fmt.Sprintf("%s was not read in full, since %s", text.Quote(b.address), why)
			m.addUnread(b, problem, planRemedy)
		}
	}()
	switch {
	case m.isSwitchedOff(b, "enabled"):
		m.covered = append(m.covered, spanOf(b.Range()))
	case b.Type == "module":
		m.applyCall(b)
	case b.Type == "resource" && bodyArguments[b.Labels[0]] != "":
		m.applyResource(b)
	case b.is("resource", "local_file") && m.leadsToKarpenter[m.root]:
		m.applyLocalFile(b)
	case b.is("resource", "helm_release"):
		m.applyRelease(b)
	case b.Type == "resource" && labelArguments[b.Labels[0]] != "":
		m.stateNodeGroup(b)
	case b.Type == "variable" && versionName.MatchString(b.Labels[0]):
		m.stateDefault(b)
	}
}

func (m *module) applyCall(call *block) {
	source, _ := literalText(call.argument("source"))
	folder, isLocal := localSource(m.folder, source)
	if !isLocal {
		m.noticeRemoteCall(call, source)
		m.stateRemoteCall(call)
		return
	}
	if !m.leadsToObjects[folder] {
		return
	}
	m.eachInstance(call, func(instance *scope) {
		ascend := m.descend()
		defer ascend()
		callee := instance.callee(call)
		if callee != nil {
			callee.prefix = instance.addressOf(call) + "."
			callee.apply()
		}
	})
}

// eachInstance keeps the doubts of one instance from the next. It returns how many there are.
func (m *module) eachInstance(b *block, visit func(*scope)) int {
	instances := m.instances(b)
	shared := m.doubts
	for _, instance := range instances {
		m.doubts = shared
		visit(instance)
	}
	return len(instances)
}
