package report

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumbline-k8s/plumbline/internal/source/inventory"
	"github.com/plumbline-k8s/plumbline/internal/source/manifest"
	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/internal/version"
	"github.com/plumbline-k8s/plumbline/pkg/finding"
	"github.com/plumbline-k8s/plumbline/pkg/validate"
)

type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Home    string      `json:"informationUri"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
		Properties struct {
			Environments []inventory.JudgedBy `json:"environments,omitempty"`
		} `json:"properties,omitzero"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifRule struct {
		ID     string    `json:"id"`
		Short  sarifText `json:"shortDescription"`
		Help   sarifText `json:"help"`
		HelpAt string    `json:"helpUri"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        finding.Severity  `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
	}
	sarifLocation struct {
		ID       int            `json:"id,omitempty"`
		Physical sarifPhysical  `json:"physicalLocation"`
		Logical  []sarifLogical `json:"logicalLocations,omitempty"`
	}
	sarifPhysical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			Line   int `json:"startLine"`
			Column int `json:"startColumn,omitempty"`
		} `json:"region"`
	}
	sarifLogical struct {
		Name string `json:"fullyQualifiedName"`
	}
)

// sarifLiteral keeps users' text from being read as a link or a placeholder.
var sarifLiteral = strings.NewReplacer("](", `]\(`, "{", "{{", "}", "}}")

func (r *Report) sarif() sarifLog {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	run.Properties.Environments = r.Environments
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Home = "plumbline", version.String(), version.Source
	driver.Rules = []sarifRule{}
	occurrences := map[string]int{}
	for _, f := range r.Findings {
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if index < 0 {
			rule, _ := validate.Lookup(f.Rule) // every finding's rule is listed
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRule{
				ID: f.Rule, Short: sarifText{rule.Summary}, Help: sarifText{rule.Karpenter},
				HelpAt: version.Source + "/blob/main/docs/rules.md#" + f.Rule,
			})
		}
		result := sarifResult{
			RuleID:    f.Rule,
			RuleIndex: index,
			Level:     f.Severity,
			Message:   sarifText{sarifLiteral.Replace(sentence(f))},
			Locations: []sarifLocation{sarifAt(r.inRepository(f.Location))},
		}
		fingerprint := r.fingerprint(f)
		occurrences[fingerprint]++
		result.Fingerprints = map[string]string{"plumbline/v1": fmt.Sprint(fingerprint, ":", occurrences[fingerprint])}
		for i, other := range f.Related {
			related := sarifAt(r.inRepository(other))
			related.ID = i + 1
			result.Related = append(result.Related, related)
		}
		run.Results = append(run.Results, result)
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

// fingerprint knows a fault by its rule, file, object and subject, so that it stays when lines move or its wording changes.
func (r *Report) fingerprint(f finding.Finding) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", []string{f.Rule, sarifURI(r.inRepository(f.Location).File), f.Object(), f.Subject}))
	return hex.EncodeToString(digest[:16])
}

func sarifAt(at finding.Location) sarifLocation {
	var location sarifLocation
	location.Physical.Artifact.URI = sarifURI(at.File)
	location.Physical.Region.Line = max(at.Line, 1)
	location.Physical.Region.Column = at.Column
	if at.Kind != "" {
		parts := slices.DeleteFunc([]string{at.Kind, at.Namespace, at.Name, at.Field}, func(part string) bool { return part == "" })
		location.Logical = []sarifLogical{{Name: text.Line(strings.Join(parts, "/"))}}
	}
	return location
}

// sarifURI is never empty. SARIF allows a result with no file, but GitHub refuses a whole upload that has one.
func sarifURI(file string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	switch {
	case file == "":
		return "no-file"
	case file == manifest.StdinName:
		return "stdin"
	case filepath.IsAbs(file):
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
