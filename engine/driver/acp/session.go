package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
)

// A session is the client's side of one conversation. The agent's stdout is written to it.
type session struct {
	call.Lines
	call       *call.Call
	connection *sdk.Connection
	// incoming carries to the connection what is not an update.
	incoming *io.PipeWriter

	text strings.Builder
	cost *float64
	// failed is the error that the agent answered with. It is read from
	// the stream, where it cannot be mistaken for one of the connection's own.
	failed *sdk.RequestError
}

func newSession(c *call.Call, toAgent io.Writer) *session {
	fromAgent, incoming := io.Pipe()
	s := &session{call: c, incoming: incoming, connection: sdk.NewConnection(answer, toAgent, fromAgent)}
	s.connection.SetLogger(slog.New(slog.DiscardHandler))
	s.Each = s.line
	go func() {
		<-s.connection.Done()
		fromAgent.Close()
	}()
	return s
}

func (s *session) hangUp() {
	_ = s.Flush() // line never fails
	s.incoming.Close()
}

// line handles updates here and now: the connection would queue them, and give up when a fast agent fills its queue.
func (s *session) line(line []byte) error {
	var message struct {
		Method string
		Params struct{ Update update }
		Error  *sdk.RequestError
	}
	_ = json.Unmarshal(line, &message) // fields differ by message; those that fit are filled
	if message.Method == sdk.ClientMethodSessionUpdate {
		s.update(message.Params.Update)
		return nil
	}
	s.failed = cmp.Or(s.failed, message.Error)
	_, _ = s.incoming.Write(append(line, '\n')) // a closed connection ends the conversation by itself
	return nil
}

type update struct {
	SessionUpdate, Title string
	Content              struct{ Text string }
	Cost                 struct {
		Amount   float64
		Currency string
	}
}

func (s *session) update(u update) {
	switch u.SessionUpdate {
	case "agent_message_chunk":
		s.text.WriteString(u.Content.Text)
		s.call.Text(u.Content.Text)
	case "tool_call":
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

// answer serves the agent's requests. We offer no file system and no terminal, so there is one.
func answer(_ context.Context, method string, params json.RawMessage) (any, *sdk.RequestError) {
	if method != sdk.ClientMethodSessionRequestPermission {
		return nil, sdk.NewMethodNotFound(method)
	}
	var request sdk.RequestPermissionRequest
	var about struct{ ToolCall struct{ Kind sdk.ToolKind } }
	if err := errors.Join(json.Unmarshal(params, &request), json.Unmarshal(params, &about)); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	wanted := sdk.PermissionOptionKindRejectOnce
	switch about.ToolCall.Kind {
	case sdk.ToolKindRead, sdk.ToolKindSearch, sdk.ToolKindThink:
		wanted = sdk.PermissionOptionKindAllowOnce
	}
	// An "always" option is never chosen: the agent would remember it beyond this call.
	for _, option := range request.Options {
		if option.Kind == wanted {
			return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return sdk.RequestPermissionResponse{Outcome: sdk.NewRequestPermissionOutcomeCancelled()}, nil
}

// An ending is how a conversation ended.
type ending struct {
	// answered is true when the agent answered the prompt.
	answered bool
	// choosingModel is true when it ended while the model was being set.
	choosingModel bool
	model         string
	response      sdk.PromptResponse
}

// converse needs no context: it ends with the connection, which ends with the agent's process.
func (s *session) converse(dir, prompt string) (end ending) {
	ctx := context.Background()
	dir, err := filepath.Abs(dir)
	if err != nil || s.connection.SendRequestNoResult(ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber}) != nil {
		return end
	}
	opened, err := sdk.SendRequest[sdk.NewSessionResponse](s.connection, ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: dir, McpServers: []sdk.McpServer{}})
	if err != nil {
		return end
	}
	if end.model, err = s.chooseModel(ctx, opened); err != nil {
		return ending{choosingModel: true}
	}
	end.response, err = sdk.SendRequest[sdk.PromptResponse](s.connection, ctx, sdk.AgentMethodSessionPrompt,
		sdk.PromptRequest{SessionId: opened.SessionId, Prompt: []sdk.ContentBlock{sdk.TextBlock(prompt)}})
	end.answered = err == nil
	return end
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

func (s *session) signIn() string {
	return fmt.Sprintf("run %q by itself to sign in", s.call.Config.Command)
}

// refusal words the error that the agent answered with.
func (s *session) refusal(end ending, details driver.Details) error {
	const authRequired = -32000
	words := cmp.Or(call.ErrorIn([]byte(s.failed.Message)), strings.TrimPrefix(s.failed.Message, "Internal error: "))
	var data struct{ Details string }
	if json.Unmarshal(s.failed.Data, &data) == nil && data.Details != "" {
		words += ": " + data.Details
	}
	cause := call.Refusal{Kind: fault.OfStatus(s.failed.Code), Words: words}
	switch {
	case s.failed.Code == authRequired:
		cause.Kind = driver.KindAuthFailed
	case end.choosingModel:
		cause.Kind = driver.KindUnsupportedModel
	}
	if known := s.call.Explain(cause, details, s.signIn()); known != nil {
		return known
	}
	return s.call.Exited(details, words)
}

func (s *session) reply(end ending, details driver.Details) (driver.Reply, error) {
	switch end.response.StopReason {
	case sdk.StopReasonMaxTokens, sdk.StopReasonMaxTurnRequests:
		s.call.CutShort()
	case sdk.StopReasonCancelled, sdk.StopReasonRefusal:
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
	return s.call.Finish(reply, details)
}
