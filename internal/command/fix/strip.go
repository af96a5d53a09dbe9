package fix

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/plumbline-k8s/plumbline/internal/rules/input"
	"github.com/plumbline-k8s/plumbline/internal/rules/moves"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/mutate"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

// outcome is what stripping says of an object, and the object's JSON as it will be.
type outcome struct {
	mutate.Result
	stripped []byte
}

// strip works out an object's outcome, once. A panic leaves that object as it is, and the others are still fixed.
func (p *planner) strip(o *model.Object) (result outcome, err error) {
	result, isKnown := p.outcomes[o]
	if isKnown {
		return result, nil
	}
	defer func() {
		if recover() != nil {
			result = outcome{stripped: o.JSON}
			result.Findings = p.settings.Policy.Judge(o, inFix, input.MetBug(o.At("")))
		}
		p.outcomes[o] = result
	}()
	return p.workOut(o)
}

func (p *planner) workOut(o *model.Object) (outcome, error) {
	target, err := p.settings.Target.Nearest(p.worlds[o].ProviderOf(o))
	if err != nil || o.Class != nil {
		return outcome{stripped: o.JSON}, err
	}
	pool, err := p.strippedPoolOf(o)
	if err != nil {
		return outcome{}, err
	}
	result := p.planStripping(mutate.Input{
		Object: o, Target: &target, Mode: p.settings.Strip, Pool: pool, ByKarpenter: o.PoolOwned,
		Catalog: p.settings.Engine.Options().Catalog, KeepsLabels: true, IsProposal: true,
	})
	result.Findings = p.settings.Policy.Judge(o, inFix, result.Findings...)
	// Stripping cannot help with the rest of what the target refuses or prunes, but the user must hear of it.
	alone := model.NewWorld(nil, model.Facts{Target: target.ID})
	change := validate.Change{Written: []validate.Input{{Object: o, World: alone, Schema: release.NewSchema()}}, OnlyWritten: true}
	for _, f := range p.settings.Engine.Judge(context.Background(), change, inFix).Findings {
		if moves.TargetRefuses.Made(f) || moves.TargetPrunes.Made(f) || input.NotChecked.Made(f) {
			result.Findings = append(result.Findings, f)
		}
	}
	// Git keeps the record that the annotation keeps in a cluster.
	result.Patch = slices.DeleteFunc(result.Patch, func(operation mutate.Operation) bool {
		return strings.HasPrefix(operation.Path, "/metadata")
	})
	stripped, err := patched(o.JSON, result.Patch)
	return outcome{Result: result, stripped: stripped}, err
}

// strippedPoolOf returns a claim's pool as it will be, or nil.
func (p *planner) strippedPoolOf(o *model.Object) (pool *model.Object, err error) {
	written := p.worlds[o].Pool(o.Labels[provider.NodePool])
	if written == nil || o.Kind != model.NodeClaim {
		return pool, nil
	}
	result, err := p.strip(written)
	if err != nil {
		return nil, err
	}
	return model.DecodeManifest(result.stripped)
}

func patched(data []byte, operations []mutate.Operation) ([]byte, error) {
	if len(operations) == 0 {
		return data, nil
	}
	encoded, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(encoded)
	if err != nil {
		return nil, err
	}
	return patch.Apply(data)
}
