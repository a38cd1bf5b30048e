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
		line = fmt.Sprintf("%s (visit %d)", step.Phase, step.Visit)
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
	return "trace: " + text.Clean(line)
}
