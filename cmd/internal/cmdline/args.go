// Package cmdline reads the command line. It alone decides what each argument is: the command,
// the mode, a preset, a flag, a flag's value or a positional word. Running and completion both use its result.
//
// The grammar is kong's model. kong prints the help, and turns the values of a Line into typed fields.
package cmdline

import (
	"slices"
	"strings"

	"palabre/engine"
)

// Args is a command line, cut at each flag. How many of the words after a flag are its values
// depends on the mode, which a later argument may name, so that is decided by a Reader.
type Args struct {
	// groups starts with the words that come before any flag.
	groups []group
	// literal holds what follows "--".
	literal    []string
	hasLiteral bool
}

// A group is a flag and the words up to the next one.
type group struct {
	// written is the argument as it was typed, and name the flag's name without dashes.
	written, name string
	// attached is the value in --name=value or -xvalue, or nil.
	attached *string
	words    []string
}

// Split cuts the arguments into groups.
func Split(raw []string) Args {
	args := Args{groups: []group{{}}}
	for i, arg := range raw {
		switch {
		case arg == "--":
			args.literal, args.hasLiteral = raw[i+1:], true
			return args
		case IsFlag(arg):
			args.groups = append(args.groups, flagGroup(arg))
		default:
			last := &args.groups[len(args.groups)-1]
			last.words = append(last.words, arg)
		}
	}
	return args
}

// IsFlag reports whether an argument before "--" is a flag. A dash alone is a word.
func IsFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func flagGroup(arg string) group {
	g := group{written: arg}
	var value string
	var hasValue bool
	if long, isLong := strings.CutPrefix(arg, "--"); isLong {
		g.name, value, hasValue = strings.Cut(long, "=")
	} else {
		g.name, value, hasValue = arg[1:2], arg[2:], len(arg) > 2
	}
	if hasValue {
		g.attached = &value
	}
	return g
}

func (g group) isShort() bool { return !strings.HasPrefix(g.written, "--") }

// nextInCluster reads -qn as -q -n, and returns the group of -n. That is right only when -q takes no value.
func (g group) nextInCluster() (group, bool) {
	if !g.isShort() || g.attached == nil || strings.HasPrefix(*g.attached, "-") {
		return group{}, false
	}
	next := flagGroup("-" + *g.attached)
	next.words = g.words
	return next, true
}

// `palabre -a` is Palabre's short form of `palabre agents`.
const agentsFlag, agentsCommand = "-a", "agents"

// MayName reports whether any argument could select the command of that name. Those after "--" count, since completion gets its line there.
func (a Args) MayName(command string) bool {
	names := func(arg string) bool {
		return command != "" && strings.TrimPrefix(arg, engine.BuiltinPrefix) == command || arg == agentsFlag && command == agentsCommand
	}
	return slices.ContainsFunc(a.literal, names) ||
		slices.ContainsFunc(a.groups, func(g group) bool { return names(g.written) || slices.ContainsFunc(g.words, names) })
}

// Has reports whether one of these switches is on. It is for palabre's reserved flags, which mean the same in every mode.
func (a Args) Has(names ...string) bool {
	return slices.ContainsFunc(a.groups, func(g group) bool {
		return slices.Contains(names, g.name) && (g.attached == nil || *g.attached == "true")
	})
}

// Value returns the last value of a reserved flag, or "".
func (a Args) Value(name string) (value string) {
	for _, g := range a.groups {
		switch {
		case g.name != name:
		case g.attached != nil:
			value = *g.attached
		case len(g.words) > 0:
			value = g.words[0]
		}
	}
	return value
}
