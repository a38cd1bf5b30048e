package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/mcp"
	"palabre/cmd/internal/render"
	"palabre/engine"
	"palabre/engine/text"
)

type mcpCmd struct{}

func (mcpCmd) Run(ctx context.Context, a *app) error {
	if isTerminal(a.stdin) {
		fmt.Fprintln(a.stderr, "This command is for an MCP client to start, as after: claude mcp add palabre -- palabre mcp\nWaiting for one on stdin; Ctrl+C ends it.")
	}
	tools := a.unattended().tools(ctx)
	// --trust-config is about the files as they are now, not as an agent may rewrite them while the server lives.
	a.flags.TrustConfig = false
	server := mcp.Server{Version: version(), Tools: tools, Run: func(ctx context.Context, call mcp.Call, console render.Console) (mcp.Run, error) {
		run, err := a.unattended().runTool(ctx, call, console)
		if untrusted, ok := errors.AsType[*config.UntrustedError](err); ok {
			err = fmt.Errorf("%s. Trusting it is the user's decision: ask them to read it, then to run in %s: %s",
				untrusted.Reason(), a.dir, a.commandToTrust(call))
		}
		return run, err
	}}
	return server.Serve(ctx, a.stdin, a.stdout)
}

// commandToTrust is a command that needs the same files as the call, and calls nobody.
func (a *app) commandToTrust(call mcp.Call) string {
	command := "palabre " + call.Tool
	if call.Preset != "" {
		command += " --preset " + call.Preset
	}
	if call.Inputs[engine.Subject] != nil {
		command += " --subject test"
	}
	if a.flags.Config != "" {
		command += fmt.Sprintf(" --config %q", a.flags.Config)
	}
	return command + " --dry-run --trust-config"
}

// unattended returns a copy of the app that shares no flags, has nobody to ask, and cannot touch the protocol's streams.
func (a *app) unattended() *app {
	own := *a
	own.stdin, own.stdout, own.flags = strings.NewReader(""), a.stderr, new(*a.flags)
	return &own
}

// tools lists the modes that need no person. What is wrong with a file is a warning here, and an error for the call that needs it.
func (a *app) tools(ctx context.Context) (tools []mcp.Tool) {
	warn := func(err error) {
		if err != nil {
			fmt.Fprintln(a.stderr, "Warning:", text.Clean(err.Error()))
		}
	}
	agents, err := a.usableAgents(ctx)
	warn(err)
	var presets []namedPreset
	for _, entry := range a.catalog().Presets() {
		preset, err := a.catalog().Preset(entry.Name)
		warn(err)
		if err == nil {
			presets = append(presets, namedPreset{entry.Name, preset})
		}
	}
	toolName := regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	for _, entry := range a.catalog().Modes() {
		mode, _, err := a.catalog().Mode(entry.Name)
		if err == nil && !toolName.MatchString(entry.Name) {
			err = fmt.Errorf("%s is not served, since a tool's name keeps to ASCII letters, digits, - and _; rename the file", entry.Path)
		}
		warn(err)
		if err != nil || mode.Waits() {
			continue
		}
		tool := mcp.Tool{Name: entry.Name, Mode: mode, Agents: agents}
		warn(a.trustRequest(ctx, request{mode: mode}))
		for _, preset := range presets {
			if preset.serves(mode, agents) {
				tool.Presets = append(tool.Presets, preset.name)
				warn(a.trustRequest(ctx, request{mode: mode, preset: preset.Preset}))
			}
		}
		tools = append(tools, tool)
	}
	return tools
}

// usableAgents names the agents that can run here.
func (a *app) usableAgents(ctx context.Context) ([]string, error) {
	cfg, err := a.loadConfig(ctx)
	if err != nil {
		return nil, err
	}
	machine := a.machine()
	return slices.DeleteFunc(cfg.AgentNames(), func(name string) bool { return machine.Obstacle(ctx, cfg, name) != nil }), nil
}

type namedPreset struct {
	name string
	*engine.Preset
}

// serves reports whether the preset is for that mode, and needs no agent but those.
func (p namedPreset) serves(mode *engine.Mode, agents []string) bool {
	for _, picks := range p.Seats() {
		if slices.ContainsFunc(agentNames(picks), func(name string) bool { return !slices.Contains(agents, name) }) {
			return false
		}
	}
	return suits(p.Preset, mode)
}

// runTool reads the mode and the config again, so that fixing or trusting one needs no restart.
func (a *app) runTool(ctx context.Context, call mcp.Call, console render.Console) (mcp.Run, error) {
	req, err := a.chooseMode(call.Tool, call.Preset, nil)
	if err != nil {
		return mcp.Run{}, err
	}
	if err := a.fillFromCall(ctx, &req, call); err != nil {
		return mcp.Run{}, err
	}
	cfg, err := a.loadConfig(ctx)
	if err != nil {
		return mcp.Run{}, err
	}
	j, err := a.prepare(ctx, cfg, req)
	if err != nil {
		return mcp.Run{}, err
	}
	report, err := a.execute(ctx, j, console)
	return mcp.Run{Report: report, Stored: j.store}, err
}

func (a *app) fillFromCall(ctx context.Context, req *request, call mcp.Call) error {
	req.inputs, req.seats, req.budget = call.Inputs, call.Seats, call.Budget
	var problems []error
	confine := func(paths ...string) (inside []string) {
		for _, path := range paths {
			if absolute, ok := a.inProject(path); ok {
				inside = append(inside, absolute)
			} else {
				problems = append(problems, fmt.Errorf("%s is outside the project, %s, so it is not sent; quote what the agents need of it in the subject", path, a.dir))
			}
		}
		return inside
	}
	req.files, req.context = confine(call.Files...), confine(call.Context...)
	for _, in := range req.mode.Inputs() {
		if given, ok := call.InputFiles[in.Name]; ok {
			for _, path := range confine(given) {
				content, err := a.readAll(ctx, path)
				if err == nil {
					req.inputs[in.Name], err = in.Parse(content)
				}
				if err != nil {
					problems = append(problems, fmt.Errorf("input %s: %w", in.Name, err))
				}
			}
		}
	}
	return errors.Join(problems...)
}

// inProject follows links. A model chooses these paths, and must not reach through palabre what its own client keeps from it.
// Only the path that is returned has been judged: as it was given, link/.. could lead elsewhere.
func (a *app) inProject(path string) (absolute string, ok bool) {
	absolute = filepath.Clean(path)
	if !filepath.IsAbs(path) {
		absolute = filepath.Join(a.dir, path)
	}
	target, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return absolute, true // reading it will say what is wrong
	}
	root, _ := filepath.EvalSymlinks(a.dir)
	inside, err := filepath.Rel(root, target)
	return absolute, err == nil && filepath.IsLocal(inside)
}
