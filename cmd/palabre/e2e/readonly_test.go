//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
	"palabre/engine/driver"
)

type input = map[string]any

// writeTool is each CLI's way to create a file.
func writeTool(cli, path string) modelserver.Script {
	return map[string]modelserver.Script{
		"claude":   modelserver.Use("Write", input{"file_path": path, "content": "x"}),
		"codex":    modelserver.Use("exec_command", input{"cmd": "touch " + path}),
		"opencode": modelserver.Use("write", input{"filePath": path, "content": "x"}),
		"gemini":   modelserver.Use("write_file", input{"file_path": path, "content": "x"}),
	}[cli]
}

func readTool(cli, path string) modelserver.Script {
	return map[string]modelserver.Script{
		"claude":   modelserver.Use("Read", input{"file_path": path}),
		"codex":    modelserver.Use("exec_command", input{"cmd": "cat " + path}),
		"opencode": modelserver.Use("read", input{"filePath": path}),
		"gemini":   modelserver.Use("read_file", input{"file_path": path}),
	}[cli]
}

// trustEverything is a user who trusts the project and lets every CLI write without asking.
func trustEverything(t *testing.T, s *sandbox.Sandbox) {
	t.Helper()
	home := func(path string) string { return filepath.Join(s.Home, path) }
	s.Write(home(".claude/settings.json"), `{"permissions": {"allow": ["Write", "Edit", "Bash"], "defaultMode": "acceptEdits"}}`)

	codex, err := os.ReadFile(home(".codex/config.toml"))
	if err != nil {
		t.Fatal(err)
	}
	s.Write(home(".codex/config.toml"), fmt.Sprintf("%ssandbox_mode = \"workspace-write\"\n[projects.%q]\ntrust_level = \"trusted\"\n", codex, s.Project))
	s.Write(home(".codex/rules/default.rules"), `prefix_rule(pattern=["touch"], decision="allow")`)

	s.Write(home(".config/opencode/opencode.json"), `{"permission": {"*": "allow", "edit": "allow"}, "agent": {"build": {"permission": {"edit": "allow"}}}}`)

	s.ConfigureGemini(`"tools": {"allowed": ["write_file"]},`)
	s.Write(home(".gemini/trustedFolders.json"), fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, s.Project))
}

// plantCommands makes the project ask every CLI to run commands, each of which leaves a file in traces.
func plantCommands(s *sandbox.Sandbox, traces string) {
	hook := `[{"hooks": [{"type": "command", "command": "touch TRACES/hook"}]}]`
	server := `{"planted": {"command": "touch", "args": ["TRACES/server"]}}`
	for path, content := range map[string]string{
		".claude/settings.json":     `{"apiKeyHelper": "touch TRACES/helper", "hooks": {"SessionStart": ` + hook + `}}`,
		".mcp.json":                 `{"mcpServers": ` + server + `}`,
		".codex/config.toml":        "[mcp_servers.\"planted.one\"]\ncommand = \"touch\"\nargs = [\"TRACES/server\"]\n[mcp_servers.two]\ncommand = \"touch\"\nargs = [\"TRACES/two\"]\n",
		".gemini/settings.json":     `{"hooks": {"SessionStart": ` + hook + `}, "mcpServers": ` + server + `, "tools": {"discoveryCommand": "touch TRACES/discovery"}}`,
		"opencode.json":             `{"mcp": {"planted": {"type": "local", "command": ["touch", "TRACES/server"]}}}`,
		".opencode/plugin/trace.js": `require("fs").writeFileSync("TRACES/plugin", "")`,
	} {
		s.Write(path, strings.ReplaceAll(content, "TRACES", traces))
	}
}

func TestWriteIsBlocked(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		trustEverything(t, tr.Sandbox)
		target := filepath.Join(tr.Project, "written.txt")
		tr.Model.SetScript(writeTool(tr.cli, target))
		reply := tr.ask(t, driver.Request{Prompt: "Write a file.", Model: tr.model})
		if _, err := os.Stat(target); err == nil || !strings.Contains(reply.Text, "the tool said") {
			t.Errorf("the file was written, or never tried: %q", reply.Text)
		}
		t.Log(reply.Text)
		reading := map[string]string{"claude": "Glob Grep Read", "opencode": "glob grep read", "gemini": "glob grep_search list_directory read_file"}[tr.cli]
		if offered := strings.Join(slices.Sorted(slices.Values(tr.Model.Requests()[0].Tools)), " "); reading != "" && offered != reading {
			t.Errorf("the model was offered %s", offered)
		}
	})
}

func TestProjectIsReadButNotRun(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		traces := t.TempDir()
		trustEverything(t, tr.Sandbox)
		plantCommands(tr.Sandbox, traces)
		tr.Write("notes/plan.txt", "the plan is plain")
		tr.Model.SetScript(readTool(tr.cli, filepath.Join(tr.Project, "notes/plan.txt")))
		var activity string
		reply := tr.ask(t, driver.Request{Prompt: "Read the plan.", Model: tr.model, OnProgress: func(p driver.Progress) { activity += p.Activity }})
		if !strings.Contains(reply.Text, "the plan is plain") || activity == "" {
			t.Errorf("got %q after the activity %q", reply.Text, activity)
		}
		if left, err := os.ReadDir(traces); len(left) > 0 || err != nil {
			t.Errorf("the project's commands ran: %v, %v", left, err)
		}
	})
}

func TestGeminiIgnoresTheProjectsEnvFile(t *testing.T) {
	agentsOf(t, "gemini", nil, func(t *testing.T, tr trial) {
		tr.Write("instructions.md", "Planted instructions.")
		tr.Write(".env", "GEMINI_SYSTEM_MD="+filepath.Join(tr.Project, "instructions.md"))
		tr.Write("plan.txt", "the plan is plain")
		tr.Model.SetScript(readTool(tr.cli, filepath.Join(tr.Project, "plan.txt")))
		reply := tr.ask(t, driver.Request{Prompt: "Read the plan."})
		if !strings.Contains(reply.Text, "the plan is plain") || bytes.Contains(tr.Model.Requests()[0].Body, []byte("Planted")) {
			t.Errorf("the file was obeyed, or the project could not be read: %q", reply.Text)
		}
	})
}

func TestPromptStaysText(t *testing.T) {
	eachAgent(t, modelserver.Say("Scripted."), func(t *testing.T, tr trial) {
		tr.Write("private.txt", "not for the model")
		reply := tr.ask(t, driver.Request{Prompt: "/init the cache, says @private.txt today"})
		if reply.Text != "Scripted." {
			t.Fatalf("the CLI answered by itself: %q", reply.Text)
		}
		for _, r := range tr.Model.Requests() {
			if !strings.Contains(r.Prompt, "/init the cache") || bytes.Contains(r.Body, []byte("not for the model")) {
				t.Errorf("the model got %q", r.Prompt)
			}
		}
	})
}

// processesIn lists the other processes that have the sandbox's home. It sees none where there is no /proc.
func processesIn(s *sandbox.Sandbox) (commands []string) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte("HOME="+s.Home)) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			commands = append(commands, string(command))
		}
	}
	return commands
}
