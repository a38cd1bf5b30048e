package validate

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine"
	"palabre/schemas"
)

// The part of SARIF 2.1.0 that a list of findings needs.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string           `json:"ruleId"`
		RuleIndex int              `json:"ruleIndex"`
		Level     engine.Severity  `json:"level"`
		Message   sarifText        `json:"message"`
		Locations [1]sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func (sarifLog) SchemaName() string { return "sarif" }

// SARIF returns the findings as a SARIF 2.1.0 log, from that version of palabre.
func (r Result) SARIF(version string) schemas.Document {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	rules := []sarifRule{}
	for _, d := range r.Diagnostics {
		index := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == d.Rule })
		if index < 0 {
			index = len(rules)
			rules = append(rules, sarifRule{d.Rule, sarifText{summaries()[d.Rule]}})
		}
		result := sarifResult{RuleID: d.Rule, RuleIndex: index, Level: d.Severity, Message: sarifText{d.Message}}
		place := &result.Locations[0].Physical
		place.Artifact.URI, place.Region.StartLine, place.Region.StartColumn = uriOf(d.File), d.Line, d.Column
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = sarifDriver{Name: "palabre", Version: version, Rules: rules}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func uriOf(path string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
