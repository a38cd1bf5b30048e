package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
)

// A Gate is a wait: the commands that the run will take next.
type Gate struct {
	Phase   string
	Prompt  string
	Choices []Choice
	// Refused says why the last command was not taken, when the host is asked again.
	Refused *Refusal
}

// A Choice is a command that a Gate takes.
type Choice struct {
	Name, Description string
	Fields            []Field
	// Slash lists the words that give the command after a slash.
	Slash []string
	// Text names the field that takes a line of plain text, or is empty.
	Text string
}

// A Command answers a Gate. Fields that it leaves out take their defaults.
type Command struct {
	Name   string         `json:"name"`
	Fields map[string]any `json:"fields,omitempty"`
}

// UnmarshalJSON keeps whole numbers whole.
func (c *Command) UnmarshalJSON(data []byte) error {
	var stored struct {
		Name   string `json:"name"`
		Fields values `json:"fields"`
	}
	err := json.Unmarshal(data, &stored)
	*c = Command{Name: stored.Name, Fields: stored.Fields}
	return err
}

// A Refusal says why a command was not taken. The run sends it as a notice and waits again.
type Refusal struct {
	// Kind is "invalid-arguments", the kind of the mode's requirement, or "refused" when that names none.
	Kind    string
	Message string
}

func (r *Refusal) Error() string { return r.Message }

func refusef(format string, args ...any) error {
	return &Refusal{Kind: "invalid-arguments", Message: fmt.Sprintf(format, args...)}
}

func newGate(phase, prompt string, commands []*spec.Command) *Gate {
	gate := &Gate{Phase: phase, Prompt: prompt}
	for _, command := range commands {
		choice := Choice{Name: command.Name, Description: command.Description, Slash: slices.Clone(command.Slash), Text: command.Text}
		for _, field := range command.Fields {
			choice.Fields = append(choice.Fields, fieldOf(field))
		}
		gate.Choices = append(gate.Choices, choice)
	}
	return gate
}

// Parse reads one line of input: a JSON object with "v" and "type", a slash word with its
// argument, or plain text. Where no command takes plain text, the slash may be left out.
// Its error is a *Refusal.
func (g *Gate) Parse(line string) (Command, error) {
	trimmed := strings.TrimSpace(line)
	if strings.HasPrefix(trimmed, "{") {
		return parseJSONCommand(trimmed)
	}
	prose := slices.IndexFunc(g.Choices, func(c Choice) bool { return c.Text != "" })
	word, argument := trimmed, ""
	if at := strings.IndexFunc(trimmed, unicode.IsSpace); at >= 0 {
		word, argument = trimmed[:at], strings.TrimSpace(trimmed[at:])
	}
	word, slashed := strings.CutPrefix(word, "/")
	var words []string
	for _, choice := range g.Choices {
		words = append(words, choice.Slash...)
		if slices.Contains(choice.Slash, word) && (slashed || prose < 0) {
			if command, err := choice.with(argument); err == nil || prose < 0 {
				return command, err
			}
		}
	}
	if prose < 0 {
		return Command{}, refusef("there is no command %.40q here; %s", word, text.Hint(word, words))
	}
	return Command{Name: g.Choices[prose].Name, Fields: map[string]any{g.Choices[prose].Text: trimmed}}, nil
}

// with gives the argument of a slash command to its first field.
func (c Choice) with(argument string) (Command, error) {
	switch {
	case argument == "" && (len(c.Fields) == 0 || !c.Fields[0].Required):
		return Command{Name: c.Name}, nil
	case len(c.Fields) == 0:
		return Command{}, refusef("%s takes nothing after it", c.Slash[0])
	case argument == "":
		return Command{}, refusef("%s needs its %s after it", c.Slash[0], c.Fields[0].Name)
	}
	schema, err := c.Fields[0].compiledSchema()
	if err != nil {
		return Command{}, refusef("%v", err)
	}
	return Command{Name: c.Name, Fields: map[string]any{c.Fields[0].Name: parseTyped(argument, schema.Type)}}, nil
}

func parseJSONCommand(line string) (Command, error) {
	value, err := jsonval.Decode([]byte(line))
	if err != nil {
		return Command{}, refusef("a line that starts with { must be one JSON object: %v", err)
	}
	fields, _ := value.(map[string]any)
	name, _ := fields["type"].(string)
	switch {
	case fields["v"] != 1:
		return Command{}, refusef(`a JSON command needs "v": 1, not %s`, jsonval.Show(fields["v"]))
	case name == "":
		return Command{}, refusef(`a JSON command needs its name under "type"`)
	}
	return Command{Name: name, Fields: fields}, nil
}
