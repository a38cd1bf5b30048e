package codex

import (
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
)

type dialect struct {
	*batch.Turn
	threadID string
	// before is what the conversation had used when it was forked.
	before driver.Usage
}

type event struct {
	Message  string
	Error    struct{ Message string }
	ThreadID string `json:"thread_id"`
	Item     item
	Usage    *struct {
		Input  int `json:"input_tokens"`
		Cached int `json:"cached_input_tokens"`
		Output int `json:"output_tokens"`
	}
}

type item struct {
	Type, Text, Phase, Command, Server, Tool, Query string
	Changes                                         []struct{ Path string }
}

func (d *dialect) Event(kind string, line []byte) error {
	switch e := call.Decode[event](line); {
	case kind == "thread.started":
		d.threadID = e.ThreadID
	case kind == "item.started":
		d.onStarted(e.Item)
	case kind == "item.completed" && e.Item.Type == "reasoning":
		d.Progressing()
	case kind == "item.completed" && e.Item.Type == "agent_message" && strings.TrimSpace(e.Item.Text) != "":
		d.Progressing()
		d.Paragraph()
		d.Text(e.Item.Text)
		if e.Item.Phase != "commentary" {
			d.Reply.Text = e.Item.Text
		}
	case (kind == "error" || kind == "turn.failed") && incompleteReason(e.Message+e.Error.Message) != "":
		// Codex would retry, and each paid retry would end the same way.
		d.Over, d.Refusal, d.StopReason = true, nil, incompleteReason(e.Message+e.Error.Message)
		return batch.ErrOver
	case kind == "error" && strings.HasPrefix(e.Message, "Reconnecting"):
		d.Reply.Text = "" // it came from a stream that broke
		return d.Retrying(call.Refusal{Words: e.Message}, 0)
	case kind == "error":
		d.Refusal = &call.Refusal{Words: e.Message}
	case kind == "turn.failed":
		d.Over, d.Refusal = true, &call.Refusal{Words: e.Error.Message}
	case kind == "turn.completed":
		// Errors also come in turns that go on to succeed.
		d.Over, d.Refusal = true, nil
		total := d.before
		if u := e.Usage; u != nil {
			total = driver.Usage{InputTokens: u.Input, CachedTokens: u.Cached, OutputTokens: u.Output}
			d.Reply.Usage = since(d.before, total)
		}
		if d.threadID != "" {
			d.Keep(conversation{d.threadID, total}.String())
		}
	}
	return nil
}

func (d *dialect) onStarted(it item) {
	switch it.Type {
	case "command_execution":
		d.Using("bash", batch.ToolInput{Command: withoutShell(it.Command)})
	case "file_change":
		for _, change := range it.Changes {
			d.Using("edit", batch.ToolInput{Path: change.Path})
		}
	case "mcp_tool_call":
		d.Using(it.Server+"."+it.Tool, batch.ToolInput{})
	case "web_search":
		d.Using("Search", batch.ToolInput{Query: it.Query})
	}
}

// incompleteReason returns the server's reason for a reply that it did not complete, or "".
func incompleteReason(message string) string {
	_, reason, _ := strings.Cut(message, "Incomplete response returned, reason: ")
	return strings.TrimRight(reason, ")")
}

// withoutShell shortens `/bin/bash -lc 'ls'` to `ls`.
func withoutShell(command string) string {
	_, rest, _ := strings.Cut(command, " ")
	flag, script, _ := strings.Cut(rest, " ")
	if flag != "-lc" && flag != "-c" {
		return command
	}
	if quoted, ok := strings.CutPrefix(script, "'"); ok {
		return strings.TrimSuffix(quoted, "'")
	}
	return script
}
