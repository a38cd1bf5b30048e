//go:build e2e

// Package sandbox runs pinned copies of the real agent CLIs, and palabre with them, apart from the
// user's own: an environment made from nothing, a scratch home, a made-up key, and every address on loopback.
package sandbox

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"palabre/cmd/palabre/e2e/modelserver"
)

// Key is the made-up key that every CLI is given.
const Key = "made-up-key-for-a-scripted-model"

// hostTools are the only programs of this machine on a sandbox's PATH, which so holds no agent of the user's.
var hostTools = strings.Fields("sh bash env git cat ls touch sleep grep rg ps uname which readlink rm bwrap socat go npm")

// A Sandbox is a home, a project and a model server.
type Sandbox struct {
	Model *modelserver.Server
	// Home holds .claude, .codex, .gemini and .config/opencode. Project is where commands run. Bin is the PATH.
	Home, Project, Bin string
	// Env is the whole environment of a command. A later pair replaces an earlier one.
	Env []string

	t testing.TB
}

// New makes a sandbox with the given CLIs on its PATH, talking to a model that follows script.
// It skips the test when one of them was not selected.
func New(t testing.TB, script modelserver.Script, clis ...string) *Sandbox {
	t.Helper()
	skipUnselected(t, clis)
	// Not t.TempDir: the CLIs put sockets here, whose paths must be short.
	root, err := os.MkdirTemp("", "e2e")
	if err == nil {
		t.Cleanup(func() { os.RemoveAll(root) })
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		t.Fatal(err)
	}
	s := &Sandbox{
		Model: modelserver.Start(t, script), t: t,
		Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"), Bin: filepath.Join(root, "bin"),
	}
	temp := filepath.Join(root, "tmp")
	for _, dir := range []string{s.Project, s.Bin, temp, filepath.Join(s.Home, ".claude")} {
		s.check(os.MkdirAll(dir, 0o700))
	}
	s.fillPath(clis)
	s.setEnvironment(temp)
	s.configure()
	return s
}

func (s *Sandbox) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *Sandbox) fillPath(clis []string) {
	for _, name := range hostTools {
		if path, err := exec.LookPath(name); err == nil {
			s.check(os.Symlink(path, filepath.Join(s.Bin, name)))
		}
	}
	if len(clis) == 0 {
		return
	}
	// The node on PATH may be a version manager's script, which needs the user's home.
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	s.check(err)
	s.check(os.Symlink(strings.TrimSpace(string(node)), filepath.Join(s.Bin, "node")))
	for _, name := range clis {
		program, err := install(name)
		s.check(err)
		s.check(os.Symlink(program, filepath.Join(s.Bin, name)))
	}
}

func (s *Sandbox) setEnvironment(temp string) {
	// Whatever a CLI wants from beyond loopback goes to this proxy, which refuses it.
	wall := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "the sandbox has no network", http.StatusForbidden)
	}))
	s.t.Cleanup(wall.Close)
	s.Env = []string{
		"PATH=" + s.Bin, "HOME=" + s.Home, "TMPDIR=" + temp, "XDG_RUNTIME_DIR=" + temp,
		"LANG=C.UTF-8", "TERM=xterm-256color", "TZ=UTC", "SHELL=/bin/sh",
		"HTTP_PROXY=" + wall.URL, "HTTPS_PROXY=" + wall.URL, "NO_PROXY=127.0.0.1,localhost", "npm_config_offline=true",
		"OLLAMA_HOST=" + wall.URL, "SCRIPTED_KEY=" + Key,

		"ANTHROPIC_BASE_URL=" + s.Model.URL, "ANTHROPIC_API_KEY=" + Key, "CLAUDE_CONFIG_DIR=" + filepath.Join(s.Home, ".claude"),
		"CLAUDE_CODE_TMPDIR=" + temp, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",

		"CODEX_HOME=" + filepath.Join(s.Home, ".codex"),

		"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		"OPENCODE_DISABLE_DEFAULT_PLUGINS=1",

		"GOOGLE_GEMINI_BASE_URL=" + s.Model.URL, "GEMINI_API_KEY=" + Key,
	}
}

func (s *Sandbox) configure() {
	s.Write(filepath.Join(s.Home, ".codex", "config.toml"), fmt.Sprintf(`model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.daemon_auto_start = false
model_providers.scripted = {name = "scripted", base_url = "%s/v1", env_key = "SCRIPTED_KEY", wire_api = "responses"}
`, s.Model.URL))
	s.Write(filepath.Join(s.Home, ".config", "opencode", "config.json"), fmt.Sprintf(`{
  "model": "scripted/first", "enabled_providers": ["scripted"],
  "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "models": {"first": {}, "second": {}},
    "options": {"baseURL": "%s/v1", "apiKey": "{env:SCRIPTED_KEY}"}}}
}`, s.Model.URL))
	s.ConfigureGemini("")
}

// ConfigureGemini writes the user's Gemini settings with more members, each followed by a comma.
func (s *Sandbox) ConfigureGemini(members string) {
	s.Write(filepath.Join(s.Home, ".gemini", "settings.json"), `{`+members+`
  "security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"},
  "privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}
}`)
}

// Write writes a file and the folders above it. A relative path is in the project.
func (s *Sandbox) Write(path, content string) {
	s.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Project, path)
	}
	s.check(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
}

// Enter gives this process the sandbox's environment and directory until the test ends, for a
// test that calls a driver or Relay directly. Such a test cannot be parallel.
func (s *Sandbox) Enter() {
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		s.t.Setenv(name, "") // so that it comes back
		s.check(os.Unsetenv(name))
	}
	for _, pair := range s.Env {
		name, value, _ := strings.Cut(pair, "=")
		s.t.Setenv(name, value)
	}
	s.t.Chdir(s.Project)
}

// Command prepares a program of the sandbox's PATH, or "palabre", to run in the project.
func (s *Sandbox) Command(name string, args ...string) *exec.Cmd {
	s.t.Helper()
	path := filepath.Join(s.Bin, name)
	if name == "palabre" {
		path = Palabre(s.t)
	}
	cmd := exec.CommandContext(s.t.Context(), path, args...)
	cmd.Dir, cmd.Env = s.Project, s.Env
	return cmd
}

// A Result is what a command left.
type Result struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs Command to its end, with an empty stdin.
func (s *Sandbox) Run(name string, args ...string) Result {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd := s.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Palabre returns the path of the binary, built from this checkout. Call it before Enter.
func Palabre(t testing.TB) string {
	t.Helper()
	dir, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "palabre")
}

var build = sync.OnceValues(func() (string, error) {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", err
	}
	return inCache(fmt.Sprintf("palabre-%.4x", sha256.Sum256(module)), func(dir string) error {
		return Tool("go", "build", "-o", dir, "palabre/cmd/palabre")
	})
})
