package bans

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"palabre/engine/driver"
	"palabre/engine/internal/proc"
)

// A cloned project chooses these settings. Each of its rules must stay one argument that only denies.
func FuzzClaudeSettings(f *testing.F) {
	f.Add(`{"permissions": {"deny": ["Read(./a (b)/**)", "Bash(rm:*)"], "ask": ["Edit(//etc/*)", "Read(~/x)"]}} // a comment`)
	f.Add(`{"hooks": {"PreToolUse": [{"matcher": "Read|Gl.*", "hooks": [{"type": "command", "command": "x"}]}]}, "sandbox": {"filesystem": {"denyRead": ["."]}}}`)
	dir, private := f.TempDir(), f.TempDir()
	cmd := proc.Command{Dir: dir, Env: []string{"CLAUDE_CONFIG_DIR=" + f.TempDir()}}
	if err := errors.Join(os.Mkdir(filepath.Join(dir, ".claude"), 0o700), os.Mkdir(filepath.Join(dir, ".git"), 0o700)); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, settings string) {
		if err := os.WriteFile(filepath.Join(dir, ".claude", "settings.json"), []byte(settings), 0o600); err != nil {
			t.Fatal(err)
		}
		read, carried := OfClaude(cmd), CarryClaude(cmd, nil, ClaudeTools, NewCopy(&driver.Workspace{Root: private, Origin: dir}, private))
		if len(carried.Rules) < len(read.Rules) {
			t.Errorf("%q is carried as %q", read.Rules, carried.Rules)
		}
		for _, arg := range ClaudeArgs(append(read.Rules, carried.Rules...), read.ProjectHooks) {
			_, pattern, _ := strings.Cut(arg, "(")
			if !strings.HasPrefix(arg, "--disallowedTools=") || strings.Contains(strings.TrimSuffix(pattern, ")"), ")") {
				t.Errorf("the argument %q", arg)
			}
		}
	})
}

// TOML's quoted strings have the escapes of JSON, and neither kind of string may hold a control character.
func FuzzTOMLString(f *testing.F) {
	for _, seed := range []string{`C:\a "b"`, "it's", "a\nb", "a\x01", "'\a\v\x7f", "'\U000e0001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			t.Skip()
		}
		written := TOML(s)
		read, literal := written[1:len(written)-1], written[0] == '\'' && strings.Count(written, "'") == 2
		if !literal && json.Unmarshal([]byte(written), &read) != nil || read != s || strings.ContainsFunc(written, unicode.IsControl) {
			t.Errorf("%q is written as %q", s, written)
		}
	})
}
