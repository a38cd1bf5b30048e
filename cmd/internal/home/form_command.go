package home

import (
	"cmp"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/runner"
	"palabre/cmd/internal/tui"
	"palabre/engine"
	"palabre/engine/text"
)

// commandLineOf writes the command that makes the same request.
func (sc *screens) commandLineOf(req runner.Request) string {
	return "palabre " + text.CommandLine(sc.argumentsOf(req))
}

func (sc *screens) argumentsOf(req runner.Request) []string {
	args := []string{"run", "--mode", refOf(req.Mode.Path(), sc.runner.Catalog().Modes())}
	add := func(flag string, values ...string) {
		switch {
		case len(values) == 0 || values[0] == "":
		case slices.ContainsFunc(values, func(value string) bool { return strings.HasPrefix(value, "-") }):
			for _, value := range values {
				args = append(args, "--"+flag+"="+value)
			}
		default:
			args = append(append(args, "--"+flag), values...)
		}
	}
	if p := req.Preset; p != nil {
		add("preset", refOf(p.Path(), sc.runner.Catalog().Presets()))
	}
	for _, in := range req.Mode.Inputs() {
		switch value, given := req.Inputs[in.Name]; {
		case !given:
		case in.Name == engine.Subject && value != "-":
			add("subject", tui.Spell(value))
		case in.Flags != nil && sc.inputFiles[inputOf{req.Mode.Path(), in.Name}] != "":
			add(in.Flags[0], sc.inputFiles[inputOf{req.Mode.Path(), in.Name}])
		case in.Flags == nil || in.FromFile:
			add("input", in.Name+"="+tui.Spell(value))
		case in.Type == "boolean" && value == true:
			args = append(args, "--"+in.Flags[0])
		case in.Type == "boolean":
			args = append(args, "--no-"+in.Flags[0])
		default:
			add(in.Flags[0], tui.Spell(value))
		}
	}
	for _, seat := range req.Mode.Seats() {
		var names, withModels []string
		var model, role string
		for _, pick := range req.Seats[seat.Name] {
			role = cmp.Or(pick.Role, role)
			if pick.Agent != "" {
				names = append(names, pick.Agent)
				model = cmp.Or(pick.Model, model)
				withModels = append(withModels, engine.Agent{Name: pick.Agent, Model: pick.Model}.Label())
			}
		}
		switch {
		case names == nil:
		case seat.AgentFlag != "" && (model == "" || !seat.List && seat.ModelFlag != ""):
			add(seat.AgentFlag, names...)
			add(seat.ModelFlag, model)
		default:
			add("seat", seat.Name+"="+strings.Join(withModels, ","))
		}
		if seat.RoleFlag != "" {
			add(seat.RoleFlag, role)
		}
	}
	add("files", req.Files...)
	add("context", req.Context...)
	add("config", sc.runner.ConfigPath)
	add("language", sc.runner.Language)
	add("ollama-url", sc.runner.OllamaURL)
	if sc.display.Plain {
		args = append(args, "--plain")
	}
	return args
}

// refOf names a file as the catalog knows it, or else by its path.
func refOf(path string, entries []catalog.Entry) string {
	if at := slices.IndexFunc(entries, func(entry catalog.Entry) bool { return entry.Path == path }); at >= 0 {
		return entries[at].Name
	}
	return path
}
