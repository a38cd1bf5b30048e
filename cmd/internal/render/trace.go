package render

import (
	"fmt"
	"strings"

	"palabre/engine"
	"palabre/engine/text"
)

// Trace describes a step of the graph in one line, or returns "" for a step of a call.
func Trace(step engine.Step) string {
	var line string
	switch step.Kind {
	case engine.PhaseEntered:
		line = fmt.Sprintf("%s (visit %d)", step.Place(), step.Visit)
	case engine.GuardTested:
		line = fmt.Sprintf("  when %s: %t", step.Text, step.Holds)
		if step.Reads != nil {
			line += " (" + strings.Join(step.Reads, ", ") + ")"
		}
	case engine.EdgeTaken:
		line = "  -> " + step.To
	default:
		return ""
	}
	// The lines of branches come mixed.
	if step.Branch != "" && step.Kind != engine.PhaseEntered {
		line = step.Place() + line
	}
	return "trace: " + text.Clean(line)
}
