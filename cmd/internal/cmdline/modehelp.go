package cmdline

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/engine"
)

// TakesSubject reports whether the mode has an input for the positional words.
func TakesSubject(mode *engine.Mode) bool {
	return slices.ContainsFunc(mode.Inputs(), func(in engine.Input) bool { return in.Name == engine.Subject })
}

// fitHelp makes the help of the run command say only what is true of the mode.
func fitHelp(run *kong.Node, mode *engine.Mode) {
	if subject := FindFlag(run.Flags, engine.Subject); subject != nil && !TakesSubject(mode) {
		subject.Hidden = true
		run.Positional[0].Name, run.Positional[0].Help = "preset", "A preset's name. This mode takes no subject."
	}
	own := slices.DeleteFunc(mode.Formats(), func(name string) bool { return name == "text" || name == "result" || name == "markdown" })
	if format := FindFlag(run.Flags, "format"); format != nil && len(own) > 0 {
		format.Help = strings.TrimSuffix(format.Help, ".") + ": " + strings.Join(own, ", ") + "."
	}
}
