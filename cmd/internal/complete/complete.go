// Package complete serves shell completion. It runs nothing, asks nobody and uses no network, so it needs no approval.
package complete

import (
	"embed"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/cmdline"
	"palabre/cmd/internal/project"
	"palabre/cmd/internal/terminal"
)

//go:embed completion.bash completion.zsh completion.fish
var scripts embed.FS

// Script returns the completion script for "bash", "zsh" or "fish".
func Script(shell string) ([]byte, error) { return scripts.ReadFile("completion." + shell) }

// Write answers a script, which gives the words up to the cursor. It prints a value, a tab and a description
// for each candidate or, when there is none and a path would do, the one line ":files".
func Write(out io.Writer, reader cmdline.Reader, words []string) {
	if len(words) == 0 {
		return
	}
	before, current := words[:len(words)-1], words[len(words)-1]
	c := completer{project: reader.Project}
	// The list is taken first, since reading a run renames its command.
	c.commands = commandsOf(reader.Model.Node)
	c.line = reader.Read(cmdline.Split(before))
	c.project.ConfigPath = c.line.Value("config")
	offered := c.complete(current)
	var printed []string
	for _, next := range offered.candidates {
		if strings.HasPrefix(next.value, current) && isPlainWord(next.value) && !slices.Contains(printed, next.value) {
			printed = append(printed, next.value)
			fmt.Fprintf(out, "%s\t%.100s\n", next.value, terminal.Inline(next.description))
		}
	}
	if printed == nil && offered.files {
		fmt.Fprintln(out, ":files")
	}
}

// A candidate is a word that may come next.
type candidate struct{ value, description string }

// An offer is all that may come next.
type offer struct {
	candidates []candidate
	files      bool
}

// isPlainWord keeps out what a shell would interpret, since a cloned project chooses some of the names.
func isPlainWord(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.,:=/@+", r)
	})
}

// A completer knows what the words before the cursor have chosen.
type completer struct {
	line     *cmdline.Line
	project  project.Project
	commands []candidate
}

func (c *completer) complete(current string) offer {
	line := c.line
	name, value, attached := strings.Cut(current, "=")
	flag := cmdline.FindFlag(line.Known, strings.TrimLeft(name, "-"))
	switch {
	case cmdline.IsFlag(name) && attached && flag != nil:
		return c.flagValues(flag, value).after(name + "=")
	case strings.HasPrefix(current, "-"):
		return c.flagNames()
	case line.Open != nil:
		return c.flagValues(line.Open, current)
	case line.Command == nil || line.StartsRun():
		return c.firstWords(current)
	}
	parent := line.Command
	if line.IsStrict() && parent == parent.Parent.DefaultCmd {
		parent = parent.Parent
	}
	if len(parent.Children) > 0 && len(line.Words) == 0 {
		return offer{candidates: commandsOf(parent)}
	}
	for i, positional := range line.Command.Positional {
		if i == len(line.Words) || i < len(line.Words) && positional.IsSlice() {
			return c.positionalValues(positional)
		}
	}
	return offer{}
}

func (c *completer) flagNames() (o offer) {
	for _, flag := range c.line.Known {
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

// firstWords offers what can stand before a subject. Presets are offered only once a letter is typed, since there are thirty.
func (c *completer) firstWords(current string) (o offer) {
	if len(c.line.Words) > 0 || c.line.PresetWord != "" {
		return o
	}
	if c.line.Word == "" {
		o = offer{candidates: append(c.commands, c.modes()...), files: true}
	}
	if c.line.Word != "" || current != "" {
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
