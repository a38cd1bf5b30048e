package relay

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"palabre/engine/internal/bans"
	"palabre/engine/internal/fault"
	"palabre/engine/relay/internal/history"
)

type claude struct{ history history.Claude }

func (claude) name() string           { return "claude" }
func (c claude) store() history.Store { return c.history }

func (claude) openHint(Request) string {
	return "close it first, since a second Claude Code would fork it and one branch would be lost"
}

func (claude) resumeArgs(_ context.Context, x *exchange) ([]string, *Error) {
	// The turn loads the project's rules itself, and runs no hook, so it gets no tool that a hook guards.
	banned := bans.OfClaude(x.command())
	return append(bans.ClaudeArgs(nil, slices.Concat(banned.OwnHooks, banned.ProjectHooks)),
		"-p", "--output-format", "stream-json", "--verbose",
		"--safe-mode", "--strict-mcp-config", // no hooks and no MCP servers
		"--permission-mode", "dontAsk", "--tools=Read,Glob,Grep",
		"--system-prompt-snapshot", "off", // else the appended system prompt is dropped
		"--append-system-prompt", systemPrompt,
		"--resume", x.conversation.ID,
	), nil
}

// restore has nothing to do: Claude Code forgets the flags of a turn.
func (claude) restore(context.Context, *exchange) {}

type claudeEvent struct {
	Type, Subtype, Result string
	SessionID             string `json:"session_id"`
	IsError               *bool  `json:"is_error"`
	Error                 string
	Errors                []string
	StopReason            string `json:"stop_reason"`
	Message               struct {
		Model   string
		Content []struct{ Text string }
	}
	ModelUsage map[string]struct{}
	RateLimit  struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`
}

func (e claudeEvent) text() (text string) {
	for _, block := range e.Message.Content {
		text += block.Text
	}
	return text
}

func (claude) read(out output) (r report) {
	var results []claudeEvent
	var answered bool
	// earlier holds the messages that hit the length limit, which the result leaves out.
	var message, earlier string
	for _, e := range events[claudeEvent](out.stdout) {
		models := slices.Sorted(maps.Keys(e.ModelUsage))
		switch {
		case e.Type == "result":
			results = append(results, e)
			r.errors = append(r.errors, e.Errors...)
		case e.Type == "assistant":
			answered, models = true, []string{e.Message.Model}
			r.limited = e.Error == "rate_limit"
			message += e.text()
		case e.Type == "user":
			if strings.HasPrefix(e.text(), fault.ClaudeGoesOn) {
				earlier += message
			}
			message = ""
			continue
		case e.Type == "rate_limit_event" && e.RateLimit.Status == "rejected" && e.RateLimit.ResetsAt > 0:
			r.retryAfter = fault.At(time.Unix(e.RateLimit.ResetsAt, 0))
			continue
		case e.Type != "system" || e.Subtype != "init":
			continue
		}
		if e.SessionID != "" {
			r.ids = append(r.ids, e.SessionID)
		}
		for _, model := range models {
			if model != "" && model != "<synthetic>" && !slices.Contains(r.models, model) {
				r.models = append(r.models, model)
			}
		}
	}
	for _, e := range results {
		// A failed call to the API is a "success" too, with its error as the result.
		switch cut, _ := fault.Ending(e.StopReason); {
		case e.Subtype != "success" || e.IsError == nil || *e.IsError:
			r.errors = append(r.errors, e.Result)
		case cut != "":
			r.errors = append(r.errors, "it did not finish ("+cut+"); read what it wrote in the conversation")
		case len(results) == 1 && earlier != "":
			r.reply = earlier + message
		case len(results) == 1:
			r.reply = e.Result
		}
	}
	for _, message := range r.errors {
		if !answered && strings.HasPrefix(message, "No conversation found") {
			r.refusal = fail(SessionNotFound, "claude says: %s", fault.Quote(message))
		}
	}
	return r
}
