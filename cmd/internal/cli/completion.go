package cli

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
)

//go:embed completion.bash completion.zsh completion.fish
var completionScripts embed.FS

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of: ${enum}."`
}

func (completionCmd) Help() string {
	return `Add one line to the shell's start-up file:

  ~/.bashrc                    eval "$(palabre completion bash)"
  ~/.zshrc, after compinit     eval "$(palabre completion zsh)"
  ~/.config/fish/config.fish   palabre completion fish | source`
}

func (c completionCmd) Run(a *app) error {
	script, err := completionScripts.ReadFile("completion." + c.Shell)
	if err == nil {
		_, err = a.stdout.Write(script)
	}
	return err
}

// completeCmd serves the scripts. Given the words up to the cursor, it prints a value, a tab and a description
// for each candidate; or, when there is none and a path would do, the one line ":files".
// It runs nothing, asks nobody and uses no network, so it needs no trust.
type completeCmd struct {
	Words []string `arg:"" optional:""`
}

// A candidate is a word that may come next.
type candidate struct{ value, description string }

// An offer is all that may come next.
type offer struct {
	candidates []candidate
	files      bool
}

func (c completeCmd) Run(ctx context.Context, a *app, parsed *kong.Context) error {
	if len(c.Words) == 0 {
		return nil
	}
	before, current := commandLine(c.Words[:len(c.Words)-1]), c.Words[len(c.Words)-1]
	offered := a.unattended().newCompleter(ctx, before, parsed.Model).complete(current)
	var printed []string
	for _, next := range offered.candidates {
		if strings.HasPrefix(next.value, current) && isPlainWord(next.value) && !slices.Contains(printed, next.value) {
			printed = append(printed, next.value)
			fmt.Fprintf(a.stdout, "%s\t%.100s\n", next.value, inline(next.description))
		}
	}
	if printed == nil && offered.files {
		fmt.Fprintln(a.stdout, ":files")
	}
	return nil
}

// isPlainWord keeps out what a shell would interpret, since a cloned project chooses some of the names.
func isPlainWord(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.,:=/@+", r)
	})
}

// A completer knows what the words before the cursor have chosen.
type completer struct {
	*app
	model *kong.Application
	line  commandLine
	// word is the command word, if there is one yet, and command the deepest command named.
	word    string
	command *kong.Node
	// mode is set when the line starts a run.
	mode  *engine.Mode
	flags []*kong.Flag
	// positionals counts those of command. open is the flag whose value comes next.
	positionals int
	open        *kong.Flag
}

func (a *app) newCompleter(ctx context.Context, line commandLine, model *kong.Application) *completer {
	c := &completer{app: a, model: model, line: line, flags: slices.Clone(model.Flags)}
	var rest commandLine
	c.word, rest = a.splitCommand(line, model)
	if c.word == "help" {
		c.word, rest = a.splitCommand(rest, model)
	}
	c.command = findCommand(model, c.word)
	if c.command == nil || c.command.Tag.Has(startsMode) {
		c.command = findCommand(model, "run")
		preset := rest.value("--preset")
		if at := a.firstPositional(rest, model); preset == "" && at >= 0 && slices.Contains(catalog.Names(a.catalog().Presets()), rest[at]) {
			preset = rest[at]
		}
		if req, err := a.chooseMode(c.word, preset, rest); err == nil {
			c.mode, c.flags = req.mode, append(a.newModeFlags(ctx, req.mode).flags, c.flags...)
		}
	}
	c.enter(c.command)
	for _, arg := range rest {
		c.read(arg)
	}
	return c
}

func (c *completer) enter(command *kong.Node) {
	if command.Passthrough {
		command, c.flags = strictSyntax(command.Name), nil
	}
	c.command, c.flags = command, append(c.flags, command.Flags...)
	if command.DefaultCmd != nil {
		c.flags = append(c.flags, command.DefaultCmd.Flags...)
	}
}

func (c *completer) read(arg string) {
	child := slices.IndexFunc(c.command.Children, func(child *kong.Node) bool { return child.Name == arg })
	switch {
	case isFlag(arg):
		c.open = c.flag(arg)
		if c.open != nil && c.open.IsBool() {
			c.open = nil
		}
	case c.open != nil:
		if arityIn(&kong.Node{Flags: c.flags}, c.open.Name) != takesAll {
			c.open = nil
		}
	case child >= 0 && c.positionals == 0:
		c.enter(c.command.Children[child])
	default:
		c.positionals++
	}
}

func (c *completer) flag(written string) *kong.Flag {
	name := strings.TrimLeft(written, "-")
	for _, flag := range c.flags {
		if answersTo(flag, name) {
			return flag
		}
	}
	return nil
}

func (c *completer) complete(current string) offer {
	name, value, attached := strings.Cut(current, "=")
	switch {
	case isFlag(name) && attached && c.flag(name) != nil:
		return c.flagValues(c.flag(name), value).after(name + "=")
	case strings.HasPrefix(current, "-"):
		return c.flagNames()
	case c.open != nil:
		return c.flagValues(c.open, current)
	case c.command.Tag.Has(startsMode):
		return c.firstWords(current)
	case len(c.command.Children) > 0 && c.positionals == 0:
		return offer{candidates: commandsOf(c.command)}
	}
	for i, positional := range c.command.Positional {
		if i == c.positionals || i < c.positionals && positional.IsSlice() {
			return c.positionalValues(positional)
		}
	}
	return offer{}
}

func (c *completer) flagNames() (o offer) {
	for _, flag := range c.flags {
		if flag.Hidden {
			continue
		}
		o.candidates = append(o.candidates, candidate{"--" + flag.Name, flag.Help})
		if flag.Tag.Negatable != "" {
			o.candidates = append(o.candidates, candidate{"--no-" + flag.Name, "The opposite of --" + flag.Name + "."})
		}
	}
	return o
}

// firstWords offers what can stand before a subject. Thirty presets would bury the commands, so they wait for a letter.
func (c *completer) firstWords(current string) (o offer) {
	if c.positionals > 0 {
		return o
	}
	if c.word == "" {
		o = offer{candidates: append(commandsOf(c.model.Node), c.modes()...), files: true}
	}
	if c.word != "" || current != "" {
		o.candidates = append(o.candidates, c.presets()...)
	}
	return o
}

func commandsOf(parent *kong.Node) (commands []candidate) {
	for _, child := range parent.Children {
		if !child.Hidden {
			commands = append(commands, candidate{child.Name, child.Help})
		}
	}
	return commands
}

// after puts the part of the word that is already settled before each candidate.
func (o offer) after(prefix string) offer {
	for i := range o.candidates {
		o.candidates[i].value = prefix + o.candidates[i].value
	}
	return o
}
