package tui

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/charmbracelet/huh"

	"palabre/cmd/internal/tui/pretty"
	"palabre/cmd/internal/tui/theme"
	"palabre/engine"
	"palabre/engine/text"
)

// A Question is a field of a form, and the way to read its answer once the form is submitted.
type Question[T any] struct {
	Field  huh.Field
	Answer func() T
}

// Ask chooses the control that suits the schema of field, and starts it on value.
// The answer is nil when the field is left empty, so that its default applies.
func (s *Screen) Ask(field engine.Field, value any) Question[any] {
	title, help := s.Title(field.Name), s.Translate(field.Description)
	switch {
	case field.Type == "boolean":
		yes, _ := value.(bool)
		return Question[any]{s.Confirm(title, &yes).Description(help), func() any { return yes }}
	case field.Choices != nil && field.Type == "array":
		return s.askSeveral(field, value)
	case field.Choices != nil:
		chosen := Spell(value)
		control := huh.NewSelect[string]().Title(title).Description(help).Options(options(field.Choices)...).Value(&chosen)
		return Question[any]{control, func() any { return choiceOf(field, chosen) }}
	}
	var typed string
	if value != nil {
		typed = text.Clean(Spell(value))
	}
	parse := func(typed string) (any, error) {
		switch {
		case strings.TrimSpace(typed) != "":
			return field.Parse(strings.TrimSpace(typed))
		case field.Required:
			return nil, errors.New(s.Say("An answer is needed here.", "Une réponse est nécessaire ici."))
		}
		return nil, nil
	}
	check := func(typed string) error { _, err := parse(typed); return InlineError(err) }
	answer := func() any { value, _ := parse(typed); return value }
	if field.Type == "string" {
		return Question[any]{huh.NewText().Title(title).Description(help).Lines(3).CharLimit(0).ExternalEditor(false).Value(&typed).Validate(check), answer}
	}
	return Question[any]{s.Line(title, &typed).Description(help).Validate(check), answer}
}

func (s *Screen) askSeveral(field engine.Field, value any) Question[any] {
	var chosen []string
	items, _ := value.([]any)
	for _, item := range items {
		chosen = append(chosen, Spell(item))
	}
	values := func(chosen []string) []any {
		list := []any{}
		for _, spelled := range chosen {
			list = append(list, choiceOf(field, spelled))
		}
		return list
	}
	control := huh.NewMultiSelect[string]().Title(s.Title(field.Name)).Description(s.Translate(field.Description)).
		Options(options(field.Choices)...).Value(&chosen).
		Validate(func(chosen []string) error { _, err := field.Parse(Spell(values(chosen))); return InlineError(err) })
	return Question[any]{control, func() any { return values(chosen) }}
}

// options must be set on a control before its value, or huh scrolls those above the value out of sight.
func options(choices []any) (all []huh.Option[string]) {
	for _, choice := range choices {
		all = append(all, huh.NewOption(theme.Inline(Spell(choice)), Spell(choice)))
	}
	return all
}

func choiceOf(field engine.Field, spelled string) any {
	return field.Choices[max(slices.IndexFunc(field.Choices, func(choice any) bool { return Spell(choice) == spelled }), 0)]
}

// Spell writes a value as engine.Field.Parse reads it.
func Spell(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	data, _ := json.Marshal(value) // values come from JSON or YAML
	return string(data)
}

// InlineError cleans an error that may quote a schema or what was typed.
func InlineError(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(theme.Inline(err.Error()))
}

// Title spells the name of an input or a seat.
func (s *Screen) Title(name string) string {
	words := []rune(s.Translate(pretty.Words(name)))
	return strings.ToUpper(string(words[:1])) + string(words[1:])
}

// Line asks for one line of text.
func (s *Screen) Line(title string, value *string) *huh.Input {
	return huh.NewInput().Title(theme.Inline(title)).Prompt(s.Pointer + " ").Value(value)
}

// Confirm asks for yes or no.
func (s *Screen) Confirm(title string, value *bool) *huh.Confirm {
	return huh.NewConfirm().Title(theme.Inline(title)).Affirmative(s.Say("Yes", "Oui")).Negative(s.Say("No", "Non")).
		WithButtonAlignment(0).Value(value)
}

// Choose asks for one of words, starting on value.
func (s *Screen) Choose(title string, words []string, value *string) *huh.Select[string] {
	var choices []huh.Option[string]
	for _, word := range words {
		choices = append(choices, huh.NewOption(cmp.Or(theme.Inline(word), s.Say("(default)", "(par défaut)")), word))
	}
	return huh.NewSelect[string]().Title(theme.Inline(title)).Options(choices...).Value(value)
}

// An Agent is an agent that a form offers for a seat.
type Agent struct {
	Name, Role string
	// Obstacle says why the agent cannot run here, or is empty.
	Obstacle string
}

// Seat asks who sits in seat, starting on those seated. The answer is empty when the mode is left to decide.
func (s *Screen) Seat(seat engine.Seat, agents []Agent, seated []string) Question[[]string] {
	title, help := s.Sayf("Agent: %s", "Agent : %s", s.Translate(pretty.Words(seat.Name))), s.Translate(seat.Description)
	var choices []huh.Option[string]
	if !seat.Required && !seat.List {
		choices = append(choices, huh.NewOption(s.Say("(default)", "(par défaut)"), ""))
	}
	for _, agent := range agents {
		label := theme.Pad(theme.Inline(agent.Name), 14) + " " + s.Facts(agent.Role)
		if agent.Obstacle != "" {
			label += " " + s.Say("(unavailable)", "(indisponible)")
		}
		choices = append(choices, huh.NewOption(label, agent.Name))
	}
	if !seat.List {
		chosen := strings.Join(seated, "")
		return Question[[]string]{huh.NewSelect[string]().Title(title).Description(help).Options(choices...).Value(&chosen), func() []string {
			return slices.DeleteFunc([]string{chosen}, func(name string) bool { return name == "" })
		}}
	}
	chosen := slices.Clone(seated)
	control := huh.NewMultiSelect[string]().Title(title).Description(help).Options(choices...).Value(&chosen).Validate(func(names []string) error {
		if len(names) > seat.Max || len(names) < seat.Min && (seat.Required || len(names) > 0) {
			return errors.New(s.Sayf("Choose from %d to %d agents.", "Choisissez de %d à %d agents.", seat.Min, seat.Max))
		}
		return nil
	})
	return Question[[]string]{control, func() []string { return chosen }}
}
