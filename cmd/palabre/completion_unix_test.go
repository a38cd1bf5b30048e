//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
)

// TestCompletionInShells presses Tab in each real shell that is installed, and reads the arguments that the line then has.
func TestCompletionInShells(t *testing.T) {
	// Once the words are complete, Ctrl+A goes back to put `note` before them.
	const note = `sh -c 'echo "$*" >> noted'`
	// The bash 3 of macOS can neither hold back a space nor keep file names out.
	needCompopt := [][2]string{
		{"ask --seat pan\tcodex,cla\t", "ask --seat panel=codex,claude"},
		{"debate --turns plan\t", "debate --turns plan"},
	}
	cases := [][2]string{
		{"resu\t", "resume"},
		{"debate 'two words' --no-earl\t", "debate two words --no-early-stop"},
		{"ask --agents codex cla\t", "ask --agents codex claude"},
		{"show x --format=ht\t", "show x --format=html"},
		{"debate --files plan\t", "debate --files plan of mine.txt"},
		{"debate --config=plan\t", "debate --config=plan of mine.txt"},
	}
	for name, shell := range map[string]struct {
		flags []string
		load  string
	}{
		"bash": {[]string{"--norc", "--noprofile"}, `eval "$(palabre completion bash)"`},
		"zsh":  {[]string{"-f"}, `bindkey -e; autoload -U compinit; compinit -u -D; eval "$(palabre completion zsh)"`},
		"fish": {[]string{"--no-config", "--private"}, `palabre completion fish | source`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(name); err != nil {
				t.Skip(err)
			}
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "plan of mine.txt"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			cmd := exec.Command(name, shell.flags...)
			// The first folder of the tests' PATH holds palabre.
			cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "TERM=dumb", "PATH=" + filepath.SplitList(os.Getenv("PATH"))[0] + ":/usr/bin:/bin"}
			terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _, _, _ = terminal.Close(), cmd.Process.Kill(), cmd.Wait() }()
			go func() { _, _ = io.Copy(io.Discard, terminal) }()

			lines := 0
			enter := func(keys string) string {
				if _, err := io.WriteString(terminal, keys+"\r"); err != nil {
					t.Fatal(err)
				}
				lines++
				for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
					noted, _ := os.ReadFile(filepath.Join(dir, "noted"))
					if all := strings.Split(string(noted), "\n"); len(all) > lines {
						return all[lines-1]
					}
				}
				t.Fatalf("the shell never ran %q", keys)
				return ""
			}
			enter(shell.load + "; " + note)
			cases := cases
			if name != "bash" || exec.Command(name, "-c", "type compopt").Run() == nil {
				cases = slices.Concat(cases, needCompopt)
			}
			for _, c := range cases {
				if got := enter("palabre " + c[0] + "\x01" + note + " "); got != c[1] {
					t.Errorf("%q became %q, want %q", c[0], got, c[1])
				}
			}
		})
	}
}
