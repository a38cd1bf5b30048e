package tui

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"

	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
)

type (
	gateMsg struct {
		gate    engine.Gate
		answers chan<- answer
	}
	gateClosedMsg struct{}
)

type answer struct {
	command engine.Command
	err     error
}

// An openGate is a wait that the stage is asking about.
type openGate struct {
	// dialog is nil when the answer comes from elsewhere, or has been given.
	dialog dialog
	// read returns the answer of a dialog that was submitted, and the line that shows it.
	read    func() (answer, string)
	answers chan<- answer
}

func (s *stage) open(msg gateMsg) tea.Cmd {
	gate := &msg.gate
	s.canvas.print(s.transcript.Question(gate, s.canvas.width))
	s.gate = &openGate{answers: msg.answers}
	prose := slices.IndexFunc(gate.Choices, func(c engine.Choice) bool { return c.Text != "" })
	switch {
	case s.In == nil:
		s.canvas.print(s.transcript.Choices(gate, s.canvas.width))
		return nil
	case prose >= 0 && !slices.ContainsFunc(gate.Choices, needsForm):
		s.compose(gate, gate.Choices[prose])
	default:
		s.composer = nil
		s.fill(gate)
	}
	return s.input(openedMsg{})
}

// needsForm reports whether one line cannot give the command.
func needsForm(choice engine.Choice) bool {
	if choice.Text != "" {
		return slices.ContainsFunc(choice.Fields, func(f engine.Field) bool { return f.Required && f.Name != choice.Text })
	}
	return len(choice.Slash) == 0 || len(choice.Fields) > 1
}

// settle answers the gate once its dialog has ended.
func (s *stage) settle() {
	over, err := s.gate.dialog.outcome()
	if !over {
		return
	}
	given := answer{err: err}
	switch {
	case err == nil:
		var line string
		given, line = s.gate.read()
		s.answered = given.command
		s.canvas.print(s.transcript.Echo(line, s.canvas.width))
	case errors.Is(err, ErrBack):
		given.err = engine.ErrSuspend
	case errors.Is(err, context.Canceled):
		s.cancel()
	}
	if s.composer != nil {
		s.composer.ending = ending{}
	}
	s.gate.dialog = nil
	s.gate.answers <- given
}

func (s *stage) compose(gate *engine.Gate, prose engine.Choice) {
	// Text that was sent ahead must not answer a question that the user has not read.
	if s.composer == nil {
		s.composer = s.newComposer(Prompt{})
	} else if gate.Prompt != "" {
		s.composer.ending = ending{}
	}
	s.composer.Placeholder = s.Translate(prose.Description)
	s.composer.Commands = nil
	for _, choice := range gate.Choices {
		if len(choice.Slash) > 0 {
			s.composer.Commands = append(s.composer.Commands, s.command(choice))
		}
	}
	s.gate.dialog = s.composer
	s.gate.read = func() (answer, string) {
		line := s.composer.take()
		word, slashed := strings.CutPrefix(line, "/")
		switch {
		case !slashed:
			// Skip Parse, which would read a message that starts with a brace as a JSON command.
			return answer{command: engine.Command{Name: prose.Name, Fields: map[string]any{prose.Text: line}}}, line
		case word == "back" && !slices.ContainsFunc(gate.Choices, func(c engine.Choice) bool { return slices.Contains(c.Slash, word) }):
			return answer{err: io.EOF}, line
		}
		command, err := gate.Parse(line)
		return answer{command, err}, line
	}
}

func (s *stage) command(choice engine.Choice) Command {
	command := Command{Names: choice.Slash, Help: s.Translate(choice.Description)}
	if len(choice.Fields) == 0 {
		return command
	}
	field := choice.Fields[0]
	command.Argument = "[" + field.Name + "]"
	if field.Required {
		command.Argument = "<" + field.Name + ">"
	}
	for _, value := range field.Choices {
		command.Words = append(command.Words, Spell(value))
	}
	if field.Name == "agent" && command.Words == nil {
		command.Words = s.run.Agents
	}
	return command
}

// fill asks which command, then for the fields of that one.
func (s *stage) fill(gate *engine.Gate) {
	// After a refusal the form starts from what was given, so that it can be fixed.
	chosen, given := gate.Choices[0].Name, engine.Command{}
	if gate.Refused != nil {
		chosen, given = s.answered.Name, s.answered
	}
	var choices []huh.Option[string]
	var pages []*huh.Group
	questions := map[string][]Question[any]{}
	for _, choice := range gate.Choices {
		choices = append(choices, huh.NewOption(s.Facts(choice.Name, s.Translate(choice.Description)), choice.Name))
		var controls []huh.Field
		for _, field := range choice.Fields {
			value, kept := given.Fields[field.Name]
			if !kept || choice.Name != given.Name {
				value = field.Default
			}
			question := s.Ask(field, value)
			questions[choice.Name] = append(questions[choice.Name], question)
			controls = append(controls, question.Field)
		}
		if controls != nil {
			pages = append(pages, huh.NewGroup(controls...).WithHideFunc(func() bool { return chosen != choice.Name }))
		}
	}
	first := huh.NewSelect[string]().Title(s.Say("Your answer", "Votre réponse")).Options(choices...).Value(&chosen)
	form := s.newForm(slices.Insert(pages, 0, huh.NewGroup(first))...)
	form.escape = ""
	if s.run.Stored {
		form.escape = s.Say("esc decide later", "échap décider plus tard")
	}
	s.gate.dialog = form
	s.gate.read = func() (answer, string) {
		choice := gate.Choices[slices.IndexFunc(gate.Choices, func(c engine.Choice) bool { return c.Name == chosen })]
		command, line := engine.Command{Name: chosen, Fields: map[string]any{}}, theme.Inline(chosen)
		for i, question := range questions[chosen] {
			if value := question.Answer(); value != nil {
				command.Fields[choice.Fields[i].Name] = value
				line += "\n" + choice.Fields[i].Name + ": " + Spell(value)
			}
		}
		return answer{command: command}, line
	}
}
