package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/engine"
	"palabre/engine/text"
)

// modeFlags are the flags that a mode's inputs and seats declare, and what they were given.
type modeFlags struct {
	flags  []*kong.Flag
	inputs map[string]any
	seats  map[string][]engine.Pick
	// lastListed is the last word that a list of agents took.
	lastListed string
}

func (a *app) newModeFlags(ctx context.Context, mode *engine.Mode) *modeFlags {
	m := &modeFlags{inputs: map[string]any{}, seats: map[string][]engine.Pick{}}
	for _, in := range mode.Inputs() {
		switch {
		case in.Flags == nil:
		case in.Type == "boolean":
			m.addSwitches(in)
		default:
			m.addInput(in, func(path string) (string, error) { return a.readAll(ctx, path) })
		}
	}
	for _, seat := range mode.Seats() {
		m.addSeat(seat)
	}
	m.addSharedFlags(func(name string) {
		fmt.Fprintf(a.stderr, "Warning: --%s has no effect in mode %q\n", name, mode.Name())
	})
	return m
}

// A flagAction is a kong.Mapper that acts on a flag's values instead of storing them.
type flagAction struct {
	takes arity
	act   func(values []string) error
}

func (f flagAction) IsBool() bool { return f.takes == takesNone }

func (f flagAction) Decode(ctx *kong.DecodeContext, _ reflect.Value) error {
	var values words
	switch {
	case f.takes == takesAll:
		if err := values.Decode(ctx); err != nil {
			return err
		}
	case f.takes == takesOne || ctx.Scan.Peek().Type == kong.FlagValueToken:
		token, err := ctx.Scan.PopValue("a")
		if err != nil {
			return errors.New("it needs a value; one that starts with - is written after =")
		}
		values = words{token.String()}
	}
	return f.act(values)
}

func (m *modeFlags) add(group string, names []string, placeholder, help string, action flagAction) *kong.Flag {
	flag := &kong.Flag{
		Value: &kong.Value{
			Name: names[0], Help: text.Clean(help), Tag: &kong.Tag{}, Mapper: action,
			Target: reflect.New(reflect.TypeFor[struct{}]()).Elem(),
		},
		Aliases: names[1:], PlaceHolder: placeholder, Group: &kong.Group{Key: group, Title: group},
	}
	flag.Flag = flag
	if action.takes == takesAll {
		flag.Target = reflect.New(reflect.TypeFor[words]()).Elem()
	}
	if at := slices.IndexFunc(names, func(name string) bool { return len(name) == 1 }); at >= 0 {
		flag.Short = rune(names[at][0])
	}
	m.flags = append(m.flags, flag)
	return flag
}

// addSwitches gives a boolean input --name and --no-name, and shows the one that changes something.
func (m *modeFlags) addSwitches(in engine.Input) {
	set := func(meaning bool) flagAction {
		return flagAction{takesNone, func(values []string) error {
			given, err := strconv.ParseBool(cmp.Or(strings.Join(values, ""), "true"))
			if err != nil {
				return fmt.Errorf("it takes true or false after =, not %q", values[0])
			}
			m.inputs[in.Name] = given == meaning
			return nil
		}}
	}
	m.add("Inputs", in.Flags, "", in.Description, set(true)).Hidden = in.Default == true
	m.add("Inputs", []string{"no-" + in.Flags[0]}, "", "Turn off: "+cmp.Or(in.Description, in.Name), set(false)).Hidden = in.Default == false
}

func (m *modeFlags) addInput(in engine.Input, read func(path string) (string, error)) {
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
	m.add("Inputs", in.Flags, placeholder, strings.TrimSpace(help), flagAction{takesOne, func(values []string) (err error) {
		typed := values[0]
		if in.FromFile {
			if typed, err = read(typed); err != nil {
				return err
			}
		}
		value, err := in.Parse(typed)
		if earlier, repeated := m.inputs[in.Name].([]any); repeated && err == nil {
			more, _ := value.([]any)
			value = slices.Concat(earlier, more)
		}
		m.inputs[in.Name] = value
		return err
	}})
}

func (m *modeFlags) addSeat(seat engine.Seat) {
	single := func(name, placeholder, help string, pick func(value string) engine.Pick) {
		if name == "" {
			return
		}
		m.add("Seats", []string{name}, placeholder, help, flagAction{takesOne, func(values []string) error {
			if values[0] == "" {
				return errors.New("it is empty; give it a value or leave it out")
			}
			given := pick(values[0])
			m.seats[seat.Name] = append(slices.DeleteFunc(m.seats[seat.Name], func(p engine.Pick) bool {
				return p.Agent != "" && given.Agent != ""
			}), given)
			return nil
		}})
	}
	help := strings.TrimSpace(fmt.Sprintf("Seat %s. %s", seat.Name, seat.Description))
	if !seat.List {
		single(seat.AgentFlag, "AGENT", help, func(agent string) engine.Pick { return engine.Pick{Agent: agent} })
	} else if seat.AgentFlag != "" {
		m.add("Seats", []string{seat.AgentFlag}, "AGENT ...", help, flagAction{takesAll, func(agents []string) error {
			for _, agent := range agents {
				m.seats[seat.Name], m.lastListed = append(m.seats[seat.Name], engine.Pick{Agent: agent}), agent
			}
			return nil
		}})
	}
	single(seat.ModelFlag, "MODEL", "Model for seat "+seat.Name+".", func(model string) engine.Pick { return engine.Pick{Model: model} })
	single(seat.RoleFlag, "ROLE", "Role for seat "+seat.Name+".", func(role string) engine.Pick { return engine.Pick{Role: role} })
}

// addSharedFlags keeps existing integrations working: Palabre's Debate, Ask and Chat accept each
// other's flags, so a mode that takes --agent-a accepts the others too, with a warning.
func (m *modeFlags) addSharedFlags(warn func(name string)) {
	declared := &kong.Node{Flags: m.flags}
	if arityIn(declared, "agent-a") == unknownArity {
		return
	}
	for takes, flags := range map[arity]string{
		takesNone: "no-summary no-early-stop",
		takesOne:  "agent-b model-b role-b ask-role summary-agent summary-model turns t",
		takesAll:  "agents",
	} {
		for name := range strings.FieldsSeq(flags) {
			if arityIn(declared, name) == unknownArity {
				m.add("Inputs", []string{name}, "", "", flagAction{takes, func([]string) error {
					warn(name)
					return nil
				}}).Hidden = true
			}
		}
	}
}
