package complete

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/display"
	"palabre/engine"
	"palabre/schemas"
)

// flagValues knows some flags by name, and the others by the placeholder in their help.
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
		return oneOf(display.Renderers...)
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
	if flag.Name == "format" {
		return oneOf(c.formats()...)
	}
	return c.valuesOfKind(strings.ToLower(strings.TrimRight(flag.PlaceHolder, " .")))
}

func (c *completer) positionalValues(positional *kong.Value) offer {
	switch {
	case positional.Enum != "":
		return oneOf(positional.EnumSlice()...)
	case c.line.Word == "schema":
		return oneOf(schemas.Names()...)
	case c.line.Word == "modes" && c.line.Command.Name == "show":
		return c.valuesOfKind("mode")
	case c.line.Word == "context" && len(c.line.Words) == 0:
		return offer{candidates: oneOf("scan").candidates, files: true}
	}
	return c.valuesOfKind(positional.Name)
}

func (c *completer) valuesOfKind(kind string) offer {
	switch kind {
	case "agent":
		return offer{candidates: c.agents()}
	case "role":
		return oneOf(c.project.RoleNames(c.line.Mode)...)
	case "mode":
		return offer{candidates: c.modes(), files: true}
	case "id":
		return offer{candidates: c.storedRuns()}
	}
	return offer{files: kind == "file" || kind == "path" || kind == "paths"}
}

// formats are those of the line's mode or, where a stored run decides, those of every mode.
func (c *completer) formats() []string {
	if c.line.Mode != nil {
		return display.Formats(c.line.Mode)
	}
	return append([]string{"text", "result", "markdown"}, display.OwnFormats...)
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
	if c.line.Mode != nil {
		for _, seat := range c.line.Mode.Seats() {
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
	if c.line.Mode != nil {
		for _, in := range c.line.Mode.Inputs() {
			o.candidates = append(o.candidates, candidate{in.Name + "=", in.Description})
		}
	}
	return o
}

func (c *completer) input(match func(engine.Input) bool) (engine.Input, bool) {
	if c.line.Mode != nil {
		inputs := c.line.Mode.Inputs()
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

func (c *completer) modes() []candidate   { return entriesOf(c.project.Catalog().Modes(), "mode") }
func (c *completer) presets() []candidate { return entriesOf(c.project.Catalog().Presets(), "preset") }

func entriesOf(entries []catalog.Entry, kind string) (candidates []candidate) {
	for _, entry := range entries {
		candidates = append(candidates, candidate{entry.Name, fmt.Sprintf("%s %s", entry.Scope, kind)})
	}
	return candidates
}

// agents names those of the config or, without one, all that palabre knows.
func (c *completer) agents() (agents []candidate) {
	cfg := c.project.PeekConfig()
	if cfg.Detected() {
		cfg = config.Detection{}.Config("en")
	}
	for _, agent := range cfg.Agents {
		agents = append(agents, candidate{agent.Name, agent.Role})
	}
	return agents
}

func (c *completer) storedRuns() (runs []candidate) {
	const latest = 50
	entries, _ := c.project.Sessions().List(latest) // an error has no place on a command line that is being typed
	for _, entry := range entries {
		if c.line.Word != "resume" || entry.Resumable() {
			runs = append(runs, candidate{entry.ID, cmp.Or(entry.Warning, fmt.Sprintf("%s, %s: %s", entry.Mode, entry.Status, entry.Topic))})
		}
	}
	return runs
}
