// Package tui is the interactive terminal: the live view of a run, the composer, pickers and forms.
// Every screen is drawn under what was printed before it, so the transcript stays in the scrollback.
// Screens show events and collect answers; they decide nothing about a run.
package tui

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"palabre/cmd/internal/tui/markdown"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine/text"
)

// ErrBack is returned when the user leaves a screen with Esc. Ctrl+C gives context.Canceled.
var ErrBack = errors.New("the screen was left without an answer")

// A Screen is a terminal.
type Screen struct {
	*theme.Theme
	// In is nil when there is no keyboard to read.
	In  io.Reader
	Out io.Writer
}

// NewScreen reads keys from stdin only if that is a terminal which this process may use. language is "fr" or "en".
func NewScreen(stdin io.Reader, stdout io.Writer, language string) *Screen {
	s := &Screen{Theme: theme.New(stdout, language), Out: stdout}
	if file, ok := stdin.(*os.File); ok && term.IsTerminal(int(file.Fd())) && !inBackground(file) {
		s.In = file
	}
	return s
}

// Width is the number of columns that a line may fill now.
func (s *Screen) Width() int { return usable(theme.Width(s.Out)) }

// Print adds lines to the scrollback, between two screens.
func (s *Screen) Print(lines ...string) {
	_, _ = io.WriteString(s.Out, strings.Join(lines, "\n")+"\n") // the next screen reports a terminal that is gone
}

// PrintNote prints a message from the program, which may quote outside text.
func (s *Screen) PrintNote(message string) { s.note(s.Good, s.Done, message) }

// PrintError prints an error.
func (s *Screen) PrintError(err error) { s.note(s.Bad, s.Failed, err.Error()) }

func (s *Screen) note(style lipgloss.Style, mark, message string) {
	s.Print(append([]string{""}, s.Note(style, mark, message, theme.Measure(s.Width()))...)...)
}

// Show prints Markdown from outside.
func (s *Screen) Show(source string) {
	s.Print(append([]string{""}, markdown.Render(s.Theme, source, theme.Measure(s.Width()))...)...)
}

// A widget is what a frame shows.
type widget interface {
	update(tea.Msg) tea.Cmd
	view(width, height int) []string
}

// A dialog is a widget that comes to an end.
type dialog interface {
	widget
	outcome() (over bool, err error)
}

// ending is the part of a dialog that remembers its outcome.
type ending struct {
	over bool
	err  error
}

func (e *ending) outcome() (bool, error) { return e.over, e.err }
func (e *ending) end(err error)          { e.over, e.err = true, err }

type (
	// openedMsg is the first message of a widget.
	openedMsg struct{}
	// closeMsg wipes the widget and ends the program.
	closeMsg struct{}
	// A quietMsg is shown with the next frame instead of causing one.
	quietMsg interface{ quiet() }
)

// A frame is the bubbletea model around a widget. bubbletea reads the keyboard and the window's
// size, and the canvas draws.
type frame struct {
	widget            widget
	canvas            *canvas
	closed, suspended bool
}

func (s *Screen) program(w widget, c *canvas) *tea.Program {
	return tea.NewProgram(&frame{widget: w, canvas: c}, tea.WithInput(s.In), tea.WithOutput(s.Out), tea.WithoutSignalHandler(), tea.WithFPS(1))
}

// run shows a dialog until it ends.
func (s *Screen) run(ctx context.Context, d dialog) error {
	program := s.program(d, newCanvas(s.Out))
	defer context.AfterFunc(ctx, func() { program.Send(closeMsg{}) })()
	if _, err := program.Run(); err != nil {
		return err
	}
	if over, err := d.outcome(); over {
		return err
	}
	return context.Canceled
}

func (f *frame) Init() tea.Cmd {
	_, cmd := f.Update(openedMsg{})
	return cmd
}

func (f *frame) View() string { return "" }

func (f *frame) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if f.closed {
		return f, nil
	}
	var cmds []tea.Cmd
	switch msg := msg.(type) {
	case closeMsg:
		return f.close()
	case tea.ResumeMsg:
		f.suspended = false
	case tea.WindowSizeMsg:
		f.canvas.resize(msg.Width, msg.Height)
	case tea.KeyMsg:
		if msg.Type == tea.KeyCtrlZ && hasJobControl {
			f.suspended = true
			f.canvas.wipe()
			return f, tea.Suspend
		}
		for _, key := range keystrokes(msg) {
			cmds = append(cmds, f.widget.update(key))
		}
	default:
		cmds = append(cmds, f.widget.update(msg))
	}
	if d, ok := f.widget.(dialog); ok {
		if over, _ := d.outcome(); over {
			return f.close()
		}
	}
	if _, quiet := msg.(quietMsg); !quiet && !f.suspended {
		f.canvas.draw(f.widget.view(f.canvas.width, f.canvas.height))
	}
	return f, tea.Batch(cmds...)
}

func (f *frame) close() (tea.Model, tea.Cmd) {
	f.closed = true
	f.canvas.wipe()
	return f, tea.Quit
}

// keystrokes cleans a paste, and separates letters that arrived together: key bindings would
// take the word "end" for the End key.
func keystrokes(msg tea.KeyMsg) []tea.KeyMsg {
	if msg.Paste {
		msg.Runes = []rune(text.Clean(string(msg.Runes)))
	}
	if msg.Paste || msg.Type != tea.KeyRunes {
		return []tea.KeyMsg{msg}
	}
	keys := make([]tea.KeyMsg, len(msg.Runes))
	for i, r := range msg.Runes {
		keys[i] = tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: msg.Alt}
	}
	return keys
}

// hints is the line that names the keys, as many as fit. Each hint is a key and what it does.
func (s *Screen) hints(width int, hints ...string) string {
	for len(hints) > 1 && ansi.StringWidth(s.Facts(hints...)) > width-2 {
		hints = hints[:len(hints)-1]
	}
	return "  " + s.Dim.Render(s.Facts(hints...))
}
