// Package theme is how palabre looks and speaks on a terminal: colours, glyphs, language and wrapping.
package theme

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"golang.org/x/term"
)

// The colours are mid-tones of the 256-colour palette, which read on light and dark backgrounds
// alike. So the terminal is never asked which it has, and one that never answers delays nothing.
const (
	violet = "98"
	grey   = "244"
	green  = "29"
	amber  = "136"
	red    = "167"
	teal   = "30"
	blue   = "32"
	orange = "166"
	pink   = "133"
	olive  = "64"
)

// A Theme is made once for a stream.
type Theme struct {
	Glyphs
	Plain, Bold, Dim, Accent, Good, Warn, Bad, Code lipgloss.Style
	// Cursor is drawn even without colour.
	Cursor lipgloss.Style
	// Styled is false when the styles change nothing, so that meaning must be carried by the text.
	Styled bool
	French bool

	voices []lipgloss.Style
}

// Glyphs are the symbols and frames.
type Glyphs struct {
	Bar, Rule, Column, Cross, Bullet, Dot, Pointer, Arrow, Ellipsis string
	Done, Failed, Alert, Active, Idle, UpDown, LeftRight            string
	Filled, Unfilled                                                string
	Spinner                                                         []string
}

// New reads NO_COLOR, PALABRE_ASCII and TERM. language is "fr" or "en".
func New(out io.Writer, language string) *Theme {
	profile, name := termenv.Ascii, os.Getenv("TERM")
	if Width(out) > 0 && os.Getenv("NO_COLOR") == "" && name != "dumb" {
		output := termenv.NewOutput(out, termenv.WithTTY(true))
		// A Windows console shows escape sequences as text until it is told not to.
		if _, err := termenv.EnableVirtualTerminalProcessing(output); err == nil {
			profile = min(output.ColorProfile(), termenv.ANSI)
		}
	}
	return With(profile, os.Getenv("PALABRE_ASCII") != "" || name == "linux", language)
}

// With is New without the environment.
func With(profile termenv.Profile, ascii bool, language string) *Theme {
	plain := baseStyle(profile)
	colour := func(index string) lipgloss.Style { return plain.Foreground(lipgloss.Color(index)) }
	t := &Theme{
		Plain: plain, Bold: plain.Bold(true), Dim: colour(grey), Accent: colour(violet),
		Good: colour(green), Warn: colour(amber), Bad: colour(red), Code: colour(teal),
		Cursor: baseStyle(termenv.ANSI), Styled: profile != termenv.Ascii, French: language == "fr",
		voices: []lipgloss.Style{colour(blue), colour(orange), colour(pink), colour(olive), colour(teal), colour(amber)},
		Glyphs: Glyphs{
			Bar: "▌", Rule: "─", Column: "│", Cross: "┼", Bullet: "•", Dot: "·", Pointer: "›", Arrow: "→", Ellipsis: "…",
			Done: "✓", Failed: "✗", Alert: "!", Active: "●", Idle: "○", UpDown: "↑↓", LeftRight: "←→",
			Filled: "█", Unfilled: "░", Spinner: strings.Split("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", ""),
		},
	}
	if ascii {
		t.Glyphs = Glyphs{
			Bar: "|", Rule: "-", Column: "|", Cross: "+", Bullet: "*", Dot: "-", Pointer: ">", Arrow: "->", Ellipsis: "...",
			Done: "+", Failed: "x", Alert: "!", Active: "*", Idle: "o", UpDown: t.Say("up/down", "haut/bas"),
			LeftRight: t.Say("left/right", "gauche/droite"), Filled: "#", Unfilled: ".", Spinner: strings.Split(`|/-\`, ""),
		}
	}
	return t
}

func baseStyle(profile termenv.Profile) lipgloss.Style {
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(profile)
	return renderer.NewStyle()
}

// Voice is the colour of the nth agent to speak.
func (t *Theme) Voice(n int) lipgloss.Style { return t.voices[n%len(t.voices)] }

// Say chooses between two wordings. Keeping them side by side leaves none untranslated.
func (t *Theme) Say(english, french string) string {
	if t.French {
		return french
	}
	return english
}

// Sayf is Say for formats.
func (t *Theme) Sayf(english, french string, args ...any) string {
	if t.French {
		return fmt.Sprintf(french, args...)
	}
	return fmt.Sprintf(english, args...)
}

// Count gives "1 call" or "2 calls", for nouns whose plural takes an s.
func (t *Theme) Count(n int, english, french string) string {
	counted := fmt.Sprintf("%d %s", n, t.Say(english, french))
	if n > 1 || n == 0 && !t.French {
		counted += "s"
	}
	return counted
}

// Width is the number of columns of out: 0 when it is no terminal, 80 when the terminal does not say.
func Width(out io.Writer) int {
	file, ok := out.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// Measure is how wide prose is set in that many columns: longer lines are hard to read.
func Measure(columns int) int { return min(columns, 110) }
