package diff

import (
	"bytes"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const argoOptions = "argocd.argoproj.io/sync-options"

func hasArgoOption(o *model.Object, option string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(o.Annotations[argoOptions], " ", ""), ","), option)
}

// keeps reports whether an object stays in the cluster, although this version no longer applies it.
func (v *version) keeps(earlier *version, o *model.Object) bool {
	const fluxPrune = "kustomize.toolkit.fluxcd.io/prune"
	doc := inventory.DocumentOf(o.Source)
	if hasArgoOption(o, "Prune=false") || o.Annotations["helm.sh/resource-policy"] == "keep" || o.Annotations[fluxPrune] == "disabled" || o.Labels[fluxPrune] == "disabled" {
		return true
	}
	if doc.Deployer == nil {
		return false
	}
	if _, isForgotten := v.addressOf(earlier.rootOf(doc), doc.Address); isForgotten || doc.Deployer.KeepsRemoved {
		return true
	}
	// With the file gone as well, the owner means the object to go.
	return doc.Deployer.LeavesBehind && !v.deployers[earlier.PlaceOf(doc)] && v.inFiles[earlier.fileOf(o)]
}

// rootOf names the folder that a document was rendered from, alike on both sides. It is empty for a plain file.
func (v *version) rootOf(doc *manifest.Document) string {
	if doc.Rendering == nil {
		return ""
	}
	return v.PlaceOf(&manifest.Document{File: doc.Rendering.Folder})
}

// addressOf follows an earlier Terraform address through the moved and removed blocks that this version has in the root module.
func (v *version) addressOf(root, address string) (moved string, isForgotten bool) {
	const longestChain = 10
	for range longestChain {
		for _, doc := range v.Statements() {
			from, to := doc.Statement.MovedFrom, doc.Statement.MovedTo
			rest, isWithin := strings.CutPrefix(address, from)
			isMoved := strings.HasPrefix(to, from) && strings.HasPrefix(address, to) // into a key or a module of its own
			if from == "" || !isWithin || rest != "" && !strings.ContainsAny(rest[:1], ".[") || isMoved && to != "" || v.rootOf(doc) != root {
				continue
			}
			if to == "" {
				return "", true
			}
			address = to + rest
		}
	}
	return address, false
}

// markRecreated tells the objects that their deployer deletes and creates, where another would edit them.
func (p pair) markRecreated(c comparison) {
	earlier := map[name]*model.Object{}
	for _, o := range c.before.objects {
		earlier[nameOf(o)] = o
	}
	for _, o := range c.after.objects {
		stored := earlier[nameOf(o)]
		if stored == nil {
			continue
		}
		was, is := inventory.DocumentOf(stored.Source), inventory.DocumentOf(o.Source)
		moved, isForgotten := p.later.addressOf(p.earlier.rootOf(was), was.Address)
		hasAddresses := was.Address != "" && is.Address != "" && !was.Guessed && !is.Guessed && p.earlier.PlaceOf(was) == p.later.PlaceOf(is)
		switch {
		case hasArgoOption(o, "Replace=true") && hasArgoOption(o, "Force=true") && !bytes.Equal(stored.JSON, o.JSON):
			o.Source.Recreation = &model.Recreation{
				Cause:  "with the sync options Force=true,Replace=true, Argo CD deletes and creates it at this edit",
				Remedy: "Remove those options from the annotation " + argoOptions + ".",
			}
		case hasAddresses && !isForgotten && moved != is.Address && !strings.Contains(was.Address+is.Address, "${"):
			o.Source.Recreation = &model.Recreation{
				Cause:  "its address changes from " + text.Quote(was.Address) + " to " + text.Quote(is.Address) + ", and Terraform deletes and creates it",
				Remedy: "Add a moved block from the old address to the new.",
			}
		}
	}
}
