package cmdline

import (
	"slices"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/project"
)

// The tags that the grammar gives its commands and flags.
const (
	// TagMode marks the commands that start a run. The first of them holds the flags of every run.
	TagMode = "mode"
	// TagStrict marks a command that programs call and that sends messages, so nothing on its line is guessed.
	// On each subcommand, its value lists the global flags that apply beside --json, --language and --help.
	TagStrict = "strict"
	// TagLater marks a flag of every run that was added after the first release, and so gives way to a mode's own.
	TagLater = "later"
)

// A Line is a command line that has been read.
type Line struct {
	Args
	// Word is the command or the mode that the line names, and PresetWord the preset in the subject's place. Either may be empty.
	Word, PresetWord string
	// Command is the deepest command named. It is nil when the line only asks for palabre's help.
	Command *kong.Node
	// Choice and ModeFlags are set when the line starts a run.
	project.Choice
	ModeFlags *ModeFlags

	// Known are the flags that the command takes, and Flags those that were given.
	Known []*kong.Flag
	Flags []Flag
	// Words are the positional words after the command.
	Words []string
	// Open is the flag that would take one more word, or nil.
	Open *kong.Flag
	// Err is the first mistake. Reading goes on after it, so that --json and --help are still honoured.
	Err error
}

// A Flag is one flag of a line, with its values. Flag is nil when the command does not take it.
type Flag struct {
	*kong.Flag
	Values []string
	group  group
}

// StartsRun reports whether the line runs a mode.
func (l *Line) StartsRun() bool { return l.Command != nil && l.Command.Tag.Has(TagMode) }

// IsStrict reports whether the line is for a strict command.
func (l *Line) IsStrict() bool { return l.Command != nil && l.Command.Tag.Has(TagStrict) }

// OnlyGlobalFlags reports whether the line says nothing about a run.
func (l *Line) OnlyGlobalFlags() bool {
	ofRun := func(given Flag) bool { return slices.Contains(l.Command.Flags, given.Flag) }
	return l.Word == "" && l.PresetWord == "" && len(l.Words) == 0 && !slices.ContainsFunc(l.Flags, ofRun)
}

// Given reports whether the line has the flag of that name, under any of its spellings.
func (l *Line) Given(name string) bool {
	return slices.ContainsFunc(l.Flags, func(given Flag) bool { return given.Flag != nil && given.Name == name })
}

func (l *Line) fail(err error) {
	if l.Err == nil {
		l.Err = err
	}
}

// ForKong spells the line so that kong has nothing left to decide: the command, each value after =, and the words after --.
func (l *Line) ForKong() []string {
	var args []string
	for node := l.Command; node != nil && node.Type == kong.CommandNode; node = node.Parent {
		args = slices.Insert(args, 0, node.Name)
	}
	for _, flag := range l.Flags {
		args = append(args, flag.spellings()...)
	}
	return slices.Concat(args, []string{"--"}, l.Words)
}

func (f Flag) spellings() []string {
	// kong has the best message for an unknown flag.
	if f.Flag == nil {
		return []string{f.group.written}
	}
	name := "--" + f.Name
	if isNegation(f.Flag, f.group.name) {
		name = "--" + f.group.name
	}
	if len(f.Values) == 0 {
		return []string{name}
	}
	spelt := make([]string, len(f.Values))
	for i, value := range f.Values {
		spelt[i] = name + "=" + value
	}
	return spelt
}
