package config

import (
	"runtime"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/ollama"
)

const (
	typeCLI    = "cli"
	typePTY    = "cli-pty"
	typeOllama = "ollama"
)

// OllamaAgent is the name that `init` and the presets give to Ollama.
const OllamaAgent = "ollama-local"

const defaultOllamaModel = "nemotron-3-nano:4b"

// A tool is an agent CLI that palabre knows.
type tool struct {
	name string
	// commands are looked for on PATH, in order.
	commands []string
	// entry is what `init` writes, apart from the command.
	entry entry
	// oldArgs are the defaults of earlier releases.
	oldArgs []string
	// native tools have a driver of their name.
	native bool
	// optional tools are written only when they are detected.
	optional bool
	install  string
}

// An entry is an agent as `init` writes it, keys in order.
type entry struct {
	Type              string   `json:"type"`
	Command           string   `json:"command,omitempty"`
	Args              []string `json:"args,omitempty"`
	PromptMode        string   `json:"promptMode,omitempty"`
	ResponseFormat    string   `json:"responseFormat,omitempty"`
	ModelArg          string   `json:"modelArg,omitempty"`
	Shell             *bool    `json:"shell,omitempty"`
	BaseURL           string   `json:"baseUrl,omitempty"`
	Model             string   `json:"model,omitempty"`
	Role              string   `json:"role"`
	Tier              string   `json:"tier"`
	TimeoutMs         int64    `json:"timeoutMs,omitempty"`
	Temperature       float64  `json:"temperature,omitempty"`
	ValidateModel     bool     `json:"validateModel,omitempty"`
	UnloadOtherModels bool     `json:"unloadOtherModels,omitempty"`
}

func tools() []tool {
	onWindows := new(runtime.GOOS == "windows")
	claude := []string{"claude"}
	if *onWindows {
		claude = []string{"claude.exe", "claude"}
	}
	return []tool{{
		name: "codex", commands: []string{"codex"}, native: true, install: "npm install -g @openai/codex",
		entry: entry{
			Type: typeCLI, Args: strings.Fields("exec --skip-git-repo-check --color never --sandbox read-only"),
			PromptMode: "stdin", Shell: onWindows, Role: "implementer",
		},
		oldArgs: []string{"exec --skip-git-repo-check --color never --sandbox read-only -"},
	}, {
		name: "claude", commands: claude, native: true, install: "npm install -g @anthropic-ai/claude-code",
		entry: entry{
			Type: typeCLI, Args: strings.Fields("--print --output-format text --no-session-persistence --tools Read,Glob,Grep"),
			PromptMode: "stdin", Shell: new(false), Role: "reviewer",
		},
		oldArgs: []string{"--print --output-format text --no-session-persistence"},
	}, {
		name: "antigravity", commands: []string{"agy", "antigravity"},
		entry: entry{
			Type: typeCLI, Args: strings.Fields("--print-timeout 5m0s --output-format json --print"),
			PromptMode: "argument", ResponseFormat: "antigravity-json", Role: "reviewer", TimeoutMs: 300_000,
		},
	}, {
		name: "opencode", commands: []string{"opencode"}, native: true, install: "npm install -g opencode-ai",
		entry: entry{
			Type: typeCLI, Args: []string{"run"},
			PromptMode: "stdin", ModelArg: "--model", Shell: onWindows, Role: "reviewer",
		},
		oldArgs: []string{"run --pure"},
	}, {
		name: "vibe", commands: []string{"vibe"},
		entry: entry{
			Type: typeCLI, Args: strings.Fields("--output text --trust --enabled-tools read --enabled-tools grep --prompt"),
			PromptMode: "argument", ModelArg: "--model", Shell: onWindows, Role: "reviewer",
		},
		oldArgs: []string{"--output text --trust --prompt", "--output text --agent plan --trust --prompt"},
	}, {
		name: "gemini", commands: []string{"gemini"}, native: true, optional: true, install: "npm install -g @google/gemini-cli",
		entry: entry{
			Type: typeCLI, Args: strings.Fields("--output-format text"),
			PromptMode: "stdin", Shell: onWindows, Role: "reviewer",
		},
	}}
}

func (t tool) entryFor(command string) entry {
	e := t.entry
	e.Command, e.Tier = command, "primary"
	return e
}

func ollamaEntry(model string) entry {
	return entry{
		Type: typeOllama, BaseURL: ollama.DefaultAddress, Model: model, Role: "critic", Tier: "local",
		Temperature: 0.2, ValidateModel: true, UnloadOtherModels: true,
	}
}

// runs reports whether command, a name or a path of any system, is this tool.
func (t tool) runs(command string) bool {
	base := strings.ToLower(command[strings.LastIndexAny(command, `/\`)+1:])
	for _, extension := range []string{".exe", ".cmd", ".bat", ".ps1"} {
		base = strings.TrimSuffix(base, extension)
	}
	return slices.Contains(t.commands, base)
}

func (t tool) hadArgs(args []string) bool {
	return slices.ContainsFunc(t.oldArgs, func(old string) bool { return slices.Equal(strings.Fields(old), args) })
}

// upgraded replaces the default arguments of an earlier release, only for an agent named like the tool.
func upgraded(agent driver.Config) driver.Config {
	for _, t := range tools() {
		if agent.Name == t.name && t.hadArgs(agent.Args) {
			agent.Args = t.entry.Args
		}
	}
	return agent
}

// native hands a known CLI with default arguments to its own driver. Other arguments run as written.
func native(agent driver.Config) driver.Config {
	for _, t := range tools() {
		if agent.Type == typeCLI && t.native && t.runs(agent.Command) &&
			(slices.Equal(agent.Args, t.entry.Args) || t.hadArgs(agent.Args)) {
			agent.Type, agent.Args = t.name, nil
		}
	}
	return agent
}

// command is the program that an agent starts, or "" when it starts none.
func command(agent driver.Config) string {
	for _, t := range tools() {
		if t.native && agent.Type == t.name && agent.Command == "" {
			return t.name
		}
	}
	return agent.Command
}

// KnownAgents lists the agents that detection looks for, under the names that `init` gives them.
func KnownAgents() []string {
	var names []string
	for _, t := range tools() {
		names = append(names, t.name)
	}
	return append(names, OllamaAgent)
}

// installCommand says how to get the tool behind a command, or is empty.
func installCommand(command string) string {
	for _, t := range tools() {
		if t.runs(command) {
			return t.install
		}
	}
	return ""
}
