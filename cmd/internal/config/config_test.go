package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"palabre/engine/driver"
)

const oneAgent = `{"agents": {"a": {"type": "cli", "command": "x", "role": "critic"}}}`

func write(t testing.TB, path, content string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func parse(t *testing.T, source string) *Config {
	t.Helper()
	c, err := File{Path: "c.json", Data: []byte(source)}.Parse()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestFindTakesTheFirstPlace(t *testing.T) {
	dir, home := t.TempDir(), t.TempDir()
	if _, err := Find("", dir, home); !errors.Is(err, ErrNotFound) {
		t.Fatalf("no file: %v", err)
	}
	for _, path := range []string{
		filepath.Join(home, ".palabre", "chicane.config.json"), GlobalPath(home),
		filepath.Join(dir, "chicane.config.json"), filepath.Join(dir, FileName),
	} {
		file, err := Find("", dir, home)
		if err == nil && file.Path == path {
			t.Fatalf("found %s before it was written", path)
		}
		write(t, path, path)
		file, _ = Find("", dir, home)
		same(t, file, File{Path: path, Data: []byte(path), InProject: filepath.Dir(path) == dir})
	}
	write(t, filepath.Join(dir, "other.json"), "{}")
	for name, inProject := range map[string]bool{"other.json": false, "x/../" + FileName: true} {
		if file, err := Find(name, dir, home); err != nil || file.InProject != inProject {
			t.Errorf("--config %s: in project %v, error %v", name, file.InProject, err)
		}
	}
	if _, err := Find("typo.json", dir, home); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a mistyped --config: %v", err)
	}
}

func TestSyntaxErrorsGiveThePlaceAndTheFix(t *testing.T) {
	for source, want := range map[string]string{
		"":                              "c.json:1:1: the file is empty",
		"{\r\n  \"a\": 1,\r\n}":         "c.json:2:9: invalid JSON: a comma follows the last entry",
		"{\n  // note\n}":               "c.json:2:3: invalid JSON: comments are not allowed",
		`{"é": 'b'}`:                    `c.json:1:7: invalid JSON: unexpected '\''; use straight double quotes`,
		`{“a”: 1}`:                      `c.json:1:2: invalid JSON: unexpected '“'; use straight double quotes`,
		`{"a": "C:\Users"}`:             "c.json:1:11: invalid JSON: a backslash starts an unknown escape",
		"{\"a\": 1\n \"b\": 2}":         `c.json:2:2: invalid JSON: unexpected '"'; a comma or a colon is missing`,
		"{\"a\": {\n":                   "c.json:1:8: invalid JSON: the file ends too soon",
		"```json\n{}\n```":              "c.json:1:1: invalid JSON: unexpected '`'; remove the Markdown fence",
		`{"a": NaN}`:                    "c.json:1:7: invalid JSON: unexpected 'N'; put text in double quotes",
		"{}}":                           "c.json:1:3: invalid JSON: there is text after",
		"\n [1]":                        "c.json:2:2: a config must be a JSON object",
		"{\n\"agents\": {}}":            `c.json:2:11: "agents" must be an object`,
		"\ufeff" + `{"agents": ["a"]} `: `c.json:1:12: "agents" must be an object`,
	} {
		if _, err := (File{Path: "c.json", Data: []byte(source)}).Parse(); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q\n got %v\nwant %s", source, err, want)
		}
	}
}

func TestParseReadsUTF16(t *testing.T) {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff{\r\n\"outputDir\": \"décisions\",\r\n" + oneAgent[1:])) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	same(t, parse(t, string(data)).OutputDir, "décisions")
}

func TestOneBadValueSpoilsNothingElse(t *testing.T) {
	c := parse(t, `{
"language": 3, "relay": [],
"defaults": {"turns": "many", "agentA": "z", "agentB": "", "askAgents": [ ], "writer": "z", "mode": null},
"agents": {
  "z": {"type": "cli", "command": "old", "command": "z", "timeoutMs": 6e4, "maxOutputBytes": "big", "Args": 1},
  "bad": {"type": "cli", "args": "one two"}}}`)
	same(t, c.AgentNames(), []string{"z", "bad"})
	for key, want := range map[string]string{"agentA": `"z"`, "writer": `"z"`, "turns": `"many"`, "agentB": "", "askAgents": "", "mode": "", "x": ""} {
		if got, ok := c.Default(key); string(got) != want || ok != (want != "") {
			t.Errorf("Default(%s) = %s, %v", key, got, ok)
		}
	}
	same(t, c.Where("defaults", "turns"), "c.json:3:23")
	z, err := c.Resolve(t.Context(), "z", Overrides{})
	same(t, err, nil)
	same(t, z, driver.Config{Name: "z", Type: "cli", Command: "z", TimeoutMs: 60000})
	_, err = c.Resolve(t.Context(), "bad", Overrides{})
	same(t, err.Error(), `c.json:6:34: agents.bad.args cannot be "one two"; write a list of strings`)
	_, err = c.Resolve(t.Context(), "bat", Overrides{})
	same(t, err.Error(), `unknown agent "bat"; did you mean "bad"?`)
}

func TestResolveChoosesTheDriver(t *testing.T) {
	const codex = "exec --skip-git-repo-check --color never --sandbox read-only"
	const vibe = "--output text --trust --enabled-tools read --enabled-tools grep --prompt"
	for _, tt := range []struct{ name, kind, command, args, wantType, wantArgs string }{
		{"codex", "cli", "codex", codex, "codex", ""},
		{"mine", "cli", `C:\npm\Codex.CMD`, codex + " -", "codex", ""},
		{"codex", "cli", "codex", codex + " --oss", "cli", codex + " --oss"},
		{"codex", "cli", "wrapper", codex + " -", "cli", codex},
		{"codex", "cli-pty", "codex", codex, "cli-pty", codex},
		{"claude", "cli", "/opt/claude", "--print --output-format text --no-session-persistence", "claude", ""},
		{"claude", "cli", "claude", "", "cli", ""},
		{"opencode", "cli", "opencode", "run --pure", "opencode", ""},
		{"gemini", "cli", "gemini", "--output-format text", "gemini", ""},
		{"vibe", "cli", "vibe", "--output text --trust --prompt", "cli", vibe},
		{"mine", "cli", "vibe", "--output text --trust --prompt", "cli", "--output text --trust --prompt"},
	} {
		c := Config{Agents: []driver.Config{{Name: tt.name, Type: tt.kind, Command: tt.command, Args: strings.Fields(tt.args)}}}
		got, err := c.Resolve(t.Context(), tt.name, Overrides{})
		if err != nil || got.Type != tt.wantType || strings.Join(got.Args, " ") != tt.wantArgs || got.Command != tt.command {
			t.Errorf("%+v: got %s %s %q, %v", tt, got.Type, got.Command, got.Args, err)
		}
		same(t, c.Agents[0].Type, tt.kind)
	}
}

func TestOllamaAddressPrecedence(t *testing.T) {
	c := parse(t, `{"agents": {"o": {"type": "ollama", "baseUrl": "http://127.0.0.1:3/"}, "bare": {"type": "ollama"}}}`)
	for _, tt := range []struct{ agent, env, flag, want string }{
		{"bare", "", "", "http://localhost:11434"},
		{"o", "", "", "http://127.0.0.1:3"},
		{"o", "127.0.0.1:2", "", "http://127.0.0.1:2"},
		{"o", "127.0.0.1:2", "127.0.0.1:1", "http://127.0.0.1:1"},
	} {
		t.Setenv("OLLAMA_HOST", tt.env)
		got, err := c.Resolve(t.Context(), tt.agent, Overrides{OllamaURL: tt.flag, PullModels: true})
		if err != nil || got.BaseURL != tt.want || !got.AutoPullModel {
			t.Errorf("%+v: got %+v, %v", tt, got, err)
		}
	}
}

func TestOutputPath(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	usual := filepath.Join(dir, ".palabre")
	for written, want := range map[string]string{"": usual, " ": usual, ".": usual, "~/x": filepath.Join(dir, "~", "x"), elsewhere: elsewhere} {
		same(t, (&Config{OutputDir: written}).OutputPath(dir), want)
	}
	same(t, (*Config)(nil).OutputPath(dir), usual)
}
