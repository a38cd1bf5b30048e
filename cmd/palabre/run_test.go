package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"palabre/schemas"
)

func init() {
	programs["scripted-agent"] = scriptedAgent
	commands["scripted-agents"] = scriptedAgents
	commands["events"] = events
	commands["called"] = called
	commands["await-file"] = awaitFile
	commands["run-id"] = runID
	commands["export-text"] = exportText
}

// scriptedAgent behaves as its name says. It notes each call in `calls`, and its last prompt in <name>.prompt.
func scriptedAgent() {
	name := os.Args[1]
	prompt, _ := io.ReadAll(os.Stdin)
	log, err := os.OpenFile("calls", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = fmt.Fprintln(log, strings.Join(os.Args[1:], "_"))
	}
	if err != nil || os.WriteFile(name+".prompt", prompt, 0o600) != nil {
		os.Exit(99)
	}
	if reply, err := os.ReadFile(name + ".reply"); err == nil {
		fmt.Print(string(reply))
		return
	}
	switch name {
	case "agree":
		fmt.Println("Scripted: fine by me.\n\n{\"agree\": true}")
	case "fail":
		fmt.Fprintln(os.Stderr, "fatal: scripted failure")
		os.Exit(3)
	case "quota":
		fmt.Fprintln(os.Stderr, "Scripted: you have hit your usage limit. Try again at 3:16 PM.")
		os.Exit(1)
	case "hang":
		time.Sleep(time.Minute)
	default:
		fmt.Printf("Scripted reply of %s.\n", name)
	}
}

// scriptedAgents writes the user's config, with alpha and beta as the default pair and any more defaults given as JSON.
func scriptedAgents(ts *testscript.TestScript, _ bool, defaults []string) {
	var agents []string
	for _, name := range []string{"alpha", "beta", "gamma", "agree", "fail", "quota", "hang"} {
		role := "reviewer"
		if name == "alpha" {
			role = "implementer"
		}
		agents = append(agents, fmt.Sprintf(`%q: {"type": "cli", "command": "scripted-agent", "args": [%[1]q], "role": %q}`, name, role))
	}
	agents = append(agents, `"absent": {"type": "cli", "command": "not-installed", "role": "critic"}`)
	folder := filepath.Join(ts.Getenv("HOME"), ".palabre")
	ts.Check(os.MkdirAll(folder, 0o700))
	ts.Check(os.WriteFile(filepath.Join(folder, "palabre.config.json"), fmt.Appendf(nil, `{"defaults": {%s}, "agents": {%s}}`,
		strings.Join(append([]string{`"agentA": "alpha", "agentB": "beta"`}, defaults...), ", "), strings.Join(agents, ", ")), 0o600))
}

// events checks that stdout holds exactly these events, each fitting the published schema.
// T, R and S stand for the four events of a turn, an answer and a summary.
func events(ts *testscript.TestScript, _ bool, want []string) {
	var got []string
	for line := range strings.Lines(ts.ReadFile("stdout")) {
		var event struct{ Type string }
		ts.Check(json.Unmarshal([]byte(line), &event))
		ts.Check(schemas.Validate("event", []byte(line)))
		got = append(got, event.Type)
	}
	grouped := strings.NewReplacer(
		"turn-start thinking-start thinking-end message", "T",
		"ask-response-start thinking-start thinking-end ask-response", "R",
		"summary-start thinking-start thinking-end summary-message", "S",
	).Replace(strings.Join(got, " "))
	if grouped != strings.Join(want, " ") {
		ts.Fatalf("the events are: %s", grouped)
	}
}

// called checks which agents were called since the last check, in alphabetical order.
func called(ts *testscript.TestScript, _ bool, want []string) {
	log, _ := os.ReadFile(ts.MkAbs("calls"))
	ts.Check(os.RemoveAll(ts.MkAbs("calls")))
	if got := slices.Sorted(strings.FieldsSeq(string(log))); !slices.Equal(got, want) {
		ts.Fatalf("the calls are: %v", got)
	}
}

// awaitFile waits until some file that matches a pattern holds a text: `await-file PATTERN TEXT`.
func awaitFile(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		paths, _ := filepath.Glob(ts.MkAbs(args[0]))
		for _, path := range paths {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), args[1]) {
				return
			}
		}
	}
	ts.Fatalf("%s never held %q", args[0], args[1])
}

// runID sets $ID to the first run that stdout or stderr names.
func runID(ts *testscript.TestScript, _ bool, _ []string) {
	id := regexp.MustCompile(`\b[a-z0-9]{8,9}-[0-9a-f]{8}\b`).FindString(ts.ReadFile("stdout") + ts.ReadFile("stderr"))
	if id == "" {
		ts.Fatalf("the output names no run")
	}
	ts.Setenv("ID", id)
}

// exportText prints the export that the done event on stdout names.
func exportText(ts *testscript.TestScript, _ bool, _ []string) {
	lines := strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	var done struct{ OutputPath string }
	ts.Check(json.Unmarshal([]byte(lines[len(lines)-1]), &done))
	fmt.Fprint(ts.Stdout(), ts.ReadFile(done.OutputPath))
}
