//go:build e2e

package windows

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"palabre/engine/driver"
)

// patience is how long a test waits for what must happen.
const patience = time.Minute

// palabre is the program under test. Wine has no Go, so it is built beforehand there.
var palabre = os.Getenv("PALABRE_E2E_EXE")

func TestMain(m *testing.M) {
	var err error
	switch name := filepath.Base(os.Args[0]); {
	case name == "agent.exe", name == "node.exe":
		err = standIn(name == "node.exe")
	case palabre == "":
		err = buildAndRun(m)
	default:
		m.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func buildAndRun(m *testing.M) error {
	dir, err := os.MkdirTemp("", "palabre")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	palabre = filepath.Join(dir, "palabre.exe")
	if output, err := exec.Command("go", "build", "-o", palabre, "palabre/cmd/palabre").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	m.Run()
	return nil
}

// A scene is a project, a home, and a PATH that holds only the stand-ins. Each of their paths has a space.
type scene struct {
	*testing.T
	dir, home, bin string
}

func newScene(t *testing.T) scene {
	root := t.TempDir()
	s := scene{t, filepath.Join(root, "my project"), filepath.Join(root, "Zoé Martin"), filepath.Join(root, "Program Files (x86)")}
	for _, dir := range []string{s.dir, s.home, s.bin} {
		s.check(os.Mkdir(dir, 0o700))
	}
	self, err := os.Executable()
	s.check(err)
	program, err := os.ReadFile(self)
	s.check(err)
	for _, name := range []string{"agent.exe", "node.exe"} {
		s.check(os.WriteFile(filepath.Join(s.bin, name), program, 0o700))
	}
	return s
}

func (s scene) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// write makes a file as Windows has them, with CRLF.
func (s scene) write(dir, name, content string) {
	path := filepath.Join(dir, name)
	s.check(os.MkdirAll(filepath.Dir(path), 0o700))
	s.check(os.WriteFile(path, []byte(strings.ReplaceAll(content, "\n", "\r\n")), 0o600))
}

const configFile = `.palabre\palabre.config.json`

// agents writes the user's config.
func (s scene) agents(agents map[string]driver.Config) {
	for name, agent := range agents {
		agent.Type, agent.Role = "cli", "critic"
		agents[name] = agent
	}
	data, err := json.Marshal(struct {
		Agents map[string]driver.Config `json:"agents"`
	}{agents})
	s.check(err)
	s.write(s.home, configFile, string(data))
}

func onStdin(name string) driver.Config {
	return driver.Config{Command: "agent", Args: []string{name, "-"}}
}

func asArgument(command, name string) driver.Config {
	return driver.Config{Command: command, Args: []string{name}, PromptMode: "argument"}
}

func (s scene) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), palabre, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{
		"PATH=" + s.bin, "PATHEXT=.COM;.EXE;.BAT;.CMD;.JS", "USERPROFILE=" + s.home, "LOCALAPPDATA=" + s.home, "TMP=" + s.home,
		`NODE_PATH=D:\mine`, "OLLAMA_HOST=127.0.0.1:1",
	}
	return cmd
}

// run returns all that palabre prints, and wants that exit code.
func (s scene) run(code int, args ...string) string {
	s.Helper()
	cmd := s.command(args...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		s.Fatalf("palabre %q: got %v, want exit code %d\n%s", args, err, code, output)
	}
	return string(output)
}

func (s scene) wantIn(output string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			s.Errorf("%q is not in:\n%s", part, output)
		}
	}
}

func (s scene) calls() (calls []call) {
	log, _ := os.ReadFile(filepath.Join(s.dir, "calls")) // there is none before the first call
	for line := range strings.Lines(string(log)) {
		var c call
		if json.Unmarshal([]byte(line), &c) == nil { // the last line may be under way
			calls = append(calls, c)
		}
	}
	return calls
}

func (s scene) called() (names []string) {
	for _, c := range s.calls() {
		names = append(names, c.Args[0])
	}
	return names
}

func (s scene) wantCalled(names ...string) {
	s.Helper()
	if got := s.called(); !slices.Equal(got, names) {
		s.Fatalf("the calls are %q, want %q", got, names)
	}
}

func (s scene) await(what string, done func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain until %s", what)
		}
	}
}

// awaitEndOfTree rests on this: Windows deletes no file that a process holds open, and none that was never made.
func (s scene) awaitEndOfTree() {
	s.Helper()
	for _, name := range generations {
		s.await(name+" is made and let go", func() bool { return os.Remove(filepath.Join(s.dir, name)) == nil })
	}
}
