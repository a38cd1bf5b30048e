package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// programs are put on the PATH of every story. Other test files add their stand-ins in init.
var programs = map[string]func(){"palabre": main}

// commands extend the script language. Other test files add theirs in init.
var commands = map[string]func(*testscript.TestScript, bool, []string){"status": status}

// hostTools are the only programs of this machine that a story can start,
// so that no story ever reaches a real, paid agent. On Windows there are none.
var hostTools = []string{"sh", "cat", "sleep", "git", "env", "ls", "head", "wc", "grep", "sed", "kill", "touch", "mkfifo", "mkdir", "rm", "ln", "chmod"}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// TestStories runs testdata/<topic>/*.txtar.
func TestStories(t *testing.T) {
	topics, err := filepath.Glob("testdata/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		if stories, _ := filepath.Glob(filepath.Join(topic, "*.txtar")); len(stories) == 0 {
			continue
		}
		t.Run(filepath.Base(topic), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir: topic, Setup: isolate, Cmds: commands, UpdateScripts: *update, RequireExplicitExec: true,
			})
		})
	}
}

// isolate gives a story a home and a PATH of its own, and an Ollama address where nothing listens.
func isolate(env *testscript.Env) error {
	home, tools := filepath.Join(env.WorkDir, ".home"), filepath.Join(env.WorkDir, ".tools")
	if err := errors.Join(os.MkdirAll(home, 0o700), os.Mkdir(tools, 0o700)); err != nil {
		return err
	}
	for _, name := range hostTools {
		if path, err := exec.LookPath(name); err == nil && runtime.GOOS != "windows" {
			if err := os.Symlink(path, filepath.Join(tools, name)); err != nil {
				return err
			}
		}
	}
	project, err := filepath.Abs("../..")
	if err != nil {
		return err
	}
	testPrograms := filepath.SplitList(env.Getenv("PATH"))[0]
	env.Setenv("PATH", testPrograms+string(os.PathListSeparator)+tools)
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("LOCALAPPDATA", filepath.Join(home, ".cache"))
	env.Setenv("PROJECT", project)
	env.Setenv("OLLAMA_HOST", "127.0.0.1:1")
	env.Setenv("TZ", "UTC")
	return nil
}

// status runs a program and checks its exact exit code: `status 75 palabre run ...`.
func status(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status CODE program [args...]")
	}
	code := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}
