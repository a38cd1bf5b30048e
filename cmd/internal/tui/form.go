package tui

import (
	"context"
	"strings"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"

	"palabre/cmd/internal/tui/theme"
)

// Fill shows a form of these pages until it is submitted.
func (s *Screen) Fill(ctx context.Context, pages ...*huh.Group) error {
	return s.run(ctx, s.newForm(pages...))
}

type form struct {
	*Screen
	ending
	huh           *huh.Form
	width, height int
	// escape is the hint for the Esc key, which does nothing without one.
	escape string
}

func (s *Screen) newForm(pages ...*huh.Group) *form {
	keys := huh.NewDefaultKeyMap()
	keys.Text.Editor.Unbind()
	for _, filter := range []*key.Binding{&keys.Select.Filter, &keys.MultiSelect.Filter} {
		filter.Unbind() // it would take Esc for itself
	}
	return &form{
		Screen: s, escape: s.Say("esc cancel", "échap annuler"),
		huh: huh.NewForm(pages...).WithTheme(s.formTheme()).WithKeyMap(keys).WithShowHelp(false),
	}
}

func (f *form) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case openedMsg:
		return f.huh.Init()
	case tea.KeyMsg:
		if msg.Type == tea.KeyEsc && f.escape != "" {
			f.end(ErrBack)
			return nil
		}
	}
	_, cmd := f.huh.Update(msg)
	switch f.huh.State {
	case huh.StateCompleted:
		f.end(nil)
	case huh.StateAborted:
		f.end(context.Canceled)
	}
	return cmd
}

func (f *form) view(width, height int) []string {
	width = theme.Measure(width)
	if width != f.width || height != f.height {
		f.width, f.height = width, height
		f.huh.Update(tea.WindowSizeMsg{Width: width, Height: max(height-4, 3)})
	}
	lines := strings.Split(strings.TrimRight(f.huh.View(), " \n"), "\n")
	var own string
	switch f.huh.GetFocusedField().(type) {
	case *huh.Text:
		own = f.Say("ctrl+j new line", "ctrl+j à la ligne")
	case *huh.MultiSelect[string]:
		own = f.Say("space tick", "espace cocher")
	case *huh.Select[string]:
		own = f.UpDown + f.Say(" choose", " choisir")
	case *huh.Confirm:
		own = f.LeftRight + f.Say(" choose", " choisir")
	}
	return append(lines, "", f.hints(width, own, f.Say("enter next", "entrée suivant"), f.escape, f.Say("shift+tab back", "maj+tab retour")))
}

func (s *Screen) formTheme() *huh.Theme {
	button := s.Plain.MarginRight(1)
	focused := huh.FieldStyles{
		Base:  s.Plain.PaddingLeft(1).Border(lipgloss.Border{Left: s.Bar}, false, false, false, true).BorderForeground(s.Accent.GetForeground()),
		Title: s.Accent.Bold(true), NoteTitle: s.Accent.Bold(true), Description: s.Dim,
		ErrorIndicator: s.Bad.SetString(" " + s.Alert), ErrorMessage: s.Bad.SetString(s.Failed),
		SelectSelector: s.Accent.SetString(s.Pointer + " "), MultiSelectSelector: s.Accent.SetString(s.Pointer + " "),
		SelectedOption: s.Bold, SelectedPrefix: s.Good.SetString("[" + s.Done + "] "), UnselectedPrefix: s.Dim.SetString("[ ] "),
		// The pointer shows the choice where there is no colour.
		FocusedButton: button.Inherit(s.Accent).Bold(true).SetString(s.Pointer), BlurredButton: button.Inherit(s.Dim).SetString(" "),
		TextInput: huh.TextInputStyles{Cursor: s.Cursor, Placeholder: s.Dim, Prompt: s.Accent},
	}
	blurred := focused
	blurred.Base, blurred.Title, blurred.MultiSelectSelector = s.Plain.PaddingLeft(2), s.Bold, s.Plain.SetString("  ")
	return &huh.Theme{
		Focused: focused, Blurred: blurred, FieldSeparator: s.Plain.SetString("\n\n"),
		Group: huh.GroupStyles{Title: s.Bold, Description: s.Dim},
	}
}
