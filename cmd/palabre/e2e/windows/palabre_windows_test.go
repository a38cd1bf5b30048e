//go:build e2e

package windows

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"palabre/engine/driver"
)

func TestDemo(t *testing.T) {
	s := newScene(t)
	s.wantIn(s.run(0, "demo"), "the replies are scripted", "Both agents declared agreement.")
}

func TestValidateAndTest(t *testing.T) {
	s := newScene(t)
	modes := filepath.Join(s.dir, ".palabre", "modes")
	for _, name := range []string{"signoff.yaml", "signoff.test.yaml"} {
		example, err := os.ReadFile("../../../../examples/" + name)
		s.check(err)
		s.write(modes, name, string(example))
	}
	s.run(0, "validate", "--strict")
	s.wantIn(s.run(0, "test"), "passed")

	s.write(modes, "short.yaml", "version: 1\nname: short\nstart: done\nphases:\n  done: {end: success}\n")
	s.write(modes, "short.test.yaml", "mode: short.yaml\ntests:\n  - name: is wrong\n    expect: {status: failed}\n")
	s.wantIn(s.run(1, "test"), "is wrong")
	s.write(modes, "broken.yaml", "version: 1\nname: broken\nstart: nowhere\nphases:\n  done: {end: success}\n")
	s.wantIn(s.run(1, "validate"), `.palabre\modes\broken.yaml:3:8`)
}

const npmShim = `@ECHO off
GOTO start
:find_dp0
SET dp0=%~dp0
EXIT /b
:start
SETLOCAL
CALL :find_dp0

IF EXIST "%dp0%\node.exe" (
  SET "_prog=%dp0%\node.exe"
) ELSE (
  SET "_prog=node"
  SET PATHEXT=%PATHEXT:;.JS;=;%
)

endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\node_modules\one\cli.js" %*
`

const pnpmShim = `@SETLOCAL
@IF NOT DEFINED NODE_PATH (
  @SET "NODE_PATH=C:\pnpm store"
) ELSE (
  @SET "NODE_PATH=C:\pnpm store;%NODE_PATH%"
)
@IF EXIST "%~dp0\node.exe" (
  "%~dp0\node.exe"  "%~dp0\global\two\cli.js" %*
) ELSE (
  @SET PATHEXT=%PATHEXT:;.JS;=;%
  node  "%~dp0\global\two\cli.js" %*
)
`

// awkward is what cmd.exe would change, or run.
const awkward = "Is \"a b\" 100% of %PATH%, !PATH! or ^C?\n& echo > ran | (déjà 🙂) \\\" C:\\dir\\"

const echoMode = `version: 1
name: echo
inputs: {text: {type: string}}
seats: {one: {}}
start: say
phases:
  say: {ask: seats.one, prompt: "{{ inputs.text }}", next: done}
  done: {end: success}
`

func TestDebateBehindShims(t *testing.T) {
	s := newScene(t)
	npmScript, pnpmScript := `node_modules\one\cli.js`, `global\two\cli.js`
	for name, content := range map[string]string{"one.cmd": npmShim, "two.CMD": pnpmShim, npmScript: "", pnpmScript: ""} {
		s.write(s.bin, name, content)
	}
	// Windows itself would take these for the programs, since it looks in the current folder first.
	s.write(s.dir, "one.js", "")
	s.write(s.dir, "agent.cmd", "@echo > ran\n")
	s.agents(map[string]driver.Config{"exe": asArgument("agent", "exe"), "npm": asArgument("one", "npm"), "pnpm": asArgument("two", "pnpm")})
	s.wantIn(s.run(0, "doctor"), "exe is available", " npm is available", "pnpm is available")

	s.write(s.dir, "echo.yaml", echoMode)
	for _, agent := range []string{"exe", "npm", "pnpm"} {
		s.run(0, "run", "--mode", "echo.yaml", "--seat", "one="+agent, "--text", awkward)
	}
	want := []call{
		{Args: []string{"exe", awkward}, NodePath: `D:\mine`},
		{Args: []string{"npm", awkward}, NodePath: `D:\mine`, Script: filepath.Join(s.bin, npmScript)},
		{Args: []string{"pnpm", awkward}, NodePath: `C:\pnpm store;D:\mine`, Script: filepath.Join(s.bin, pnpmScript)},
	}
	if diff := cmp.Diff(want, s.calls()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
	s.check(os.Remove(filepath.Join(s.dir, "calls")))

	s.run(0, "--subject", awkward, "--agent-a", "npm", "--agent-b", "pnpm", "--summary-agent", "exe", "--turns", "4")
	s.wantCalled("npm", "pnpm", "npm", "pnpm", "exe")
	s.wantIn(s.calls()[4].Args[1], awkward, "Scripted reply of npm.", "Scripted reply of pnpm.")
	s.wantIn(s.run(0, "history"), "npm", "pnpm")
	if exists(filepath.Join(s.dir, "ran")) {
		t.Error("cmd.exe has run something")
	}
}

func TestBatchFile(t *testing.T) {
	s := newScene(t)
	s.write(s.bin, "my tool.cmd", "@set MINE=1\n@\"%~dp0agent.exe\" %*\n")
	mode := func(args ...string) []string {
		list, err := json.Marshal(append([]string{"my tool"}, args...))
		s.check(err)
		s.write(s.dir, "tool.yaml", "version: 1\nname: tool\nseats: {one: {}}\nstart: first\nphases:\n"+
			"  first: {ask: seats.one, prompt: Go., next: work}\n  work: {run: "+string(list)+", next: done}\n"+
			"  done: {end: success, result: phases.work.stdout}\n")
		return []string{"run", "--mode", "tool.yaml", "--seat", "one=exe", "--trust-config"}
	}
	s.agents(map[string]driver.Config{
		"exe": onStdin("exe"), "script": asArgument("my tool", "script"), "python": {Command: filepath.Join(s.bin, "agent.py")},
	})
	s.write(s.bin, "agent.py", "print(1)\n")

	// What cannot start is named before anything is paid for.
	report := s.run(0, "doctor")
	s.wantIn(report, "cannot take an argument with a line break", `"promptMode": "stdin"`, "make its interpreter the command")
	if strings.Contains(report, "script is available") || strings.Contains(report, "python is available") {
		t.Errorf("doctor passes an agent that cannot start:\n%s", report)
	}
	s.wantIn(s.run(1, "--subject", "Why?", "--agent-a", "exe", "--agent-b", "script"), `"promptMode": "stdin"`)
	s.wantIn(s.run(1, mode("batch", "a & b")...), "cannot take an argument with the character &")
	s.wantCalled()

	args := []string{"batch", "two words", "", "a=b", "(x86)", `C:\my dir\`, "déjà"}
	s.run(0, mode(args...)...)
	s.wantCalled("exe", "batch")
	if got := s.calls()[1].Args; !slices.Equal(got, args) {
		t.Errorf("got %q, want %q", got, args)
	}
}

func TestATimeoutEndsTheWholeTree(t *testing.T) {
	s := newScene(t)
	s.agents(map[string]driver.Config{"hangs": onStdin("hangs"), "waits": onStdin("waits")})
	s.write(s.dir, "slow.yaml", `version: 1
name: slow
seats: {one: {}, two: {}}
start: hang
phases:
  hang: {ask: seats.one, prompt: Go., timeout: 10s, next: done, onError: wait}
  wait: {ask: seats.two, prompt: Go., next: done}
  done: {end: success}
`)
	run := s.command("run", "--mode", "slow.yaml", "--seat", "one=hangs", "--seat", "two=waits")
	var output strings.Builder
	run.Stdout, run.Stderr = &output, &output
	s.check(run.Start())
	// palabre still runs, so it is not its exit that ends the tree.
	s.await("the second agent is asked", func() bool { return slices.Contains(s.called(), "waits") })
	s.awaitEndOfTree()
	s.write(s.dir, "released", "")
	s.check(run.Wait())
	s.wantIn(output.String(), "timed out after 10s")
}

func TestKillAndResume(t *testing.T) {
	s := newScene(t)
	s.agents(map[string]driver.Config{"first": onStdin("first"), "hangs": onStdin("hangs")})
	run := s.command("--subject", "Why?", "--agent-a", "first", "--agent-b", "hangs", "--turns", "3", "--no-summary")
	s.check(run.Start())
	last := filepath.Join(s.dir, generations[len(generations)-1])
	s.await("the grandchild runs", func() bool { return exists(last) })
	if os.Remove(last) == nil {
		t.Fatal("a file that is held open was deleted, so the end of the tree cannot be seen")
	}
	var listed struct{ Sessions []struct{ ID, Status string } }
	s.check(json.Unmarshal([]byte(s.run(0, "sessions", "--json")), &listed))
	if len(listed.Sessions) != 1 || listed.Sessions[0].Status != "running" {
		t.Fatalf("the runs are %v", listed.Sessions)
	}
	id := listed.Sessions[0].ID
	s.wantIn(s.run(1, "resume", id, "--yes"), "another process is running it")

	s.check(run.Process.Kill())
	_ = run.Wait() // it was killed
	s.awaitEndOfTree()
	s.wantCalled("first", "hangs")

	s.write(s.dir, "released", "")
	s.run(0, "resume", id, "--yes")
	s.wantCalled("first", "hangs", "hangs", "first")
	s.wantIn(s.calls()[2].Stdin, "Scripted reply of first.")
	s.wantIn(s.run(0, "show", id), "Scripted reply of hangs.")
}

func TestConcurrentConfigWrites(t *testing.T) {
	s := newScene(t)
	agents := map[string]driver.Config{}
	for i := range 12 {
		agents[fmt.Sprint("agent", i)] = onStdin("unused")
	}
	s.agents(agents)
	path := filepath.Join(s.home, configFile)
	for _, role := range []string{"scout", "reviewer", "architect"} {
		var group sync.WaitGroup
		for name := range agents {
			// Readers take no lock, so a writer may meet the file open, and a reader may meet it being renamed.
			for _, args := range [][]string{{"agent-role", name, role}, {"agents"}} {
				group.Go(func() {
					if output, err := s.command(args...).CombinedOutput(); err != nil {
						t.Errorf("palabre %q: %v\n%s", args, err, output)
					}
				})
			}
		}
		group.Wait()
		data, err := os.ReadFile(path)
		s.check(err)
		var stored struct{ Agents map[string]driver.Config }
		s.check(json.Unmarshal(data, &stored))
		for name := range agents {
			if got := stored.Agents[name].Role; got != role {
				t.Errorf("%s has the role %q, want %q", name, got, role)
			}
		}
	}
}

// Chance seldom brings a reader and a rename together, so this test does.
func TestAWriteWaitsForAReader(t *testing.T) {
	s := newScene(t)
	s.agents(map[string]driver.Config{"one": onStdin("unused")})
	path := filepath.Join(s.home, configFile)
	reader, err := os.Open(path)
	s.check(err)
	defer reader.Close()
	write := s.command("agent-role", "one", "scout")
	var output strings.Builder
	write.Stdout, write.Stderr = &output, &output
	s.check(write.Start())
	s.await("the new config is ready to be renamed", func() bool {
		temporary, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*.tmp"))
		return len(temporary) > 0
	})
	time.Sleep(50 * time.Millisecond)
	s.check(reader.Close())
	if err := write.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}
	s.wantIn(s.run(0, "agents"), "scout")
}
