package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/tui/theme"
)

// A Command is a slash command, as the composer completes it.
type Command struct {
	// Names come without their slash; the first is the one shown.
	Names []string
	// Argument is shown after the name. One in angle brackets is required.
	Argument string
	Help     string
	// Words are what its arguments may be.
	Words []string
}

// Usage spells the command with its argument.
func (c Command) Usage() string { return theme.Inline("/" + c.Names[0] + " " + c.Argument) }

// A suggestion is a line of the menu.
type suggestion struct {
	label, help string
	// text replaces what was typed.
	text string
	// Enter runs a command, unless it is incomplete. Any other word must be selected first.
	command, incomplete bool
}

func (c *composer) suggest(typed string) []suggestion {
	word, _, hasArgument := strings.Cut(typed, " ")
	word, slashed := strings.CutPrefix(word, "/")
	if slashed && !hasArgument {
		return suggestCommands(c.Commands, word)
	}
	var words []string
	if i := slices.IndexFunc(c.Commands, func(c Command) bool { return slices.Contains(c.Names, word) }); slashed && i >= 0 {
		words = c.Commands[i].Words
	} else if c.Complete != nil {
		words = c.Complete(typed)
	}
	cut := strings.LastIndexAny(typed, " \n") + 1
	var found []suggestion
	for _, word := range words {
		if strings.HasPrefix(strings.TrimPrefix(word, `"`), strings.TrimPrefix(typed[cut:], `"`)) {
			entry := suggestion{label: word, text: typed[:cut] + word, incomplete: strings.HasSuffix(word, "/")}
			if !entry.incomplete {
				entry.text += " "
			}
			found = append(found, entry)
		}
	}
	return found
}

// suggestCommands puts first the command that is named in full, so that an alias such as /h wins over longer names that start with it.
func suggestCommands(commands []Command, word string) (found []suggestion) {
	for _, command := range commands {
		at := slices.Index(command.Names, word)
		exact := at >= 0
		if !exact {
			at = slices.IndexFunc(command.Names, func(name string) bool { return strings.HasPrefix(name, word) })
		}
		if at < 0 {
			continue
		}
		command.Names = command.Names[at:]
		entry := suggestion{
			label: command.Usage(), help: command.Help, text: "/" + command.Names[0] + " ",
			command: true, incomplete: strings.HasPrefix(command.Argument, "<"),
		}
		if exact {
			found = slices.Insert(found, 0, entry)
		} else {
			found = append(found, entry)
		}
	}
	return found
}

// A menu is a list with a pointer.
type menu struct {
	entries []suggestion
	at      int
	moved   bool
}

func (m *menu) selected() suggestion { return m.entries[m.at] }

func (m *menu) move(by int) {
	m.at = (m.at + by + len(m.entries)) % len(m.entries)
	m.moved = true
}

func (m *menu) view(t *theme.Theme, width, height int) (lines []string) {
	labelWidth := 0
	for _, entry := range m.entries {
		labelWidth = max(labelWidth, ansi.StringWidth(theme.Inline(entry.label)))
	}
	from, to := window(m.at, len(m.entries), max(min(height-1, 8), 1))
	for i := from; i < to; i++ {
		label := theme.Pad(theme.Inline(m.entries[i].label), labelWidth)
		lines = append(lines, t.Fit(pointed(t, label, i == m.at)+"  "+t.Dim.Render(theme.Inline(m.entries[i].help)), width))
	}
	if hidden := len(m.entries) - to; hidden > 0 {
		lines = append(lines, t.Dim.Render(t.Sayf("  %d more", "  %d de plus", hidden)))
	}
	return lines
}

func pointed(t *theme.Theme, label string, selected bool) string {
	if selected {
		return t.Accent.Bold(true).Render(t.Pointer + " " + label)
	}
	return "  " + label
}

// window returns the range of at most size entries, out of total, to show around the one at.
func window(at, total, size int) (from, to int) {
	from = max(min(at-size/2, total-size), 0)
	return from, min(from+size, total)
}
