//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/term"
)

func init() {
	programs["gated-agent"] = gatedAgent
	commands["terminal"] = openTerminal
	commands["see"] = see
	commands["type"] = typeText
	commands["paste"] = pasteFile
	commands["press"] = pressKeys
	commands["resize"] = resizeTerminal
	commands["leaves"] = leaves
}

// gatedAgent writes the start of a reply, and the rest once the file <name>.go-on exists.
func gatedAgent() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	fmt.Printf("Scripted **opening** of %s.\n", os.Args[1])
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(os.Args[1] + ".go-on"); err == nil {
			break
		}
	}
	fmt.Printf("\nScripted ending of %s.\n", os.Args[1])
}

// A terminal is an emulated one, which answers no query.
type terminal struct {
	keyboard, device *os.File
	mode             *term.State
	cmd              *exec.Cmd
	// changed has a value when there is new output, and is closed at its end.
	changed chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	raw    bytes.Buffer
}

var terminals sync.Map // by story

func terminalOf(ts *testscript.TestScript) *terminal {
	t, open := terminals.Load(ts)
	if !open {
		ts.Fatalf("no terminal is open")
	}
	return t.(*terminal)
}

func sizeOf(ts *testscript.TestScript, spelled string) *pty.Winsize {
	var size pty.Winsize
	_, err := fmt.Sscanf(spelled, "%dx%d", &size.Cols, &size.Rows)
	ts.Check(err)
	return &size
}

// openTerminal starts a program on a terminal: `terminal 80x24 [NAME=value...] program [args...]`.
func openTerminal(ts *testscript.TestScript, _ bool, args []string) {
	keyboard, device, err := pty.Open()
	ts.Check(err)
	size := sizeOf(ts, args[0])
	ts.Check(pty.Setsize(keyboard, size))
	t := &terminal{keyboard: keyboard, device: device, changed: make(chan struct{}, 1), screen: vt.NewEmulator(int(size.Cols), int(size.Rows))}
	t.mode, err = term.GetState(int(device.Fd()))
	ts.Check(err)

	t.cmd = exec.Command("/usr/bin/env", args[1:]...)
	t.cmd.Env = []string{"TERM=xterm-256color"}
	for _, name := range []string{"PATH", "HOME", "OLLAMA_HOST", "TZ", "GOCOVERDIR", "GORACE"} {
		t.cmd.Env = append(t.cmd.Env, name+"="+ts.Getenv(name))
	}
	t.cmd.Dir, t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = ts.MkAbs("."), device, device, device
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	ts.Check(t.cmd.Start())
	go func() { _, _ = io.Copy(io.Discard, t.screen) }()
	go func() {
		defer close(t.changed)
		_, _ = io.Copy(t, keyboard) // it ends with an error when the other side closes
	}()
	terminals.Store(ts, t)
	ts.Defer(func() {
		_ = t.cmd.Process.Kill() // it has usually ended
		device.Close()
		keyboard.Close()
		terminals.Delete(ts)
	})
}

func (t *terminal) Write(output []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.raw.Write(output)
	select {
	case t.changed <- struct{}{}:
	default:
	}
	return t.screen.Write(output)
}

// text is the scrollback, then the screen.
func (t *terminal) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []string
	for _, line := range t.screen.Scrollback().Lines() {
		lines = append(lines, line.String())
	}
	lines = append(lines, strings.Split(t.screen.String(), "\n")...)
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n") + "\n"
}

// see waits until the terminal shows something that matches a pattern or, after !, nothing.
func see(ts *testscript.TestScript, negated bool, args []string) {
	t, pattern := terminalOf(ts), regexp.MustCompile("(?m)"+args[0])
	for deadline := time.After(time.Minute); pattern.MatchString(t.text()) == negated; {
		select {
		case <-t.changed:
		case <-deadline:
			ts.Fatalf("the terminal shows:\n%s", t.text())
		}
	}
}

func (t *terminal) send(ts *testscript.TestScript, input string) {
	_, err := t.keyboard.WriteString(input)
	ts.Check(err)
}

// typeText types its argument and then presses the keys that follow: `type '/quit' enter`.
func typeText(ts *testscript.TestScript, _ bool, args []string) {
	terminalOf(ts).send(ts, args[0])
	pressKeys(ts, false, args[1:])
}

func pasteFile(ts *testscript.TestScript, _ bool, args []string) {
	terminalOf(ts).send(ts, "\x1b[200~"+strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r")+"\x1b[201~")
}

func pressKeys(ts *testscript.TestScript, _ bool, names []string) {
	keys := map[string]string{
		"enter": "\r", "tab": "\t", "esc": "\x1b", "space": " ", "backspace": "\x7f", "up": "\x1b[A", "down": "\x1b[B", "left": "\x1b[D",
		"ctrl+c": "\x03", "ctrl+d": "\x04", "ctrl+j": "\n",
	}
	for _, name := range names {
		if keys[name] == "" {
			ts.Fatalf("there is no key %q", name)
		}
		terminalOf(ts).send(ts, keys[name])
	}
}

func resizeTerminal(ts *testscript.TestScript, _ bool, args []string) {
	t, size := terminalOf(ts), sizeOf(ts, args[0])
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(int(size.Cols), int(size.Rows))
	ts.Check(pty.Setsize(t.keyboard, size))
}

// ownSequences are all that palabre may send: styles, moves, erasures, and the modes that bubbletea sets.
var ownSequences = regexp.MustCompile(`\x1b\[([0-9;]*m|\d*[AJK]|\?(25|2004|1002|1003|1006)[hl])`)

// leaves waits for an exit code, and checks that the terminal was sent no query or foreign sequence and is
// left as it was found. What it shows becomes stdout, and the bytes that it was sent the file `sent`.
func leaves(ts *testscript.TestScript, _ bool, args []string) {
	t := terminalOf(ts)
	defer time.AfterFunc(time.Minute, func() { _ = t.cmd.Process.Kill() }).Stop()
	_ = t.cmd.Wait() // the exit code tells
	// Some systems revoke a terminal when its session ends; there is then no mode to compare.
	if mode, err := term.GetState(int(t.device.Fd())); err == nil && *mode != *t.mode {
		ts.Fatalf("the terminal's mode was not restored")
	}
	ts.Check(t.device.Close())
	for range t.changed {
		continue
	}
	fmt.Fprint(ts.Stdout(), t.text())
	ts.Check(os.WriteFile(ts.MkAbs("sent"), t.raw.Bytes(), 0o600))
	rest := ownSequences.ReplaceAllString(t.raw.String(), "")
	foreign := strings.IndexAny(rest, "\x1b\a\u009b\u009d")
	switch code := strconv.Itoa(t.cmd.ProcessState.ExitCode()); {
	case code != args[0]:
		ts.Fatalf("exit code %s, want %s; the terminal shows:\n%s", code, args[0], t.text())
	case foreign >= 0:
		ts.Fatalf("the terminal was sent %.30q", rest[foreign:])
	case t.screen.CursorHidden():
		ts.Fatalf("the cursor is left hidden")
	}
}
