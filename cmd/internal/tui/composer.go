package tui

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"

	"palabre/cmd/internal/tui/theme"
	"palabre/engine/text"
)

const (
	composerRows = 8
	// longPaste is the size from which a paste is shown as a token.
	longPaste = 800
	// unusedRow marks the rows that the text area draws below its text. It is a Unicode noncharacter.
	unusedRow = '\uFDD0'
)

// A Prompt describes a composer.
type Prompt struct {
	// Above draws what stands over the composer. It may be nil.
	Above       func(width int) []string
	Placeholder string
	// Draft is the text to start from.
	Draft string
	// Optional lets Enter send an empty text.
	Optional bool
	Commands []Command
	// Complete offers words for the end of a text that is not a command. It may be nil.
	Complete func(text string) []string
	// History holds earlier entries, the latest last.
	History []string
}

// Compose reads a text of one or more lines. Ctrl+D on an empty one gives io.EOF.
func (s *Screen) Compose(ctx context.Context, prompt Prompt) (string, error) {
	c := s.newComposer(prompt)
	if err := s.run(ctx, c); err != nil {
		return "", err
	}
	return c.take(), nil
}

type composer struct {
	*Screen
	Prompt
	ending
	area textarea.Model
	menu menu
	// recalled counts back through History; at 0 the user is on their own draft.
	recalled int
	// pastes holds each token and the text that it stands for, in turn.
	pastes []string
}

func (s *Screen) newComposer(prompt Prompt) *composer {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.EndOfBufferCharacter = "", false, unusedRow
	area.CharLimit, area.MaxHeight, area.MaxWidth = 0, 0, 0
	area.FocusedStyle, area.Cursor.Style = textarea.Style{}, s.Cursor
	area.KeyMap.InsertNewline.SetKeys("alt+enter", "ctrl+j")
	area.KeyMap.Paste.SetEnabled(false) // the terminal pastes, with no clipboard program
	area.Cursor.SetMode(cursor.CursorStatic)
	area.SetHeight(composerRows)
	area.SetWidth(theme.Measure(s.Width()) - 2)
	area.Focus()
	c := &composer{Screen: s, Prompt: prompt, area: area}
	c.set(prompt.Draft)
	return c
}

func (c *composer) value() string { return strings.NewReplacer(c.pastes...).Replace(c.area.Value()) }

func (c *composer) set(s string) {
	c.area.Reset()
	c.insert(text.Clean(s))
	c.menu = menu{}
}

// insert shows a token instead of text that the text area would alter or be slow with. The original text is what gets sent.
func (c *composer) insert(s string) {
	if lines := strings.Count(strings.TrimSpace(s), "\n") + 1; len(s) > longPaste || lines > composerRows || strings.Contains(s, "\t") {
		token := c.Sayf("[paste %d: %s]", "[collage %d : %s]", len(c.pastes)/2+1, c.Count(lines, "line", "ligne"))
		c.pastes = append(c.pastes, token, s)
		s = token
	}
	c.area.InsertString(s)
}

// take returns the text, and makes the composer ready for another.
func (c *composer) take() string {
	entry := strings.TrimSpace(c.value())
	if entry != "" {
		c.History = append(slices.Clip(c.History), entry)
	}
	c.ending, c.recalled, c.pastes = ending{}, 0, nil
	c.set("")
	return entry
}

func (c *composer) update(msg tea.Msg) tea.Cmd {
	key, ok := msg.(tea.KeyMsg)
	if !ok {
		return nil
	}
	before := c.area.Value()
	switch name := key.String(); {
	case key.Paste:
		c.insert(string(key.Runes))
	case name == "ctrl+c" && before == "":
		c.end(context.Canceled)
	case name == "ctrl+c":
		c.set("")
	case name == "ctrl+d" && before == "":
		c.end(io.EOF)
	case name == "esc":
		c.menu = menu{}
	case name == "enter":
		c.enter()
	case name == "tab" && len(c.menu.entries) > 0:
		c.set(c.menu.selected().text)
	case name == "up" && len(c.menu.entries) > 0:
		c.menu.move(-1)
	case name == "down" && len(c.menu.entries) > 0:
		c.menu.move(1)
	case name == "up" && c.area.Line() == 0 && c.area.LineInfo().RowOffset == 0:
		c.recall(1)
		return nil
	case name == "down" && c.onLastRow():
		c.recall(-1)
		return nil
	default:
		c.area, _ = c.area.Update(key)
	}
	if now := c.area.Value(); now != before {
		c.menu = menu{entries: c.suggest(now)}
	}
	return nil
}

func (c *composer) onLastRow() bool {
	info := c.area.LineInfo()
	return c.area.Line() == c.area.LineCount()-1 && info.RowOffset >= info.Height-1
}

func (c *composer) enter() {
	if len(c.menu.entries) > 0 {
		if entry := c.menu.selected(); entry.command || c.menu.moved {
			c.set(entry.text)
			if entry.incomplete {
				return
			}
		}
	}
	if c.Optional || strings.TrimSpace(c.area.Value()) != "" {
		c.end(nil)
	}
}

func (c *composer) recall(by int) {
	to := c.recalled + by
	if to < 0 || to > len(c.History) {
		return
	}
	if c.recalled == 0 {
		c.Draft = c.value()
	}
	c.recalled = to
	if to == 0 {
		c.set(c.Draft)
	} else {
		c.set(c.History[len(c.History)-to])
	}
}

func (c *composer) view(width, height int) (lines []string) {
	if c.Above != nil {
		lines = c.Above(width)
	}
	width = theme.Measure(width)
	rule := c.Dim.Render(strings.Repeat(c.Rule, width))
	box := slices.Concat([]string{rule}, c.rows(width), []string{rule})
	if len(c.menu.entries) > 0 {
		return slices.Concat(lines, box, c.menu.view(c.Theme, width, height-len(box)))
	}
	return slices.Concat(lines, box, []string{c.hints(width, c.Say("enter send", "entrée envoyer"), c.Say("/ commands", "/ commandes"),
		c.Say("ctrl+j new line", "ctrl+j à la ligne"), c.UpDown+c.Say(" history", " historique"), c.Say("ctrl+d leave", "ctrl+d quitter"))})
}

func (c *composer) rows(width int) []string {
	pointer := c.Accent.Bold(true).Render(c.Pointer) + " "
	if c.area.Value() == "" {
		return []string{c.Fit(pointer+c.Cursor.Reverse(true).Render(" ")+c.Dim.Render(theme.Inline(c.Placeholder)), width)}
	}
	c.area.SetWidth(width - 2)
	// The text area can scroll to its cursor only over text that it has drawn.
	c.area.View()
	c.area, _ = c.area.Update(nil)
	return theme.Hang(pointer, slices.DeleteFunc(strings.Split(c.area.View(), "\n"), func(row string) bool {
		return strings.ContainsRune(row, unusedRow)
	}))
}
