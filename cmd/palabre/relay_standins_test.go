package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The stand-ins for claude, codex and gh keep histories as the real programs do. Each adds its
// arguments to $WORK/<name>.calls and its input to $WORK/<name>.input, and acts as $ACT says.
func init() { programs["relay-standin"] = relayStandIn }

const (
	claudeID = "11111111-1111-4111-8111-111111111111"
	codexID  = "22222222-2222-4222-8222-222222222222"
	senderID = "33333333-3333-4333-8333-333333333333"
)

type jsonObject = map[string]any

func claudeHistory(home string) string {
	return filepath.Join(home, ".claude", "projects", "-project", claudeID+".jsonl")
}

func codexHistory(home string) string {
	return filepath.Join(home, ".codex", "sessions", "2026", "01", "02", "rollout-2026-01-02T03-04-05-"+codexID+".jsonl")
}

func appendText(path, text string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		defer file.Close()
		_, err = file.WriteString(text)
	}
	if err != nil {
		panic(err)
	}
}

func jsonLines(records ...jsonObject) string {
	var b strings.Builder
	for _, record := range records {
		if err := json.NewEncoder(&b).Encode(record); err != nil {
			panic(err)
		}
	}
	return b.String()
}

type conversationStandIn struct {
	name, act, reply, home, work string
	args                         []string
}

func relayStandIn() {
	s := conversationStandIn{
		name: os.Args[1], args: os.Args[2:], act: os.Getenv("ACT"), home: os.Getenv("HOME"), work: os.Getenv("WORK"),
		reply: cmp.Or(os.Getenv("REPLY"), "Scripted reply."),
	}
	s.log("calls", strings.Join(s.args, " ")+"\n")
	map[string]func(){"claude": s.claude, "codex": s.codex, "gh": s.gh}[s.name]()
}

func (s conversationStandIn) log(kind, text string) {
	appendText(filepath.Join(s.work, s.name+"."+kind), text)
}

func (s conversationStandIn) input() string {
	data, _ := io.ReadAll(os.Stdin)
	dir, _ := os.Getwd()
	s.log("input", string(data)+"\n")
	s.log("env", "cwd="+dir+"\n"+strings.Join(os.Environ(), "\n")+"\n")
	return string(data)
}

// on fails with a message when $ACT is act.
func (s conversationStandIn) on(act string, code int, stderr string) {
	if s.act == act {
		fmt.Fprintln(os.Stderr, stderr)
		os.Exit(code)
	}
}

// think stands for the time that a model takes.
func (s conversationStandIn) think() {
	switch s.act {
	case "hang":
		s.log("thinking", "")
		time.Sleep(time.Minute)
	case "edit-config":
		appendText(filepath.Join(s.work, "palabre.config.json"), "\n")
	}
	s.on("crash", 1, "segmentation fault")
}

func (s conversationStandIn) claude() {
	switch s.args[0] {
	case "--version":
		fmt.Println(cmp.Or(os.Getenv("CLAUDE_VERSION"), "2.1.300"), "(Claude Code)")
		return
	case "--help":
		fmt.Println("  --safe-mode")
		return
	}
	message, id := s.input(), claudeID
	s.on("crash-early", 1, "out of memory")
	if s.act == "lost" {
		fmt.Print(jsonLines(jsonObject{"type": "result", "is_error": true, "errors": []string{"No conversation found with session ID: " + id}}))
		os.Exit(1)
	}
	appendText(claudeHistory(s.home), jsonLines(jsonObject{"type": "user", "uuid": fmt.Sprint(os.Getpid()), "parentUuid": "root", "message": jsonObject{"content": message}}))
	s.think()
	result := jsonObject{"type": "result", "subtype": "success", "is_error": false, "result": s.reply}
	switch s.act {
	case "stranger":
		id = senderID
	case "empty":
		result["result"] = " "
	case "limit":
		result["is_error"], result["result"] = true, "Usage limit reached"
		fmt.Print(jsonLines(jsonObject{"type": "rate_limit_event", "rate_limit_info": jsonObject{"status": "rejected", "resetsAt": 1800000000}}))
		defer os.Exit(1)
	}
	result["session_id"] = id
	fmt.Print("a stray line\n", jsonLines(jsonObject{"type": "assistant", "session_id": id, "message": jsonObject{"model": "scripted-model"}}, result))
}

func codexLine(kind string, payload jsonObject) jsonObject {
	return jsonObject{"type": kind, "payload": payload}
}

func codexContext(sandbox, approval string) jsonObject {
	return codexLine("turn_context", jsonObject{
		"turn_id": "t", "model": "scripted-model", "effort": "high", "approval_policy": approval,
		"sandbox_policy": jsonObject{"type": sandbox, "network_access": false},
	})
}

func codexItem(kind, text string) jsonObject {
	return codexLine("event_msg", jsonObject{
		"type": "item_completed", "thread_id": codexID, "turn_id": "t",
		"item": jsonObject{"type": kind, "phase": "final_answer", "content": []jsonObject{{"text": text}}},
	})
}

func codexInput(text string) jsonObject {
	return codexLine("response_item", jsonObject{"type": "message", "role": "user", "content": []jsonObject{{"text": text}}})
}

func (s conversationStandIn) codex() {
	switch s.args[0] {
	case "mcp":
		s.on("no-mcp", 1, "config.toml is broken")
		fmt.Print(`[{"name":"` + cmp.Or(os.Getenv("MCP_NAME"), "docs") + `"}]`)
	case "app-server":
		s.codexServer()
	case "queue":
		s.codexQueue()
	default:
		s.codexResume()
	}
}

func (s conversationStandIn) codexResume() {
	message := s.input()
	s.on("taken", 1, "thread "+codexID+" already has an active writer")
	appendText(codexHistory(s.home), jsonLines(codexContext("read-only", "never"), codexInput(message)))
	fmt.Print(jsonLines(jsonObject{"type": "thread.started", "thread_id": codexID}, jsonObject{"type": "turn.started"},
		jsonObject{"type": "error", "message": "Reconnecting... 1/5 (rate limit)"}))
	s.think()
	switch s.act {
	case "blocked":
		fmt.Print(jsonLines(jsonObject{"type": "item.completed", "item": jsonObject{"type": "command_execution", "exit_code": -1, "aggregated_output": "CreateProcessAsUserW failed: 5"}}))
	case "limit":
		fmt.Print(jsonLines(jsonObject{"type": "turn.failed", "error": jsonObject{"message": "You’ve hit your usage limit."}}))
		os.Exit(1)
	}
	fmt.Print(jsonLines(jsonObject{"type": "item.completed", "item": jsonObject{"type": "agent_message", "text": s.reply}}, jsonObject{"type": "turn.completed"}))
}

func (s conversationStandIn) codexServer() {
	s.on("no-server", 2, "unknown command")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var call struct {
			ID     int
			Params struct{ Sandbox, ApprovalPolicy string }
		}
		if json.Unmarshal(lines.Bytes(), &call) == nil && call.Params.Sandbox != "" {
			appendText(codexHistory(s.home), jsonLines(codexContext(call.Params.Sandbox, call.Params.ApprovalPolicy)))
			fmt.Print(jsonLines(jsonObject{"id": call.ID, "result": jsonObject{}}))
		}
	}
}

func (s conversationStandIn) codexQueue() {
	s.on("old", 2, "error: unexpected argument '--thread' found\n\nUsage: codex [OPTIONS] [PROMPT]")
	s.on("crash", 1, "database is locked")
	message := strings.TrimPrefix(s.args[3], "--message=")
	fmt.Printf("Queued message item-1 for thread %s.\n", codexID)
	turn := []jsonObject{
		codexLine("event_msg", jsonObject{"type": "task_started", "turn_id": "t"}), codexContext("workspace-write", "on-request"),
		codexInput(message), codexItem("UserMessage", message),
	}
	end := jsonObject{"type": "task_complete", "turn_id": "t", "last_agent_message": s.reply}
	switch s.act {
	case "hang":
		s.log("thinking", "")
		return
	case "interrupted":
		turn = append(turn, codexItem("UserMessage", "No, do this instead."))
	case "limit":
		end["error"] = jsonObject{"codex_error_info": "usage_limit_exceeded", "message": "Usage limit; try again at 7:19 PM."}
	}
	appendText(codexHistory(s.home), jsonLines(append(turn, codexItem("AgentMessage", s.reply), codexLine("event_msg", end))...))
}

func (s conversationStandIn) gh() {
	switch head := strings.Repeat("a", 40); {
	case slices.Contains(s.args, "POST"):
		s.input()
		s.on("gateway", 1, "HTTP 502")
		fmt.Println(`{"html_url":"https://github.com/acme/app/pull/7#pullrequestreview-42"}`)
	case slices.Contains(s.args, "-H") && s.act == "huge":
		fmt.Print(strings.Repeat("+x\n", 100_000))
	case slices.Contains(s.args, "-H"):
		fmt.Println("+added line")
	default:
		if _, err := os.Stat(filepath.Join(s.work, "claude.input")); err == nil && s.act == "pushed" {
			head = strings.Repeat("b", 40)
		}
		state := "open"
		if s.act == "merged" {
			state = "closed"
		}
		fmt.Print(jsonLines(jsonObject{
			"number": 7, "state": state, "title": "Add a cache", "body": nil,
			"head": jsonObject{"sha": head}, "base": jsonObject{"repo": jsonObject{"full_name": "Acme/App"}},
		}))
	}
}
