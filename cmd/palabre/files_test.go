package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// These commands and programs do on every system what a story would otherwise ask of a shell.
func init() {
	commands["replace"] = replace
	commands["append"] = appendTo
	commands["list"] = list
	commands["print"] = printFiles
	commands["modified"] = modified
	commands["slashes"] = slashes
	// `note FILE` adds a line to the file. `printenv NAME` prints a variable.
	programs["note"] = func() { appendText(os.Args[1], "noted\n") }
	programs["printenv"] = func() { fmt.Println(os.Args[1] + "=" + os.Getenv(os.Args[1])) }
}

// replace changes a text wherever a file has it, and fails if that is nowhere: `replace FILE OLD NEW`.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	content := ts.ReadFile(args[0])
	if !strings.Contains(content, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, args[1], args[2])), 0o600))
}

// appendTo adds a text to a file, which it makes if need be. It takes Go's escapes, such as \n: `append FILE TEXT [TIMES]`.
func appendTo(ts *testscript.TestScript, _ bool, args []string) {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[1], `"`, `\"`) + `"`)
	ts.Check(err)
	if len(args) > 2 {
		times, err := strconv.Atoi(args[2])
		ts.Check(err)
		text = strings.Repeat(text, times)
	}
	appendText(ts.MkAbs(args[0]), text)
}

// list prints the names in a folder.
func list(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	for _, entry := range entries {
		fmt.Fprintln(ts.Stdout(), entry.Name())
	}
}

// printFiles prints the files that match a pattern.
func printFiles(ts *testscript.TestScript, _ bool, args []string) {
	paths, _ := filepath.Glob(ts.MkAbs(args[0]))
	if len(paths) == 0 {
		ts.Fatalf("no file matches %s", args[0])
	}
	for _, path := range paths {
		fmt.Fprint(ts.Stdout(), ts.ReadFile(path))
	}
}

// modified sets the time of a file: `modified FILE 2026-01-02T03:04:00Z`.
func modified(ts *testscript.TestScript, _ bool, args []string) {
	at, err := time.Parse(time.RFC3339, args[1])
	ts.Check(err)
	ts.Check(os.Chtimes(ts.MkAbs(args[0]), at, at))
}

// slashes makes Windows' paths look like the others, in what the last command printed and in $WORK.
func slashes(ts *testscript.TestScript, _ bool, _ []string) {
	forward := strings.NewReplacer(`\\`, "/", `\`, "/") // JSON doubles them
	stdout, stderr := ts.ReadFile("stdout"), ts.ReadFile("stderr")
	fmt.Fprint(ts.Stdout(), forward.Replace(stdout))
	fmt.Fprint(ts.Stderr(), forward.Replace(stderr))
	ts.Setenv("WORK", filepath.ToSlash(ts.Getenv("WORK")))
}
