package inventory

import (
	"github.com/plumbline-k8s/plumbline/internal/karpenter/kinds"
	"github.com/plumbline-k8s/plumbline/internal/source/tree"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

// guessEnvironments names the environments that the objects seem to make, in the objects' order.
//
// Twins cannot be for one cluster: two objects of one kind and name, or two renderings of one file. With a pool "web" in
// both clusters/prod/karpenter/web.yaml and clusters/dev/karpenter/web.yaml, the environments are clusters/prod and
// clusters/dev: the largest folders that keep the twins apart.
func (in *Inventory) guessEnvironments(objects []*model.Object) []string {
	places := make([]string, len(objects))
	byName := map[identity]map[string]bool{}
	bySource := map[string]map[string]bool{}
	for i, o := range objects {
		doc := DocumentOf(o.Source)
		places[i] = in.PlaceOf(doc)
		if o.Kind != model.NodeClaim {
			addPlace(byName, identity{kinds.Of(o), o.Name}, places[i])
		}
		if doc.Rendering != nil {
			addPlace(bySource, doc.File, places[i])
		}
	}
	mostTwins := map[string]int{}
	for _, twins := range byName {
		countTwins(mostTwins, twins)
	}
	for _, twins := range bySource {
		countTwins(mostTwins, twins)
	}
	var names []string
	named := map[string]bool{"": true}
	for _, at := range places {
		largest := ""
		for _, name := range tree.Ancestry(at) {
			if mostTwins[name] == 1 {
				largest = name
			}
		}
		if !named[largest] {
			named[largest] = true
			names = append(names, largest)
		}
	}
	return names
}

func addPlace[K comparable](places map[K]map[string]bool, key K, at string) {
	if places[key] == nil {
		places[key] = map[string]bool{}
	}
	places[key][at] = true
}

// countTwins records, for each place and folder, the most twins of one object that it holds.
func countTwins(mostTwins map[string]int, twins map[string]bool) {
	if len(twins) < 2 {
		return
	}
	held := map[string]int{}
	for at := range twins {
		for _, name := range tree.Ancestry(at) {
			held[name]++
			mostTwins[name] = max(mostTwins[name], held[name])
		}
	}
}
