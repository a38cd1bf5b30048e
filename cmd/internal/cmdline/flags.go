package cmdline

import (
	"reflect"
	"slices"

	"github.com/alecthomas/kong"

	"palabre/engine"
)

// An arity says how many of the words after a flag are its values.
type arity int

const (
	takesNone arity = iota
	takesOne
	takesAll
)

func arityOf(flag *kong.Flag) arity {
	switch {
	case flag.IsBool():
		return takesNone
	case flag.Target.Type() == reflect.TypeFor[List]():
		return takesAll
	}
	return takesOne
}

// valueCount says how many of the group's words go to its flag.
func (g group) valueCount(takes arity) int {
	switch {
	case takes == takesAll:
		return len(g.words)
	case takes == takesOne && g.attached == nil:
		return min(len(g.words), 1)
	}
	return 0
}

// A List is a flag that takes every word up to the next flag, as in `--files a b`.
// Repeats append, no value at all is accepted, and commas are not separators.
type List []string

// Decode implements kong.MapperValue. A Line gives the values one by one, each after =.
func (l *List) Decode(ctx *kong.DecodeContext) error {
	if *l == nil {
		*l = List{}
	}
	if ctx.Scan.Peek().Type == kong.FlagValueToken {
		*l = append(*l, ctx.Scan.Pop().String())
	}
	return nil
}

// FindFlag returns the first of the flags that has this name, alias or letter, or nil.
func FindFlag(flags []*kong.Flag, name string) *kong.Flag {
	for _, flag := range flags {
		if flag.Name == name || string(flag.Short) == name || slices.Contains(flag.Aliases, name) || isNegation(flag, name) {
			return flag
		}
	}
	return nil
}

func isNegation(flag *kong.Flag, name string) bool {
	return flag.Tag.Negatable != "" && name == "no-"+flag.Name
}

// flagsBelow lists the flags of a command and of all its subcommands.
func flagsBelow(command *kong.Node) []*kong.Flag {
	flags := slices.Clone(command.Flags)
	for _, child := range command.Children {
		flags = append(flags, flagsBelow(child)...)
	}
	return flags
}

// giveWay lets a mode's flags take their names from palabre's own, which only flags added after
// the first release can share. Each of palabre's stays reachable as --builtin:<name>.
func giveWay(own, ofMode []*kong.Flag) {
	taken := func(name string) bool { return FindFlag(ofMode, name) != nil }
	for _, flag := range own {
		flag.Aliases = slices.DeleteFunc(flag.Aliases, taken)
		if taken(string(flag.Short)) {
			flag.Short = 0
		}
		if taken(flag.Name) {
			flag.Name = engine.BuiltinPrefix + flag.Name
		}
	}
}
