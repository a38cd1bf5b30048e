package render

import (
	"fmt"
	"strings"

	"palabre/engine"
)

// ProgramOutput returns the lines to show of a program-end event: a few after a success, and all that the event has otherwise.
func ProgramOutput(e engine.Event) (lines []string) {
	const afterSuccess = 5
	for _, stream := range []string{e.Stdout, e.Stderr} {
		if stream == "" {
			continue
		}
		end := strings.Split(stream, "\n")
		if ProgramSucceeded(e) {
			end = end[max(len(end)-afterSuccess, 0):]
		}
		lines = append(lines, end...)
	}
	return lines
}

// ProgramSucceeded reports whether a program-end event has exit code 0 and no failure.
func ProgramSucceeded(e engine.Event) bool { return e.Kind == "" && e.ExitCode == 0 }

// ProgramEnding says in a few words how a program ended.
func ProgramEnding(e engine.Event, french bool) string {
	switch {
	case e.Kind != "" && e.Kind != engine.KindInvalidOutput:
		return string(e.Kind)
	case french:
		return fmt.Sprintf("code de sortie %d", e.ExitCode)
	}
	return fmt.Sprintf("exit code %d", e.ExitCode)
}
