package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["only-installed"] = onlyInstalled
	commands["ollama-has"] = ollamaHas
	commands["answering"] = answering
}

// onlyInstalled makes the named programs the only agents on PATH. They fail if they are run.
func onlyInstalled(ts *testscript.TestScript, _ bool, names []string) {
	self, err := exec.LookPath("palabre")
	ts.Check(err)
	bin, err := os.MkdirTemp(ts.Getenv("HOME"), "bin")
	ts.Check(err)
	ts.Check(linkProgram(self, filepath.Join(bin, "palabre"+ts.Getenv("exe"))))
	for _, name := range names {
		ts.Check(os.WriteFile(filepath.Join(bin, name+ts.Getenv("exe")), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	}
	ts.Setenv("PATH", bin+string(os.PathListSeparator)+filepath.Join(ts.Getenv("WORK"), ".tools"))
}

// linkProgram gives a program another path. Windows lets few users make a symbolic link, and deletes no name of a program that runs.
func linkProgram(program, path string) error {
	if runtime.GOOS != "windows" {
		return os.Symlink(program, path)
	}
	data, err := os.ReadFile(program)
	return errors.Join(err, os.WriteFile(path, data, 0o700))
}

// ollamaHas points OLLAMA_HOST at a server that lists the named models.
func ollamaHas(ts *testscript.TestScript, _ bool, names []string) {
	var models []map[string]string
	for _, name := range names {
		models = append(models, map[string]string{"name": name})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"models": models})
	}))
	ts.Defer(server.Close)
	ts.Setenv("OLLAMA_HOST", server.URL)
}

// answering runs palabre on a terminal and types one line: `answering yes agents`.
// What the terminal showed becomes stdout.
func answering(ts *testscript.TestScript, mustFail bool, args []string) {
	cmd := exec.Command("palabre", args[1:]...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range []string{"HOME", "PATH", "OLLAMA_HOST", "GOCOVERDIR"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	terminal, err := pty.Start(cmd)
	ts.Check(err)
	defer terminal.Close()
	_, err = io.WriteString(terminal, args[0]+"\n")
	ts.Check(err)
	shown, _ := io.ReadAll(terminal) // ends with an error when the program leaves
	_, _ = ts.Stdout().Write(bytes.ReplaceAll(shown, []byte("\r"), nil))
	if err := cmd.Wait(); (err != nil) != mustFail {
		ts.Fatalf("palabre ended with: %v", err)
	}
}
