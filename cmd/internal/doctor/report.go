package doctor

import (
	"context"
	"fmt"
	"strings"

	"palabre/cmd/internal/project"
	"palabre/cmd/internal/terminal"
	"palabre/cmd/internal/version"
	"palabre/engine/text"
)

// A Report is the document of `doctor --json`. Output is what a person reads.
type Report struct {
	V      int     `json:"v"`
	OK     bool    `json:"ok"`
	Output string  `json:"output"`
	Checks []Check `json:"checks"`
}

// SchemaName implements schemas.Document.
func (Report) SchemaName() string { return "doctor" }

// Examine checks a project's set-up. plain makes the output one line for each check.
func Examine(ctx context.Context, p project.Project, plain bool) Report {
	checks := examine(ctx, p)
	counts := map[Level]int{}
	for _, check := range checks {
		counts[check.Level]++
	}
	report := Report{V: 1, OK: counts[Error] == 0, Checks: checks, Output: checkLines(checks)}
	if !plain {
		report.Output = fmt.Sprintf("palabre %s\n%s\nErrors: %d, warnings: %d\n", version.String(), checkSections(checks), counts[Error], counts[Warning])
	}
	return report
}

func checkLines(checks []Check) string {
	var out strings.Builder
	for _, check := range checks {
		fmt.Fprintf(&out, "%-7s %s\n", check.Level, terminal.Inline(strings.TrimSuffix(check.Message+"; "+check.Fix, "; ")))
	}
	return out.String()
}

func checkSections(checks []Check) string {
	const indent = "\n           "
	var out strings.Builder
	for i, check := range checks {
		if i == 0 || check.Section != checks[i-1].Section {
			fmt.Fprintf(&out, "\n%s\n", check.Section)
		}
		fmt.Fprintf(&out, "  %-7s  %s", check.Level, terminal.Inline(check.Message))
		if check.Fix != "" {
			out.WriteString(indent + "Fix: " + strings.ReplaceAll(text.Clean(check.Fix), "\n", indent))
		}
		out.WriteString("\n")
	}
	return out.String()
}
