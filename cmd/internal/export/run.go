package export

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"palabre/engine"
	"palabre/engine/text"
)

// OfRun returns the export of a run that has ended.
func OfRun(report *engine.Report) File {
	setup := report.Plan.Setup()
	var agents []string
	for _, agent := range setup.Agents {
		if !slices.Contains(agents, agent.Name) {
			agents = append(agents, agent.Name)
		}
	}
	return File{
		Fields: Fields{
			Mode: report.Plan.Mode().Name(), Topic: text.Clean(report.Topic), Agents: strings.Join(agents, ", "),
			Date: setup.Session.StartedAt.Format(time.DateOnly), Count: strconv.Itoa(len(report.Transcript)),
		},
		Text: report.Markdown, OpensWithTable: opensWithOwnTable(report),
	}
}

// opensWithOwnTable reports whether an export starts with a title and a table that no reply holds.
func opensWithOwnTable(report *engine.Report) bool {
	title, rest, _ := strings.Cut(report.Markdown, "\n\n")
	table, _, _ := strings.Cut(strings.TrimSpace(rest), "\n\n")
	if !strings.HasPrefix(title, "# ") || strings.Contains(title, "\n") || !strings.HasPrefix(table, "|") {
		return false
	}
	return !slices.ContainsFunc(report.Effects, func(effect *engine.Effect) bool {
		return strings.Contains(effect.Text, table) || strings.Contains(effect.Text, "|") && strings.Contains(table, effect.Text)
	})
}
