package cmdline

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/legacy"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
	"palabre/engine/text"
)

// ModeFlags are the flags that a mode's inputs and seats declare. kong fills the fields in as it parses a Line.
type ModeFlags struct {
	Inputs map[string]any
	Seats  map[string][]engine.Pick
	// Ignored names the flags that were given and have no effect in this mode.
	Ignored []string

	flags []*kong.Flag
}

func newModeFlags(mode *engine.Mode, readFile func(path string) ([]byte, error)) *ModeFlags {
	m := &ModeFlags{Inputs: map[string]any{}, Seats: map[string][]engine.Pick{}}
	for _, in := range mode.Inputs() {
		switch {
		case in.Flags == nil:
		case in.Type == "boolean":
			m.addSwitches(in)
		default:
			m.addInput(in, readFile)
		}
	}
	for _, seat := range mode.Seats() {
		m.addSeat(seat)
	}
	m.addSharedFlags()
	return m
}

// A flagAction is a kong.Mapper that acts on a flag's value instead of storing it.
type flagAction struct {
	takes arity
	// act gets no value for a switch or an empty list, and otherwise one.
	act func(values []string) error
}

func (f flagAction) IsBool() bool { return f.takes == takesNone }

func (f flagAction) Decode(ctx *kong.DecodeContext, _ reflect.Value) error {
	var values List
	if err := values.Decode(ctx); err != nil {
		return err
	}
	return f.act(values)
}

func isModeFlag(flag *kong.Flag) bool {
	_, ofMode := flag.Mapper.(flagAction)
	return ofMode
}

func (m *ModeFlags) add(group string, names []string, placeholder, help string, action flagAction) *kong.Flag {
	flag := &kong.Flag{
		Value: &kong.Value{
			Name: names[0], Help: text.Clean(help), Tag: &kong.Tag{}, Mapper: action,
			Target: reflect.New(reflect.TypeFor[struct{}]()).Elem(),
		},
		Aliases: names[1:], PlaceHolder: placeholder, Group: &kong.Group{Key: group, Title: group},
	}
	flag.Flag = flag
	if action.takes == takesAll {
		flag.Target = reflect.New(reflect.TypeFor[List]()).Elem()
	}
	if at := slices.IndexFunc(names, func(name string) bool { return len(name) == 1 }); at >= 0 {
		flag.Short = rune(names[at][0])
	}
	m.flags = append(m.flags, flag)
	return flag
}

// addSwitches gives a boolean input --name and --no-name, and shows the one that changes something.
func (m *ModeFlags) addSwitches(in engine.Input) {
	set := func(meaning bool) flagAction {
		return flagAction{takesNone, func(values []string) error {
			given, err := strconv.ParseBool(cmp.Or(strings.Join(values, ""), "true"))
			if err != nil {
				return fmt.Errorf("it takes true or false after =, not %q", values[0])
			}
			m.Inputs[in.Name] = given == meaning
			return nil
		}}
	}
	m.add("Inputs", in.Flags, "", in.Description, set(true)).Hidden = in.Default == true
	m.add("Inputs", []string{"no-" + in.Flags[0]}, "", "Turn off: "+cmp.Or(in.Description, in.Name), set(false)).Hidden = in.Default == false
}

func (m *ModeFlags) addInput(in engine.Input, read func(path string) ([]byte, error)) {
	placeholder := cmp.Or(map[string]string{"integer": "N", "number": "N", "string": "TEXT", "array": "A,B"}[in.Type], "JSON")
	help := in.Description
	if in.Choices != nil {
		help += fmt.Sprintf(" One of %v.", in.Choices)
	}
	switch {
	case in.Required:
		help += " Required."
	case in.Default != nil && in.Default != "":
		help += fmt.Sprintf(" Default: %v.", in.Default)
	}
	if in.FromFile {
		placeholder = "FILE"
	}
	m.add("Inputs", in.Flags, placeholder, strings.TrimSpace(help), flagAction{takesOne, func(values []string) error {
		value, err := inputValue(in, values[0], read)
		if earlier, repeated := m.Inputs[in.Name].([]any); repeated && err == nil {
			more, _ := value.([]any)
			value = slices.Concat(earlier, more)
		}
		m.Inputs[in.Name] = value
		return err
	}})
}

func inputValue(in engine.Input, typed string, read func(path string) ([]byte, error)) (any, error) {
	if !in.FromFile {
		return in.Parse(typed)
	}
	content, err := read(typed)
	if err != nil {
		return nil, err
	}
	if terminal.NamesStdin(typed) {
		typed = "stdin"
	}
	return in.ParseFile(typed, content)
}

func (m *ModeFlags) addSeat(seat engine.Seat) {
	single := func(name, placeholder, help string, pick func(value string) engine.Pick) {
		if name == "" {
			return
		}
		m.add("Seats", []string{name}, placeholder, help, flagAction{takesOne, func(values []string) error {
			if values[0] == "" {
				return errors.New("it is empty; give it a value or leave it out")
			}
			given := pick(values[0])
			m.Seats[seat.Name] = append(slices.DeleteFunc(m.Seats[seat.Name], func(p engine.Pick) bool {
				return p.Agent != "" && given.Agent != ""
			}), given)
			return nil
		}})
	}
	help := strings.TrimSpace(fmt.Sprintf("Seat %s. %s", seat.Name, seat.Description))
	if !seat.List {
		single(seat.AgentFlag, "AGENT", help, func(agent string) engine.Pick { return engine.Pick{Agent: agent} })
	} else if seat.AgentFlag != "" {
		m.add("Seats", []string{seat.AgentFlag}, "AGENT ...", help+" Each may be agent:model.", flagAction{takesAll, func(agents []string) error {
			for _, agent := range agents {
				m.Seats[seat.Name] = append(m.Seats[seat.Name], engine.Pick{Agent: agent})
			}
			return nil
		}})
	}
	single(seat.ModelFlag, "MODEL", "Model for seat "+seat.Name+".", func(model string) engine.Pick { return engine.Pick{Model: model} })
	single(seat.RoleFlag, "ROLE", "Role for seat "+seat.Name+".", func(role string) engine.Pick { return engine.Pick{Role: role} })
}

// addSharedFlags keeps Palabre's integrations working: they pass one mode's flags to another.
func (m *ModeFlags) addSharedFlags() {
	if FindFlag(m.flags, legacy.SharedFlagsMark) == nil {
		return
	}
	for takes, names := range [][]string{takesNone: legacy.SharedSwitches, takesOne: legacy.SharedOptions, takesAll: legacy.SharedLists} {
		for _, name := range names {
			if FindFlag(m.flags, name) != nil {
				continue
			}
			m.add("Inputs", []string{name}, "", "", flagAction{arity(takes), func([]string) error {
				if !slices.Contains(m.Ignored, name) {
					m.Ignored = append(m.Ignored, name)
				}
				return nil
			}}).Hidden = true
		}
	}
}

// Hint says how the command line gives an input or a seat that a mode lacks.
func Hint(mode *engine.Mode, missing *engine.MissingError) string {
	for _, in := range mode.Inputs() {
		if in.Name == missing.Input && in.Flags != nil {
			return "give it with --" + in.Flags[0]
		}
	}
	for _, seat := range mode.Seats() {
		if seat.Name != missing.Seat {
			continue
		}
		flag := "--" + cmp.Or(seat.AgentFlag, "seat "+seat.Name+"=<agent>")
		if seat.ConfigKey == "" {
			return "fill it with " + flag + " or a preset"
		}
		return "fill it with " + flag + ", a preset, or defaults." + seat.ConfigKey + " in the config"
	}
	return "give it in quotes, or after --subject"
}
