package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { commands["follow"] = follow }

// follow does what a page of the docs tells its reader to: `follow PAGE`.
// A block with file=PATH is saved there, or applied to that file when it is a diff. In a console block,
// each command must print the lines under it, where ... stands for anything; one with no lines must succeed.
func follow(ts *testscript.TestScript, _ bool, args []string) {
	blocks := regexp.MustCompile("(?ms)^```(\\w+)(?: file=(\\S+))?\n(.*?)^```$").FindAllStringSubmatch(ts.ReadFile(args[0]), -1)
	typed := 0
	for _, block := range blocks {
		language, path, body := block[1], block[2], block[3]
		switch {
		case language == "console":
			for _, step := range strings.Split("\n"+body, "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				typeCommand(ts, command, strings.TrimSpace(shown))
				typed++
			}
		case path != "":
			if language == "diff" {
				body = applyDiff(ts, ts.ReadFile(path), body)
			}
			ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(path)), 0o700))
			ts.Check(os.WriteFile(ts.MkAbs(path), []byte(body), 0o600))
		}
	}
	if typed == 0 {
		ts.Fatalf("%s has no command to follow", args[0])
	}
}

func typeCommand(ts *testscript.TestScript, command, shown string) {
	err := ts.Exec("sh", "-c", "exec 2>&1; "+command)
	pattern := regexp.MustCompile(`(?s)\A` + strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`, ".*") + `\z`)
	if shown == "" {
		ts.Check(err)
	} else if !pattern.MatchString(strings.TrimSpace(ts.ReadFile("stdout"))) {
		ts.Fatalf("for `%s` the page shows:\n%s", command, shown)
	}
}

func applyDiff(ts *testscript.TestScript, content, diff string) string {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		mark, text := line[0], cmp.Or(line[1:], "\n")
		if mark != '+' {
			before.WriteString(text)
		}
		if mark != '-' {
			after.WriteString(text)
		}
	}
	if strings.Count(content, before.String()) != 1 {
		ts.Fatalf("the file does not hold this exactly once:\n%s", &before)
	}
	return strings.Replace(content, before.String(), after.String(), 1)
}
