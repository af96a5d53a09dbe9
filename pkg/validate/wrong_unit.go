package validate

import (
	"fmt"
	"strconv"

	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

var wrongUnit = Rule{
	Name: "wrong-unit", Severity: finding.Warning, Kinds: allKinds,
	Summary:   "A number is so far from every real value that it was meant in another unit.",
	Karpenter: "Memory is in MiB, bandwidth in Mbit/s and clock speed in MHz. A bound in GiB lets every type through, or none.",
	Example:   example(`"16"`, `"16384"`, examplePool(entry(awsInstance+"memory", "Gt", `"16"`))),
	run: func(p *pass) {
		const bytesNotMiB = 1 << 28
		for entry, label := range p.entries {
			if label.Least == 0 || len(entry.Values) == 0 {
				continue
			}
			n, err := strconv.ParseInt(entry.Values[0], 10, 64)
			scale, meantUnit := int64(1000), map[string]string{"MiB": "GiB", "MHz": "GHz", "Mbit/s": "Gbit/s"}[label.Unit]
			if label.Unit == "MiB" {
				scale = 1024
			}
			lower := entry.Operator == requirement.Gt || entry.Operator == requirement.Gte
			remedy, letsAllThrough := fmt.Sprintf(`For %d %s, write "%d".`, n, meantUnit, n*scale), lower
			if n >= bytesNotMiB && label.Unit == "MiB" {
				remedy, letsAllThrough = fmt.Sprintf(`For that many bytes, write "%d".`, n>>20), !lower && entry.Operator != requirement.In
			} else if err != nil || n <= 0 || n >= label.Least {
				continue
			}
			consequence := p.neverWorks()
			if letsAllThrough || entry.Operator == requirement.NotIn {
				consequence = "no real value of this label is kept out"
			}
			p.report(fault{
				severity: finding.Warning, field: entry.Field, subject: label.Key,
				message: fmt.Sprintf("%s is in %s, so %s.", entry, label.Unit, consequence), remedy: remedy,
			})
		}
	},
}
