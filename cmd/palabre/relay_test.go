package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/testscript"

	"palabre/cmd/internal/config"
	"palabre/cmd/internal/trust"
)

func init() {
	commands["conversations"] = conversations
	commands["open-conversation"] = openConversation
	commands["await-thinking"] = awaitThinking
	commands["mission-id"] = missionID
}

const relayConfig = `{"agents": {
  "claude": {"type": "cli", "command": "claude", "role": "reviewer"},
  "codex": {"type": "cli", "command": "codex", "role": "implementer"}
}}`

// conversations sets the scene of a relay: the stand-ins, a trusted palabre.config.json (the story's
// own, if it has one), and two closed conversations in $WORK/project, $CLAUDE and $CODEX. $ME is a sender.
func conversations(ts *testscript.TestScript, _ bool, _ []string) {
	standIn, err := exec.LookPath("relay-standin")
	ts.Check(err)
	home, project, bin := ts.Getenv("HOME"), ts.MkAbs("project"), ts.MkAbs(".standins")
	for _, dir := range []string{project, bin, filepath.Join(home, ".claude", "sessions")} {
		ts.Check(os.MkdirAll(dir, 0o700))
	}
	for _, name := range []string{"claude", "codex", "gh"} {
		file, script := name, "#!/bin/sh\nexec relay-standin "+name+" \"$@\"\n"
		if runtime.GOOS == "windows" {
			file, script = name+".cmd", `@"`+standIn+`" `+name+" %*\r\n"
		}
		ts.Check(os.WriteFile(filepath.Join(bin, file), []byte(script), 0o700))
	}
	ts.Setenv("PATH", bin+string(os.PathListSeparator)+ts.Getenv("PATH"))

	path := ts.MkAbs(config.FileName)
	if _, err := os.Stat(path); err != nil {
		appendText(path, relayConfig)
	}
	ts.Check(trust.Store{Home: home}.Trust(path, []byte(ts.ReadFile(path))))

	appendText(claudeHistory(home), jsonLines(jsonObject{"type": "mode"},
		jsonObject{"type": "user", "uuid": "root", "cwd": project, "message": jsonObject{"content": "Plan the\ncache."}}))
	appendText(codexHistory(home), jsonLines(codexLine("session_meta", jsonObject{"id": codexID, "cwd": project}),
		codexContext("workspace-write", "on-request"), codexItem("UserMessage", "Fix the build.")))
	earlier := time.Now().Add(-3 * time.Hour)
	ts.Check(os.Chtimes(codexHistory(home), earlier, earlier))
	ts.Setenv("CLAUDE", "claude:"+claudeID)
	ts.Setenv("CODEX", "codex:"+codexID)
	ts.Setenv("ME", "planner:"+senderID)
}

// openConversation makes the test process stand for a person who has `claude` or `codex` open.
func openConversation(ts *testscript.TestScript, _ bool, args []string) {
	home := ts.Getenv("HOME")
	if args[0] == "claude" {
		appendText(filepath.Join(home, ".claude", "sessions", fmt.Sprint(os.Getpid(), ".json")), jsonLines(jsonObject{"pid": os.Getpid(), "sessionId": claudeID}))
		return
	}
	path := filepath.Join(home, ".codex", "thread-writer-locks", codexID+".lock")
	appendText(path, "")
	lock := flock.New(path)
	ts.Check(lock.Lock())
	ts.Defer(func() { lock.Close() })
}

// awaitThinking waits until the stand-in for `claude` or `codex` has taken a message and hangs.
func awaitThinking(ts *testscript.TestScript, _ bool, args []string) {
	for began := time.Now(); os.Remove(ts.MkAbs(args[0]+".thinking")) != nil; time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			ts.Fatalf("%s never got the message", args[0])
		}
	}
}

// missionID sets $ID to the mission that the last command printed.
func missionID(ts *testscript.TestScript, _ bool, _ []string) {
	match := regexp.MustCompile(`(?:Mission: |"id":")([0-9a-f-]{36})`).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("stdout names no mission")
	}
	ts.Setenv("ID", match[1])
}
