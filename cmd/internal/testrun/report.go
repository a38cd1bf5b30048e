package testrun

import (
	"fmt"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
	"palabre/engine/modetest"
)

// A Report is the document of `test --json`.
type Report struct {
	V           int                `json:"v"`
	OK          bool               `json:"ok"`
	Passed      int                `json:"passed"`
	Failed      int                `json:"failed"`
	Tests       []testEntry        `json:"tests"`
	Diagnostics engine.Diagnostics `json:"diagnostics"`
	Coverage    *coverageEntry     `json:"coverage,omitempty"`

	files []testedFile
}

// SchemaName implements schemas.Document.
func (Report) SchemaName() string { return "test-report" }

type testEntry struct {
	Name     string         `json:"name"`
	File     string         `json:"file"`
	Line     int            `json:"line"`
	Passed   bool           `json:"passed"`
	Problems []problemEntry `json:"problems"`
}

type problemEntry struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

type coverageEntry struct {
	Routes   int          `json:"routes"`
	Taken    int          `json:"taken"`
	NotTaken []routeEntry `json:"notTaken"`
}

type routeEntry struct {
	File string `json:"file"`
	Line int    `json:"line"`
	From string `json:"from"`
	To   string `json:"to"`
	When string `json:"when"`
}

func reportOf(files []testedFile, opts Options) Report {
	report := Report{V: 1, files: files, Tests: []testEntry{}, Diagnostics: engine.Diagnostics{}}
	var results []modetest.Result
	for _, file := range files {
		results = append(results, file.results...)
		for _, diagnostic := range file.diagnostics {
			// Two test files may share a mode.
			if !slices.Contains(report.Diagnostics, diagnostic) {
				report.Diagnostics = append(report.Diagnostics, diagnostic)
			}
		}
	}
	for _, result := range results {
		entry := testEntry{Name: result.Name, File: result.File, Line: result.Line, Passed: result.Problems == nil, Problems: []problemEntry{}}
		for _, problem := range result.Problems {
			entry.Problems = append(entry.Problems, problemEntry(problem))
		}
		report.Tests = append(report.Tests, entry)
	}
	report.Failed = countFailed(results)
	report.Passed = len(results) - report.Failed
	if opts.Coverage || opts.Strict {
		report.Coverage = coverageOf(results)
	}
	report.OK = report.Failed == 0 && !report.Diagnostics.HasErrors() && (!opts.Strict || len(report.Diagnostics)+len(report.Coverage.NotTaken) == 0)
	return report
}

func countFailed(results []modetest.Result) (failed int) {
	for _, result := range results {
		if result.Problems != nil {
			failed++
		}
	}
	return failed
}

func coverageOf(results []modetest.Result) *coverageEntry {
	coverage := &coverageEntry{NotTaken: []routeEntry{}}
	for _, route := range modetest.Coverage(results) {
		coverage.Routes++
		if route.Taken {
			coverage.Taken++
		} else {
			coverage.NotTaken = append(coverage.NotTaken, routeEntry{route.File, route.Line, route.From, route.To, route.When})
		}
	}
	return coverage
}

// Print writes the report for a person. modes shortens the paths.
func (report Report) Print(out terminal.Terminal, modes catalog.Catalog) {
	if len(report.Diagnostics) > 0 {
		out.Printf("%s\n", report.Diagnostics)
	}
	notRun := 0
	for _, file := range report.files {
		switch failed := countFailed(file.results); {
		case file.diagnostics.HasErrors():
			notRun++
			out.Printf("FAIL  %s  not run, since it or its mode has mistakes", file.path)
		case failed == 0:
			out.Printf("ok    %s  %d passed", file.path, len(file.results))
		}
		for _, result := range file.results {
			if result.Problems != nil {
				out.Printf("FAIL  %s  %s\n%s\n", file.path, result.Name, showProblems(result))
			}
		}
	}
	if coverage := report.Coverage; coverage != nil && report.Passed+report.Failed > 0 {
		out.Printf("\n%d of %d routes taken", coverage.Taken, coverage.Routes)
		for _, route := range coverage.NotTaken {
			if route.When != "" {
				route.When = "  (" + route.When + ")"
			}
			out.Printf("  %s:%d: not taken: %s -> %s%s", modes.Shorten(route.File), route.Line, route.From, route.To, route.When)
		}
	}
	total := fmt.Sprintf("%d passed, %d failed", report.Passed, report.Failed)
	if notRun > 0 {
		total += fmt.Sprintf(", %d file(s) not run", notRun)
	}
	out.Printf("%s", total)
}

func showProblems(result modetest.Result) string {
	shown := make([]string, len(result.Problems))
	for i, problem := range result.Problems {
		shown[i] = fmt.Sprintf("  %s:%d: %s", result.File, problem.Line, strings.ReplaceAll(problem.Message, "\n", "\n    "))
	}
	return strings.Join(shown, "\n")
}
