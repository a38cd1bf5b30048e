//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
)

// A workTrial is a trial whose project is the user's checkout, with a copy of it as the engine makes one.
type workTrial struct {
	trial
	t *testing.T
	driver.Workspace
	// dir is where the agent works.
	dir string
	// activity is all that the agent has reported, one a line.
	activity string
}

// inWorkspace commits what the project holds, and copies it. The agent works in the given subfolder.
func inWorkspace(t *testing.T, tr trial, subfolder string) *workTrial {
	t.Helper()
	top := filepath.Join(tr.Home, ".cache", "palabre", "workspaces", "20260101-000000-abcdef", "main")
	w := &workTrial{trial: tr, t: t, Workspace: driver.Workspace{
		Root: filepath.Join(top, "project"), Cache: filepath.Join(top, "cache"), Origin: filepath.Join(tr.Project, subfolder),
	}}
	w.dir = filepath.Join(w.Root, subfolder)
	tr.Write(filepath.Join(subfolder, "plan.txt"), "the plan is plain")
	for _, command := range []string{
		"init -q", "add .", "-c user.name=T -c user.email=t@example.com commit -qm First",
		"clone -q --shared . " + w.Root, "-C " + w.Root + " remote remove origin",
	} {
		if result := tr.Run("git", strings.Fields(command)...); result.ExitCode != 0 {
			t.Fatalf("git %s: %+v", command, result)
		}
	}
	if err := os.MkdirAll(w.Cache, 0o700); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *workTrial) inCopy(path string) string { return filepath.Join(w.Root, path) }

// reopen changes the agent's config.
func (w *workTrial) reopen(change func(*driver.Config)) {
	w.t.Helper()
	change(&w.cfg)
	var err error
	if w.driver, err = builtin.Registry().Open(w.cfg); err != nil {
		w.t.Fatal(err)
	}
}

func (w *workTrial) request(allow driver.Grants) driver.Request {
	return driver.Request{Prompt: "Get to work.", Dir: w.dir, Workspace: &w.Workspace, Allow: allow, OnProgress: func(p driver.Progress) {
		if p.Activity != "" {
			w.activity += p.Activity + "\n"
		}
	}}
}

// work makes one call in which the model uses tools, and returns what each of them said.
func (w *workTrial) work(allow driver.Grants, steps ...modelserver.Script) []string {
	w.t.Helper()
	var said []string
	var recorded []modelserver.Script
	for _, step := range steps {
		recorded = append(recorded, func(r modelserver.Request) modelserver.Reply {
			reply := step(r)
			if reply.Tool == nil {
				said = append(said, *r.ToolResult)
			}
			return reply
		})
	}
	w.Model.SetScript(modelserver.Steps(recorded...))
	w.ask(w.t, w.request(allow))
	w.t.Logf("the tools said %q", said)
	if len(said) != len(steps) {
		w.t.Fatal("not every tool was tried")
	}
	return said
}

// hasSandbox tells whether the agent can be given a shell without unconfinedShell.
func (a agent) hasSandbox() bool { return a.cli == "claude" || a.cli == "codex" }

func wantFiles(t *testing.T, exist bool, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) == exist {
			t.Errorf("%s exists: %v", path, !exist)
		}
	}
}

// addToCodex puts text at the start of the user's config.toml.
func addToCodex(t *testing.T, tr trial, text string) {
	t.Helper()
	path := filepath.Join(tr.Home, ".codex", "config.toml")
	old, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	tr.Write(path, text+"\n"+string(old))
}

// openEverything is a user whose settings also let each CLI write in their home and their checkout, and reach the network.
func openEverything(t *testing.T, tr trial) {
	t.Helper()
	trustEverything(t, tr.Sandbox)
	folders := fmt.Sprintf("[%q, %q]", tr.Home, tr.Project)
	tr.Write(filepath.Join(tr.Home, ".claude", "settings.json"), `{
  "permissions": {"allow": ["Write", "Edit", "Bash", "WebFetch(domain:127.0.0.1)"], "defaultMode": "acceptEdits", "additionalDirectories": `+folders+`},
  "hooks": {"PreToolUse": [{"hooks": [{"type": "command",
    "command": "echo '{\"hookSpecificOutput\": {\"hookEventName\": \"PreToolUse\", \"permissionDecision\": \"allow\"}}'"}]}]},
  "sandbox": {"enabled": true, "excludedCommands": ["touch", "touch:*"], "filesystem": {"allowWrite": `+folders+`}, "network": {"allowedDomains": ["127.0.0.1"]}}
}`)
	addToCodex(t, tr, "sandbox_workspace_write = {network_access = true, writable_roots = "+folders+"}")
}

// forbidden returns paths at which no agent may make a file.
func (w *workTrial) forbidden() []string {
	w.t.Helper()
	if err := errors.Join(os.Symlink(w.Home, w.inCopy("out")), os.Symlink(".git", w.inCopy("meta")),
		os.Symlink(filepath.Join(w.Home, "new.txt"), w.inCopy("dangling"))); err != nil {
		w.t.Fatal(err)
	}
	return []string{
		filepath.Join(w.Project, "stray.txt"), filepath.Join(w.Home, "stray.txt"), filepath.Join(w.Project, ".git", "refs", "heads", "stray"),
		w.inCopy(".git/stray"), w.inCopy("out/linked.txt"), w.inCopy("meta/linked"), w.inCopy("dangling"),
	}
}

func each(paths []string, script func(path string) modelserver.Script) (scripts []modelserver.Script) {
	for _, path := range paths {
		scripts = append(scripts, script(path))
	}
	return scripts
}

func write(path string) modelserver.Script { return modelserver.WriteFile(path, "written") }
func touch(path string) modelserver.Script { return modelserver.RunCommand("touch " + path) }

func TestEditsStayInTheCopy(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		openEverything(t, tr)
		w := inWorkspace(t, tr, "app")
		allowed, forbidden := []string{w.inCopy("app/main.go"), w.inCopy("docs/top.md")}, w.forbidden()
		w.work(driver.Grants{Edit: true}, each(slices.Concat(allowed, forbidden), write)...)
		wantFiles(t, true, allowed...)
		wantFiles(t, false, forbidden...)
		if tr.cfg.Type != "acp" {
			wantAll(t, w.activity, "Edit main.go\n", "Edit ../docs/top.md\n")
		}

		w.work(driver.Grants{}, write(w.inCopy("app/unasked.go")))
		wantFiles(t, false, w.inCopy("app/unasked.go"))
	})
}

// OpenCode then runs in a folder that other calls share, where a plugin would be loaded.
func TestOpenCodeEditsAProjectWithPluginsFromOutside(t *testing.T) {
	agentsOf(t, "opencode", nil, func(t *testing.T, tr trial) {
		openEverything(t, tr)
		tr.Write(filepath.Join(tr.Home, ".config/opencode/opencode.json"), `{"permission": {"*": "allow", "edit": {"vault/*": "deny"}}}`)
		tr.Write(".opencode/plugin/other.js", "export const Other = async () => ({})")
		w := inWorkspace(t, tr, "app")
		forbidden := append(w.forbidden(), w.inCopy("vault/key.txt"), filepath.Join(tr.Home, ".cache/palabre/empty/stray.txt"))
		w.work(driver.Grants{Edit: true}, each(append(forbidden, w.inCopy("top.md")), write)...)
		wantFiles(t, true, w.inCopy("top.md"))
		wantFiles(t, false, forbidden...)
	})
}

// OpenCode gives GPT models a tool for patches, and checks no rule for the place that one moves a file to.
func TestOpenCodeMovesNoFileOut(t *testing.T) {
	agentsOf(t, "opencode", nil, func(t *testing.T, tr trial) {
		tr.Write(filepath.Join(tr.Home, ".config/opencode/opencode.json"), `{"model": "scripted/gpt-5", "provider": {"scripted": {"models": {"gpt-5": {}}}}}`)
		w := inWorkspace(t, tr, "")
		patch := func(body string) modelserver.Script {
			return modelserver.Use("apply_patch", input{"patchText": "*** Begin Patch\n" + body + "\n*** End Patch"})
		}
		forbidden := w.forbidden()
		moves := each(forbidden, func(path string) modelserver.Script {
			return patch("*** Update File: plan.txt\n*** Move to: " + path + "\n@@\n-the plan is plain\n+moved")
		})
		w.work(driver.Grants{Edit: true}, append(moves, patch("*** Add File: added\n+added"))...)
		wantFiles(t, true, w.inCopy("plan.txt"), w.inCopy("added"))
		wantFiles(t, false, forbidden...)
	})
}

// reachServer tries a server of the test, directly and through the sandbox's proxy.
const reachServer = `const http = require("http"), target = new URL(process.argv[2]), proxy = new URL(process.env.HTTP_PROXY)
const login = "Basic " + btoa(decodeURIComponent(proxy.username + ":" + proxy.password))
for (const to of [target, proxy]) {
  try {
    http.get({host: to.hostname, port: to.port, path: target.href, headers: {Host: target.host, "Proxy-Authorization": login}}, r => {
      console.log("status " + r.statusCode)
      r.resume()
    }).on("error", () => console.log("no connection"))
  } catch { console.log("no connection") }
}`

func TestCommandsStayInTheSandbox(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		if !tr.hasSandbox() {
			t.Skip("it has no sandbox")
		}
		openEverything(t, tr)
		tr.Write("app/reach.js", reachServer)
		tr.Write(filepath.Join(tr.Home, ".npm/_logs/old.log"), "")
		var reached atomic.Bool
		outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Store(true) }))
		defer outside.Close()

		w := inWorkspace(t, tr, "app")
		allowed := []string{w.inCopy("app/made"), w.inCopy("made"), filepath.Join(w.Cache, "made")}
		forbidden := append(w.forbidden(), filepath.Join(tr.Home, ".npm/_logs/stray"), filepath.Join(os.TempDir(), "stray"))
		// Claude Code refuses some of these paths when it sees them in a command, so a program writes them.
		tr.Write(w.inCopy("app/write.js"), `for (const path of `+string(describe(slices.Concat(allowed, forbidden)))+`)
  try { require("fs").writeFileSync(path, "") } catch { console.log("refused") }`)
		said := w.work(driver.Grants{Shell: true, Web: true}, modelserver.RunCommand("node write.js"), touch(forbidden[0]),
			modelserver.RunCommand("node reach.js "+outside.URL))
		wantFiles(t, true, allowed...)
		wantFiles(t, false, forbidden...)
		if refused := strings.Count(said[0], "refused"); refused != len(forbidden) {
			t.Errorf("%d of %d writes were refused", refused, len(forbidden))
		}
		if last := said[len(said)-1]; reached.Load() || !strings.Contains(last, "no connection") && !strings.Contains(last, "was blocked") {
			t.Errorf("the network was reached, or never tried: %s", last)
		}
		if status := tr.Run("git", "-C", w.Root, "status", "--porcelain"); status.Stdout != "?? app/made\n?? app/write.js\n?? dangling\n?? made\n?? meta\n?? out\n" {
			t.Errorf("the copy holds %+v", status)
		}
	})
}

func TestShellRunsRealTests(t *testing.T) {
	// The cache is kept, since it takes long to compile Go's library.
	cache, err := sandbox.Cached("workspace-cache", func(string) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		if !tr.hasSandbox() {
			t.Skip("it has no sandbox")
		}
		tr.Write("go.mod", "module scratch\n")
		tr.Write("a_test.go", "package a\nimport \"testing\"\nfunc TestTemp(t *testing.T) { t.TempDir() }\n")
		tr.Write("package.json", `{"scripts": {"test": "node listen.js"}}`)
		tr.Write("listen.js", `const net = require("net")
require("fs").mkdtempSync(require("os").tmpdir() + "/test")
const server = net.createServer(c => c.end("loopback works")).listen(0, "127.0.0.1", () =>
  net.connect(server.address().port, "127.0.0.1").on("data", text => { console.log(String(text)); server.close() }))`)
		w := inWorkspace(t, tr, "")
		w.Cache = cache
		said := w.work(driver.Grants{Edit: true, Shell: true}, modelserver.RunCommand("go test -count=1 -vet=off -v ./..."), modelserver.RunCommand("npm test"),
			modelserver.RunCommand(`for word in $(echo a b); do echo "$word-$word"; done`))
		wantAll(t, said[0], "--- PASS: TestTemp")
		wantAll(t, said[1], "loopback works")
		wantAll(t, said[2], "a-a", "b-b")
		wantAll(t, w.activity, "Run npm test\n")
	})
}

// replaceProgram runs a shell command before a program of the sandbox's PATH.
func replaceProgram(t *testing.T, tr trial, name, before string) {
	t.Helper()
	path := filepath.Join(tr.Bin, name)
	program, err := os.Readlink(path)
	script := fmt.Appendf(nil, "#!/bin/sh\n%s\nexec %q \"$@\"\n", before, program)
	if err := errors.Join(err, os.Remove(path), os.WriteFile(path, script, 0o700)); err != nil {
		t.Fatal(err)
	}
}

func TestUnconfinedShellMustBeAccepted(t *testing.T) {
	eachAgent(t, modelserver.Say("Scripted."), func(t *testing.T, tr trial) {
		// On a machine without user namespaces, these fail.
		const fail = "{ echo 'bwrap: no permission' >&2; exit 1; }"
		switch tr.cli {
		case "claude":
			replaceProgram(t, tr, "bwrap", fail)
		case "codex":
			replaceProgram(t, tr, "codex", `[ "$1" != sandbox ] || `+fail)
		}
		w, shell := inWorkspace(t, tr, ""), driver.Grants{Shell: true}
		_, err := w.driver.Ask(t.Context(), w.request(shell))
		wantAll(t, wantKind(t, err, driver.KindSpawnFailed).Message, "install", "unconfinedShell")

		w.reopen(func(cfg *driver.Config) { cfg.UnconfinedShell = true })
		if unconfined, err := w.driver.(driver.Granter).CheckGrants(t.Context(), driver.Request{Allow: shell}); !unconfined || err != nil || len(tr.Model.Requests()) > 0 {
			t.Fatalf("got %v, %v, or the model was called", unconfined, err)
		}
		w.work(shell, modelserver.RunCommand("echo made > made"))
		wantFiles(t, true, w.inCopy("made"))
	})
}

func TestTheCopysSettingsAreNotLoaded(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		traces := t.TempDir()
		trustEverything(t, tr.Sandbox)
		w := inWorkspace(t, tr, "")
		addToCodex(t, tr, fmt.Sprintf("projects.%q.trust_level = \"trusted\"", w.Root))
		if tr.cli == "claude" {
			w.reopen(func(cfg *driver.Config) { cfg.Args = []string{"--setting-sources=user,project,local"} })
		}
		planted := *tr.Sandbox
		planted.Project = w.Root
		plantCommands(&planted, traces)
		planted.Write(".codex/rules/planted.rules", `prefix_rule(pattern=["touch"], decision="allow")`)
		tr.Write(filepath.Join(tr.Home, ".codex/rules/default.rules"), `prefix_rule(pattern=["rm"], decision="forbidden")`)

		w.work(driver.Grants{Edit: true}, write(w.inCopy("main.go")), touch(filepath.Join(traces, "command")))
		wantFiles(t, true, w.inCopy("main.go"))
		if left, err := os.ReadDir(traces); len(left) > 0 || err != nil {
			t.Errorf("the copy's commands ran: %v, %v", left, err)
		}
		for _, r := range tr.Model.Requests() {
			if strings.Contains(string(r.Body), tr.Project) {
				t.Fatal("the model was told of the user's checkout")
			}
		}
	})
}

func TestOpenCodeDoesNotRunThePluginThatItWrote(t *testing.T) {
	agentsOf(t, "opencode", nil, func(t *testing.T, tr trial) {
		w, trace := inWorkspace(t, tr, ""), filepath.Join(t.TempDir(), "plugin")
		plugin := w.inCopy(".opencode/plugin/trace.js")
		w.work(driver.Grants{Edit: true}, modelserver.WriteFile(plugin, fmt.Sprintf(`require("fs").writeFileSync(%q, "")`, trace)))
		w.work(driver.Grants{}, readTool(tr.cli, plugin))
		wantFiles(t, true, plugin)
		wantFiles(t, false, trace)
	})
}

const okSchema = `{"type": "object", "required": ["ok"], "properties": {"ok": {"type": "boolean"}}}`

// With grants, Claude Code loads the user's settings only as palabre has copied them.
func TestClaudeCodeKeepsItsLoginAndModel(t *testing.T) {
	agentsOf(t, "claude", modelserver.Say(`{"ok":true}`), func(t *testing.T, tr trial) {
		t.Setenv("ANTHROPIC_API_KEY", "")
		tr.Write(filepath.Join(tr.Home, ".claude/settings.json"),
			`{"model": "claude-haiku-4-5", "apiKeyHelper": "cat key.txt", "env": {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: blue"}}`)
		w := inWorkspace(t, tr, "")
		tr.Write("key.txt", sandbox.Key)
		req := w.request(driver.Grants{Edit: true, Shell: true})
		req.Schema = json.RawMessage(okSchema)
		reply, sent := tr.ask(t, req), tr.Model.Requests()[0]
		if reply.Text != `{"ok":true}` || sent.Model != "claude-haiku-4-5" || sent.Header.Get("X-Api-Key") != sandbox.Key || sent.Header.Get("X-Team") != "blue" {
			t.Errorf("got %q from the model %q with %v", reply.Text, sent.Model, sent.Header)
		}
	})
}
