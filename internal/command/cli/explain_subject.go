package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/command/explain"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func isPath(arg string) bool {
	_, err := os.Stat(arg)
	return err == nil || arg == "-"
}

// splitSubject takes KIND/NAME or KIND NAME off the front, as kubectl writes them, unless that is a path that exists.
func splitSubject(args []string, flags explainFlags) (wanted explain.Subject, paths []string, err error) {
	if len(args) == 0 || isPath(args[0]) {
		return explain.Subject{}, args, nil
	}
	word, name, _ := strings.Cut(args[0], "/")
	paths = args[1:]
	wanted = subjectOfKind(word)
	// A kind that is not built in is told from a mistyped path by what comes with it.
	mayBeCustom := name != "" && !isPath(word) && !strings.ContainsAny(word, `.\`) && !strings.Contains(name, "/")
	hasInput := len(paths)+len(flags.files()) > 0 || flags.cluster || flags.namespace != ""
	switch {
	case wanted.Kind == "" && mayBeCustom && hasInput:
		wanted.Kind = word
	case wanted.Kind == "" && strings.ContainsAny(args[0], `/\.`):
		return explain.Subject{}, args, nil
	case wanted.Kind == "":
		return explain.Subject{}, nil, fmt.Errorf("there is no file or folder %s; for an object, write nodepool/NAME, nodeoverlay/NAME or deployment/NAME", text.Quote(args[0]))
	case name == "" && len(paths) > 0 && !isPath(paths[0]):
		name = paths[0]
		paths = paths[1:]
	}
	if name == "" && wanted.IsWorkload() {
		return explain.Subject{}, nil, fmt.Errorf("name the workload, as in %s/NAME", strings.ToLower(wanted.Kind))
	}
	if name == "" && wanted.IsNode() {
		return explain.Subject{}, nil, errors.New("name the node, as in node/NAME")
	}
	wanted.Name = name
	wanted.Namespace = flags.namespace
	return wanted, paths, nil
}

// subjectOfKind returns the zero subject for a word that is no kind which explain knows.
func subjectOfKind(word string) explain.Subject {
	if own, found := kinds.Typed(strings.TrimSuffix(word, "."+model.Group)); found {
		return explain.Subject{WorkloadRef: model.WorkloadRef{Kind: own.Kind}}
	}
	if slices.Contains([]string{"no", "node", "nodes"}, strings.ToLower(word)) {
		return explain.Subject{WorkloadRef: model.WorkloadRef{Kind: model.NodeKind}}
	}
	builtIn, _ := explain.TypedWorkloadKind(word)
	return explain.Subject{WorkloadRef: model.WorkloadRef{Kind: builtIn.Kind}, Collection: builtIn.Collection}
}
