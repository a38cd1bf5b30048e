package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"palabre/cmd/internal/doctor"
	"palabre/engine/text"
)

type doctorCmd struct{}

type doctorReport struct {
	V      int            `json:"v"`
	OK     bool           `json:"ok"`
	Output string         `json:"output"`
	Checks []doctor.Check `json:"checks"`
}

func (doctorReport) SchemaName() string { return "doctor" }

func (doctorCmd) Run(ctx context.Context, a *app) error {
	checks := doctor.Examine(ctx, doctor.Setup{
		ConfigFlag: a.flags.Config, LanguageFlag: a.flags.Language, Dir: a.dir, Home: a.home,
		Machine: a.machine(), CheckTrust: a.checkTrust,
	})
	counts := map[doctor.Level]int{}
	for _, check := range checks {
		counts[check.Level]++
	}
	report := doctorReport{V: 1, OK: counts[doctor.Error] == 0, Checks: checks}
	if a.flags.Plain || a.flags.Renderer == "plain" {
		report.Output = checkLines(checks)
	} else {
		report.Output = fmt.Sprintf("palabre %s\n%s\nErrors: %d, warnings: %d\n", version(), checkSections(checks), counts[doctor.Error], counts[doctor.Warning])
	}
	var err error
	if a.flags.JSON {
		err = a.printJSON(report)
	} else {
		_, err = io.WriteString(a.stdout, report.Output)
	}
	if err == nil && !report.OK {
		return exitCode(1)
	}
	return err
}

func checkLines(checks []doctor.Check) string {
	var out strings.Builder
	for _, check := range checks {
		fmt.Fprintf(&out, "%-7s %s\n", check.Level, inline(strings.TrimSuffix(check.Message+"; "+check.Fix, "; ")))
	}
	return out.String()
}

func checkSections(checks []doctor.Check) string {
	const indent = "\n           "
	var out strings.Builder
	for i, check := range checks {
		if i == 0 || check.Section != checks[i-1].Section {
			fmt.Fprintf(&out, "\n%s\n", check.Section)
		}
		fmt.Fprintf(&out, "  %-7s  %s", check.Level, inline(check.Message))
		if check.Fix != "" {
			out.WriteString(indent + "Fix: " + strings.ReplaceAll(text.Clean(check.Fix), "\n", indent))
		}
		out.WriteString("\n")
	}
	return out.String()
}
