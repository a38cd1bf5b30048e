package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"

	sdk "github.com/coder/acp-go-sdk"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/lines"
)

// A session is the client's side of one conversation. The agent's stdout is written to it.
type session struct {
	lines.Writer
	call       *call.Call
	connection *sdk.Connection
	// incoming passes every message other than an update to the connection.
	incoming *io.PipeWriter

	text strings.Builder
	cost *float64
	// repeats is nil for an agent that does not need this check.
	repeats *repeatDetector
	// failed is the error of the agent's latest answer. It is read from
	// the stream, where it cannot be mistaken for one of the connection's own.
	failed atomic.Pointer[sdk.RequestError]
	// prompted is the session once its turn begins, and worked is set once the agent has written or used a tool.
	prompted    atomic.Pointer[sdk.SessionId]
	worked      atomic.Bool
	permissions permissions
}

func newSession(c *call.Call, toAgent io.Writer) *session {
	fromAgent, incoming := io.Pipe()
	s := &session{call: c, incoming: incoming}
	s.permissions.allow, s.permissions.private = c.Request.Allow, c.Copy
	s.connection = sdk.NewConnection(s.permissions.answer, toAgent, fromAgent)
	s.connection.SetLogger(slog.New(slog.DiscardHandler))
	s.Each = s.line
	go func() {
		<-s.connection.Done()
		fromAgent.Close()
	}()
	return s
}

func (s *session) closeIncoming() {
	_ = s.Flush() // the agent has gone, so there is nothing left to stop
	s.incoming.Close()
}

// line handles updates directly: the connection would queue them, and fail when a fast agent fills its queue.
func (s *session) line(line []byte) error {
	var message struct {
		Method string
		Params struct{ Update update }
		Result json.RawMessage
		Error  *sdk.RequestError
	}
	_ = json.Unmarshal(line, &message) // fields differ by message; those that fit are filled
	if message.Method == sdk.ClientMethodSessionUpdate {
		if s.repeats != nil {
			if err := s.repeats.observe(message.Params.Update); err != nil {
				return err
			}
		}
		s.update(message.Params.Update)
		return nil
	}
	if message.Error != nil || message.Result != nil {
		s.failed.Store(message.Error)
	}
	_, _ = s.incoming.Write(append(line, '\n')) // a closed connection ends the conversation by itself
	return nil
}

type update struct {
	toolCall
	SessionUpdate, MessageID string
	Content                  struct{ Text string }
	Cost                     struct {
		Amount   float64
		Currency string
	}
}

func (s *session) update(u update) {
	switch u.SessionUpdate {
	case "agent_message_chunk":
		s.worked.Store(true)
		s.text.WriteString(u.Content.Text)
		s.call.Text(u.Content.Text)
	case "tool_call_update":
		s.permissions.record(u.toolCall)
	case "tool_call":
		s.worked.Store(true)
		s.permissions.record(u.toolCall)
		if !strings.HasSuffix(s.text.String(), "\n\n") {
			s.text.WriteString("\n\n")
		}
		s.call.Paragraph()
		s.call.Activity(u.Title)
	case "usage_update":
		if u.Cost.Currency == "USD" && u.Cost.Amount > 0 {
			s.cost = &u.Cost.Amount
		}
	}
}

// A turnResult is how a conversation ended.
type turnResult struct {
	// answered is true when the agent answered the prompt, and cancelled when it had been told to cancel by then.
	answered, cancelled bool
	// choosingModel is true when it ended while the model was being set.
	choosingModel bool
	authMethods   []authMethod
	model         string
	response      promptResponse
}

// A promptResponse also accepts a stop reason that the protocol does not define yet.
type promptResponse struct {
	StopReason sdk.StopReason
	Usage      *sdk.Usage
}

// runTurn needs no context: it ends with the connection, which ends with the agent's process.
func (s *session) runTurn(dir string, servers []sdk.McpServer, prompt string) (end turnResult) {
	ctx := context.Background()
	dir, err := filepath.Abs(dir)
	if err != nil {
		return end
	}
	offer, err := sdk.SendRequest[json.RawMessage](s.connection, ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return end
	}
	end.authMethods = call.Decode[struct{ AuthMethods []authMethod }](offer).AuthMethods
	var opened sdk.NewSessionResponse
	err = s.withSignIn(ctx, end.authMethods, func() (err error) {
		opened, err = sdk.SendRequest[sdk.NewSessionResponse](s.connection, ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: dir, McpServers: servers})
		return err
	})
	if err != nil {
		return end
	}
	if end.model, err = s.chooseModel(ctx, opened); err != nil {
		return turnResult{choosingModel: true}
	}
	s.prompted.Store(&opened.SessionId)
	err = s.withSignIn(ctx, end.authMethods, func() (err error) {
		if s.permissions.cancelled.Load() {
			return context.Canceled
		}
		end.response, err = sdk.SendRequest[promptResponse](s.connection, ctx, sdk.AgentMethodSessionPrompt,
			sdk.PromptRequest{SessionId: opened.SessionId, Prompt: []sdk.ContentBlock{sdk.TextBlock(prompt)}})
		return err
	})
	// Some agents end a cancelled turn like a normal one, so an answer that comes after the cancellation does not count.
	end.answered, end.cancelled = err == nil, s.permissions.cancelled.Load()
	return end
}

// cancel tells the agent to stop its turn, and reports whether one had begun.
func (s *session) cancel() bool {
	s.permissions.cancelled.Store(true)
	id := s.prompted.Load()
	return id != nil && s.connection.SendNotification(context.Background(), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: *id}) == nil
}

// chooseModel sets the call's model, unless the command line did, and returns the model in use when it is known.
func (s *session) chooseModel(ctx context.Context, opened sdk.NewSessionResponse) (string, error) {
	model := s.call.Model
	if model != "" && s.call.Config.ModelArg != "" {
		return model, nil
	}
	for _, option := range opened.ConfigOptions {
		choice := option.Select
		if choice == nil || choice.Category == nil || *choice.Category != sdk.SessionConfigOptionCategoryModel {
			continue
		}
		if model == "" {
			return string(choice.CurrentValue), nil
		}
		return model, s.connection.SendRequestNoResult(ctx, sdk.AgentMethodSessionSetConfigOption,
			sdk.SetSessionConfigOptionValueId{SessionId: opened.SessionId, ConfigId: choice.Id, Value: sdk.SessionConfigValueId(model)})
	}
	if model == "" {
		return "", nil
	}
	// This is the protocol's older way, which the library has dropped.
	return model, s.connection.SendRequestNoResult(ctx, "session/set_model", map[string]string{"sessionId": string(opened.SessionId), "modelId": model})
}

// refusal turns the agent's error response into a driver error.
func (s *session) refusal(end turnResult, details driver.Details) error {
	failed := s.failed.Load()
	words := cmp.Or(call.ErrorIn([]byte(failed.Message)), strings.TrimPrefix(failed.Message, "Internal error: "))
	var data struct{ Details string }
	if json.Unmarshal(failed.Data, &data) == nil && data.Details != "" {
		words += ": " + data.Details
	}
	cause := call.Refusal{Kind: fault.OfStatus(failed.Code), Words: words}
	switch {
	case failed.Code == authRequired:
		cause.Kind = driver.KindAuthFailed
	case end.choosingModel:
		cause.Kind = driver.KindUnsupportedModel
	}
	if known := s.call.Explain(cause, details, s.signInHint(end)); known != nil {
		return known
	}
	return s.call.Exited(details, words)
}

// reply builds the result of the turn. recorded is the stop reason that the agent stored elsewhere, if any.
func (s *session) reply(end turnResult, recorded string, details driver.Details) (driver.Reply, error) {
	reason := cmp.Or(string(end.response.StopReason), "unknown")
	switch end.response.StopReason {
	case sdk.StopReasonEndTurn:
		reason = recorded
	case sdk.StopReasonCancelled:
		return driver.Reply{}, s.call.Fail(driver.KindEmptyOutput, details,
			"did not finish its reply (%s); try again, or reword the subject", end.response.StopReason)
	}
	reply := driver.Reply{Text: s.text.String(), Model: end.model}
	if u := end.response.Usage; u != nil {
		// Agents differ on whether inputTokens includes the cached ones. Their totals agree.
		output := u.OutputTokens + *cmp.Or(u.ThoughtTokens, new(int64))
		reply.Usage = &driver.Usage{
			InputTokens: int(max(u.InputTokens, u.TotalTokens-output)), OutputTokens: int(output),
			CachedTokens: int(*cmp.Or(u.CachedReadTokens, new(int64))), CostUSD: s.cost,
		}
	}
	return s.call.Finish(reply, reason, details)
}
