package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/tui/theme"
)

// An Overview is what the home screen says about the next run.
type Overview struct {
	Mode, Description, Preset string
	Seats                     []SeatedAgent
	// Agents are all the configured ones, seated or not.
	Agents []Agent
	// Note may be empty.
	Note string
}

// A SeatedAgent is an agent in a seat.
type SeatedAgent struct{ Seat, Agent, Role, Model string }

// Banner prints the head of the home screen.
func (s *Screen) Banner(version, folder string) {
	name := s.Accent.Bold(true).Render("palabre") + " " + s.Dim.Render(s.Fit(version, 12)) + "  "
	s.Print("", name+s.Dim.Render(s.FitEnd(theme.Inline(folder), s.Width()-ansi.StringWidth(name))))
}

// Draw returns the lines of an overview.
func (s *Screen) Draw(g Overview, width int) []string {
	width = theme.Measure(width)
	if g.Preset != "" {
		g.Mode = s.Facts(g.Mode, g.Preset)
	}
	lines := theme.Wrap(width, theme.Span{Text: g.Mode + "  ", Style: s.Accent.Bold(true)}, theme.Span{Text: s.Translate(g.Description), Style: s.Dim})
	var seatWidth, nameWidth int
	for _, seat := range g.Seats {
		seatWidth, nameWidth = max(seatWidth, len(seat.Seat)), max(nameWidth, ansi.StringWidth(theme.Inline(seat.Agent)))
	}
	var seated []string
	for _, seat := range g.Seats {
		if !slices.Contains(seated, seat.Agent) {
			seated = append(seated, seat.Agent)
		}
		mark, facts := s.Good.Render(s.Active), s.Dim.Render(s.Facts(seat.Role, seat.Model))
		if at := slices.IndexFunc(g.Agents, func(a Agent) bool { return a.Name == seat.Agent }); at >= 0 && g.Agents[at].Obstacle != "" {
			mark, facts = s.Bad.Render(s.Failed), s.Bad.Render(theme.Inline(g.Agents[at].Obstacle))
		}
		name := s.Voice(slices.Index(seated, seat.Agent)).Bold(true).Render(theme.Pad(theme.Inline(seat.Agent), nameWidth))
		lines = append(lines, s.Fit("  "+s.Dim.Render(theme.Pad(seat.Seat, seatWidth))+"  "+mark+" "+name+"  "+facts, width))
	}
	var ready, missing []string
	for _, agent := range g.Agents {
		switch {
		case slices.Contains(seated, agent.Name):
		case agent.Obstacle == "":
			ready = append(ready, agent.Name)
		default:
			missing = append(missing, agent.Name)
		}
	}
	if ready != nil {
		lines = append(lines, s.Note(s.Dim, " ", s.Say("Also ready: ", "Aussi prêts : ")+strings.Join(ready, ", "), width)...)
	}
	if missing != nil {
		lines = append(lines, s.Note(s.Dim, " ", s.Say("Unavailable: ", "Indisponibles : ")+strings.Join(missing, ", "), width)...)
	}
	return append(lines, s.Note(s.Accent, " ", g.Note, width)...)
}

// Help prints commands with what each does.
func (s *Screen) Help(commands []Command) {
	usageWidth := 0
	for _, command := range commands {
		usageWidth = max(usageWidth, ansi.StringWidth(command.Usage()))
	}
	lines := []string{""}
	for _, command := range commands {
		help := command.Help
		if len(command.Names) > 1 {
			help += " (/" + strings.Join(command.Names[1:], ", /") + ")"
		}
		lines = append(lines, theme.Hang(s.Accent.Render(theme.Pad(command.Usage(), usageWidth+2)),
			theme.Wrap(theme.Measure(s.Width())-usageWidth-2, theme.Span{Text: help, Style: s.Plain}))...)
	}
	s.Print(lines...)
}
