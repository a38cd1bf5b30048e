package mcp

import (
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"palabre/cmd/internal/render"
	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/schemas"
)

type result struct {
	V            int            `json:"v"`
	Mode         string         `json:"mode"`
	Status       journal.Status `json:"status"`
	Success      bool           `json:"success"`
	Outcome      string         `json:"outcome"`
	Result       any            `json:"result"`
	Failure      *failure       `json:"failure,omitempty"`
	Resume       string         `json:"resume,omitempty"`
	Warnings     []string       `json:"warnings,omitempty"`
	Replies      []reply        `json:"replies,omitempty"`
	Branch       string         `json:"branch,omitempty"`
	ChangedFiles []string       `json:"changedFiles,omitempty"`
	SessionID    string         `json:"sessionId,omitempty"`
	OutputPath   string         `json:"outputPath,omitempty"`
	Usage        engine.Usage   `json:"usage"`
}

func (result) SchemaName() string { return "mcp-result" }

type failure struct {
	Kind    driver.Kind `json:"kind"`
	Message string      `json:"message"`
	Agent   string      `json:"agent,omitempty"`
}

type reply struct {
	Agent string `json:"agent"`
	Text  string `json:"text"`
}

func resultOf(run *engine.Report, stored bool, seen *console) result {
	r := result{
		V: 1, Mode: run.Plan.Mode().Name(), Status: run.Status, Success: run.Success, Outcome: run.Outcome, Result: run.Result,
		Warnings: seen.warnings, OutputPath: run.ExportPath, Usage: run.Usage, Resume: render.ResumeCommandOf(run),
	}
	if f := run.Failure; f != nil {
		r.Failure = &failure{Kind: f.Kind, Message: f.Message, Agent: f.Agent}
	} else if !run.Success {
		r.Failure = seen.lastError
	}
	if run.Work != nil {
		r.Branch, r.ChangedFiles = run.Work.Ref, run.Work.Files
	}
	if stored {
		r.SessionID = run.Plan.Setup().Session.ID
	}
	// A whole transcript would crowd the caller's context, so it comes only in place of a result.
	if run.Result == nil {
		for _, message := range run.Transcript {
			r.Replies = append(r.Replies, reply{message.Agent, message.Text})
		}
	}
	return r
}

// answer gives the result as text too, since that is all some clients show, and all they show of an error.
func (r result) answer() (*sdk.CallToolResult, error) {
	data, err := schemas.Marshal(r)
	if err != nil {
		return nil, err
	}
	answer := &sdk.CallToolResult{StructuredContent: json.RawMessage(data), IsError: !r.Success}
	if answer.IsError {
		answer.Content = append(answer.Content, &sdk.TextContent{Text: r.explain()})
	}
	answer.Content = append(answer.Content, &sdk.TextContent{Text: string(data)})
	return answer, nil
}

func (r result) explain() string {
	why := fmt.Sprintf("The run ended at %q, which its mode counts as a failure.", r.Outcome)
	switch {
	case r.Failure != nil:
		why = fmt.Sprintf("The run stopped at %q (%s): %s", r.Outcome, r.Failure.Kind, r.Failure.Message)
	case r.Status == journal.Suspended:
		why = fmt.Sprintf("The run waits for a person at %q.", r.Outcome)
	}
	if r.Resume != "" {
		why += "\nTo carry on without repeating a finished call, fix the cause and run in a shell: " + r.Resume
	}
	return why
}
