package cli

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/tui"
	"palabre/engine"
)

// commandLineOf writes the command that makes the same request.
func (a *app) commandLineOf(req request) string {
	args := a.argumentsOf(req)
	for i, arg := range args {
		args[i] = quoteForShell(arg)
	}
	return "palabre " + strings.Join(args, " ")
}

func (a *app) argumentsOf(req request) []string {
	args := []string{"run", "--mode", refOf(req.mode.Path(), a.catalog().Modes())}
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
	if p := req.preset; p != nil {
		add("preset", refOf(p.Path(), a.catalog().Presets()))
	}
	for _, in := range req.mode.Inputs() {
		switch value, given := req.inputs[in.Name]; {
		case !given:
		case in.Name == engine.Subject && value != "-":
			add("subject", tui.Spell(value))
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
	for _, seat := range req.mode.Seats() {
		var names, withModels []string
		var model, role string
		for _, pick := range req.seats[seat.Name] {
			role = cmp.Or(pick.Role, role)
			if pick.Agent != "" {
				names, model = append(names, pick.Agent), cmp.Or(pick.Model, model)
				withModels = append(withModels, strings.TrimSuffix(pick.Agent+":"+pick.Model, ":"))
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
	add("files", req.files...)
	add("context", req.context...)
	add("config", a.flags.Config)
	add("language", a.flags.Language)
	add("ollama-url", a.flags.OllamaURL)
	if a.flags.Plain {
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

// quoteForShell quotes for a POSIX shell or, on Windows, for PowerShell.
func quoteForShell(arg string) string {
	if !strings.ContainsFunc(arg, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=", r)
	}) {
		return arg
	}
	escaped := `'\''`
	if runtime.GOOS == "windows" {
		escaped = "''"
	}
	return "'" + strings.ReplaceAll(arg, "'", escaped) + "'"
}
