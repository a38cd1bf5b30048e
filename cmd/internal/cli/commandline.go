package cli

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/alecthomas/kong"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
)

// A commandLine is the arguments before they are parsed. A mode's flags depend on the mode,
// so a few things must be read from them first.
type commandLine []string

// beforeDashes is the part in which a word that starts with - is a flag.
func (l commandLine) beforeDashes() commandLine {
	if at := slices.Index(l, "--"); at >= 0 {
		return l[:at]
	}
	return l
}

func (l commandLine) has(flags ...string) bool {
	return slices.ContainsFunc(l.beforeDashes(), func(arg string) bool { return slices.Contains(flags, arg) })
}

// value returns the last value given to a flag, or "".
func (l commandLine) value(flag string) (value string) {
	args := l.beforeDashes()
	for i, arg := range args {
		if attached, ok := strings.CutPrefix(arg, flag+"="); ok {
			value = attached
		} else if arg == flag && i+1 < len(args) && !isFlag(args[i+1]) {
			value = args[i+1]
		}
	}
	return value
}

// withShortFlags spells --s and --t as -s and -t, since kong has no long flags of one letter.
func (l commandLine) withShortFlags() commandLine {
	spelt := slices.Clone(l)
	for i, arg := range l.beforeDashes() {
		if name, value, _ := strings.Cut(arg, "="); name == "--s" || name == "--t" {
			spelt[i] = name[1:] + value
		}
	}
	return spelt
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// An arity says how many of the following arguments a flag takes.
type arity int

const (
	unknownArity arity = iota
	takesNone
	takesOne
	takesAll
)

// splitCommand takes out the first positional when it names a command or a mode. Flags may come before it.
func (a *app) splitCommand(line commandLine, model *kong.Application) (word string, rest commandLine) {
	at := a.firstPositional(line, model)
	if at >= 0 && a.isCommandWord(line[at], model) {
		return line[at], slices.Delete(slices.Clone(line), at, at+1)
	}
	if at := slices.Index(line.beforeDashes(), "-a"); at >= 0 {
		return "agents", slices.Delete(slices.Clone(line), at, at+1)
	}
	return "", line
}

func (a *app) isCommandWord(word string, model *kong.Application) bool {
	if word == "help" || findCommand(model, word) != nil {
		return true
	}
	if strings.ContainsAny(word, " \t\n") {
		return false
	}
	return strings.HasSuffix(word, ".yaml") || strings.HasSuffix(word, ".yml") || slices.Contains(catalog.Names(a.catalog().Modes()), word)
}

func (a *app) firstPositional(line commandLine, model *kong.Application) int {
	args := line.beforeDashes()
	for i := 0; i < len(args); i++ {
		if !isFlag(args[i]) {
			return i
		}
		if strings.Contains(args[i], "=") || i+1 == len(args) || isFlag(args[i+1]) {
			continue
		}
		name := strings.TrimLeft(args[i], "-")
		takes := arityIn(model.Node, name)
		if takes == unknownArity {
			takes = a.arityOfModeFlag(name, args[i+1:], line, model)
		}
		for takes != takesNone && i+1 < len(args) && !isFlag(args[i+1]) {
			i++
			if takes == takesOne {
				break
			}
		}
	}
	return -1
}

// arityOfModeFlag judges a flag that no command declares, by the first mode that has it among
// the one that a later word names, the one after --mode, and the two that Palabre's flags come from.
func (a *app) arityOfModeFlag(name string, following, line commandLine, model *kong.Application) arity {
	// One value and then a flag, or nothing: no positional is at stake.
	if !a.couldLead(following[0], model) && (len(following) == 1 || isFlag(following[1])) && !strings.Contains(following[0], " ") {
		return takesOne
	}
	candidates := slices.DeleteFunc(slices.Clone(following), func(word string) bool { return isFlag(word) || !a.couldLead(word, model) })
	for _, ref := range append(candidates, line.value("--mode"), defaultMode, "ask") {
		if preset, err := a.catalog().Preset(ref); err == nil {
			ref = preset.ModePath()
		}
		if mode, _, err := a.catalog().Mode(ref); err == nil {
			if takes := arityIn(&kong.Node{Flags: a.newModeFlags(context.Background(), mode).flags}, name); takes != unknownArity {
				return takes
			}
		}
	}
	if a.couldLead(following[0], model) {
		return takesNone
	}
	return takesOne
}

// couldLead reports whether a word would mean more than a subject as the first positional.
func (a *app) couldLead(word string, model *kong.Application) bool {
	return a.isCommandWord(word, model) || slices.Contains(catalog.Names(a.catalog().Presets()), word)
}

func answersTo(flag *kong.Flag, name string) bool {
	return flag.Name == name || string(flag.Short) == name || slices.Contains(flag.Aliases, name)
}

func arityIn(node *kong.Node, name string) arity {
	for _, flag := range node.Flags {
		switch {
		case !answersTo(flag, name):
		case flag.IsBool():
			return takesNone
		case flag.Target.Type() == reflect.TypeFor[words]():
			return takesAll
		default:
			return takesOne
		}
	}
	for _, child := range node.Children {
		if takes := arityIn(child, name); takes != unknownArity {
			return takes
		}
	}
	return unknownArity
}

func findCommand(model *kong.Application, word string) *kong.Node {
	for _, command := range model.Children {
		if command.Name == word || slices.Contains(command.Aliases, word) {
			return command
		}
	}
	return nil
}

// refuseTypo keeps a mistyped command from becoming the subject of a paid run.
func (a *app) refuseTypo(word string, model *kong.Application) error {
	if len(word) < 3 || len(word) > 40 || strings.ContainsAny(word, " \t\n") {
		return nil
	}
	names := append(catalog.Names(a.catalog().Modes()), "help")
	for _, command := range model.Children {
		names = append(append(names, command.Name), command.Aliases...)
	}
	meant, distance := "", 3
	for _, name := range names {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), name); name[0] == word[0] && d < distance {
			meant, distance = name, d
		}
	}
	if meant == "" {
		return nil
	}
	return fmt.Errorf("there is no command %q; did you mean %q? To use it as a subject, put it after --%s", word, meant, engine.Subject)
}

// namesRun reports whether a line with no command word still says which mode it is about.
func (a *app) namesRun(line commandLine, model *kong.Application) bool {
	at := a.firstPositional(line, model)
	return line.value("--mode") != "" || line.value("--preset") != "" || at >= 0 && a.couldLead(line[at], model)
}
