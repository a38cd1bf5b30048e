package cli

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/config"
	"palabre/engine"
	"palabre/presets"
	"palabre/schemas"
)

// flagValues goes by the flag's name where that is particular, and otherwise by the placeholder that its help shows.
func (c *completer) flagValues(flag *kong.Flag, typed string) offer {
	if in, ok := c.input(func(in engine.Input) bool { return slices.Contains(in.Flags, flag.Name) }); ok {
		return offer{candidates: choicesOf(in), files: in.FromFile}
	}
	switch flag.Name {
	case "mode":
		return offer{candidates: c.modes(), files: true}
	case "preset":
		return offer{candidates: c.presets(), files: true}
	case "seat":
		return c.seatValues(typed)
	case "input":
		return c.inputValues(typed)
	case "renderer":
		return oneOf(renderers...)
	case "language":
		return oneOf("en", "fr")
	case "interface":
		return oneOf(config.Interfaces()...)
	case "install":
		return oneOf("claude", "codex")
	case "set-defaults":
		return offer{candidates: c.agents()}
	}
	if flag.Enum != "" {
		return oneOf(flag.EnumSlice()...)
	}
	return c.valuesOfKind(strings.ToLower(strings.TrimRight(flag.PlaceHolder, " .")))
}

func (c *completer) positionalValues(positional *kong.Value) offer {
	switch {
	case positional.Enum != "":
		return oneOf(positional.EnumSlice()...)
	case c.word == "schema":
		return oneOf(schemas.Names()...)
	case c.word == "modes" && c.command.Name == "show":
		return c.valuesOfKind("mode")
	case c.word == "context" && c.positionals == 0:
		return offer{candidates: oneOf("scan").candidates, files: true}
	}
	return c.valuesOfKind(positional.Name)
}

func (c *completer) valuesOfKind(kind string) offer {
	switch kind {
	case "agent":
		return offer{candidates: c.agents()}
	case "role":
		return oneOf(presets.RoleNames()...)
	case "mode":
		return offer{candidates: c.modes(), files: true}
	case "id":
		return offer{candidates: c.storedRuns()}
	}
	return offer{files: kind == "file" || kind == "path" || kind == "paths"}
}

func oneOf(values ...string) (o offer) {
	for _, value := range values {
		o.candidates = append(o.candidates, candidate{value: value})
	}
	return o
}

// seatValues completes SEAT=AGENT,AGENT one part at a time.
func (c *completer) seatValues(typed string) (o offer) {
	if strings.Contains(typed, "=") {
		return offer{candidates: c.agents()}.after(typed[:strings.LastIndexAny(typed, "=,")+1])
	}
	if c.mode != nil {
		for _, seat := range c.mode.Seats() {
			o.candidates = append(o.candidates, candidate{seat.Name + "=", seat.Description})
		}
	}
	return o
}

func (c *completer) inputValues(typed string) (o offer) {
	if name, _, named := strings.Cut(typed, "="); named {
		in, _ := c.input(func(in engine.Input) bool { return in.Name == name })
		return offer{candidates: choicesOf(in)}.after(name + "=")
	}
	if c.mode != nil {
		for _, in := range c.mode.Inputs() {
			o.candidates = append(o.candidates, candidate{in.Name + "=", in.Description})
		}
	}
	return o
}

func (c *completer) input(match func(engine.Input) bool) (engine.Input, bool) {
	if c.mode != nil {
		inputs := c.mode.Inputs()
		if at := slices.IndexFunc(inputs, match); at >= 0 {
			return inputs[at], true
		}
	}
	return engine.Input{}, false
}

func choicesOf(in engine.Input) (choices []candidate) {
	if in.Type == "boolean" {
		return oneOf("true", "false").candidates
	}
	for _, choice := range in.Choices {
		if choice != nil {
			choices = append(choices, candidate{value: fmt.Sprint(choice)})
		}
	}
	return choices
}

func (c *completer) modes() []candidate   { return entriesOf(c.catalog().Modes(), "mode") }
func (c *completer) presets() []candidate { return entriesOf(c.catalog().Presets(), "preset") }

func entriesOf(entries []catalog.Entry, kind string) (candidates []candidate) {
	for _, entry := range entries {
		candidates = append(candidates, candidate{entry.Name, fmt.Sprintf("%s %s", entry.Scope, kind)})
	}
	return candidates
}

// agents names those of the config or, without one, all that palabre knows.
func (c *completer) agents() (agents []candidate) {
	cfg := config.Detection{}.Config("en")
	if file, err := config.Find(c.line.value("--config"), c.dir, c.home); err == nil {
		if cfg, err = file.Parse(); err != nil {
			return nil
		}
	}
	for _, agent := range cfg.Agents {
		agents = append(agents, candidate{agent.Name, agent.Role})
	}
	return agents
}

func (c *completer) storedRuns() (runs []candidate) {
	const latest = 50
	entries, _ := c.sessions().List(latest) // an error has no place on a command line that is being typed
	for _, entry := range entries {
		if c.word != "resume" || entry.Resumable() {
			runs = append(runs, candidate{entry.ID, cmp.Or(entry.Warning, fmt.Sprintf("%s, %s: %s", entry.Mode, entry.Status, entry.Topic))})
		}
	}
	return runs
}

// strictSyntax reads the actions and flags of a command that kong does not parse out of its help, so that the two cannot drift apart.
func strictSyntax(name string) *kong.Node {
	help := map[string]string{"relay": relayHelp, "mission": missionHelp}[name]
	node := &kong.Node{Name: name, Tag: &kong.Tag{}}
	for _, action := range regexp.MustCompile(`palabre `+name+` ([a-z][a-z-]+)`).FindAllStringSubmatch(help, -1) {
		node.Children = append(node.Children, &kong.Node{Name: action[1], Tag: &kong.Tag{}})
	}
	for _, match := range regexp.MustCompile(`--([a-z-]+)( [A-Z]+\b)?`).FindAllStringSubmatch(help, -1) {
		flag := &kong.Flag{Value: &kong.Value{Name: match[1], Tag: &kong.Tag{}, Target: reflect.ValueOf(true)}}
		if match[2] != "" {
			// AGENT:UUID is a conversation, not an agent of the config.
			flag.Target, flag.PlaceHolder = reflect.ValueOf(""), strings.TrimPrefix(match[2][1:], "AGENT")
		}
		node.Flags = append(node.Flags, flag)
	}
	return node
}
