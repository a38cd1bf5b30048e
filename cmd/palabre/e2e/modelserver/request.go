//go:build e2e

package modelserver

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// structuredOutputTool is how Claude Code asks for structured output.
const structuredOutputTool = "StructuredOutput"

// requestBody holds the fields of all four protocols.
type requestBody struct {
	Model                     string
	Messages, Input, Contents []node
	Tools                     []tool
	Text                      struct {
		Format struct{ Schema json.RawMessage }
	}
	ResponseFormat struct {
		JSONSchema struct{ Schema json.RawMessage } `json:"json_schema"`
	} `json:"response_format"`
}

type tool struct {
	Name, Type                  string
	InputSchema                 json.RawMessage `json:"input_schema"`
	Function                    *tool
	Tools, FunctionDeclarations []tool
}

// A node is a message or a part of one.
type node struct {
	Role, Type, Text       string
	Content, Parts, Output nodes
	FunctionResponse       *struct{ Response json.RawMessage }
}

// nodes is a list of parts, or a string that stands for one text part.
type nodes []node

func (n *nodes) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*n = nodes{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]node)(n))
}

func (n node) children() nodes { return slices.Concat(n.Content, n.Parts, n.Output) }

func (n node) text() string {
	if n.FunctionResponse != nil {
		return string(n.FunctionResponse.Response)
	}
	texts := []string{n.Text}
	for _, child := range n.children() {
		texts = append(texts, child.text())
	}
	return strings.Join(texts, "")
}

func parse(urlPath string, data []byte) (r Request, known bool) {
	var body requestBody
	if json.Unmarshal(data, &body) != nil {
		return r, false
	}
	r = Request{Model: body.Model, Body: data}
	switch model, method, _ := strings.Cut(path.Base(urlPath), ":"); cmp.Or(method, model) {
	case "messages":
		r.Protocol = Claude
	case "responses":
		r.Protocol, r.Schema = Codex, body.Text.Format.Schema
	case "completions":
		r.Protocol, r.Schema = OpenCode, body.ResponseFormat.JSONSchema.Schema
	case "streamGenerateContent":
		r.Protocol, r.Model = Gemini, model
	default:
		return r, false
	}
	r.addTools(body.Tools)
	for _, message := range slices.Concat(body.Messages, body.Input, body.Contents) {
		r.addMessage(message)
	}
	return r, true
}

func (r *Request) addTools(tools []tool) {
	for _, t := range tools {
		if t.Function != nil {
			t = *t.Function
		}
		if t.Name == structuredOutputTool {
			r.Schema = t.InputSchema
		}
		// A tool that the vendor runs has only a type.
		if name := cmp.Or(t.Name, t.Type); name != "" {
			r.Tools = append(r.Tools, name)
		}
		r.addTools(slices.Concat(t.Tools, t.FunctionDeclarations))
	}
}

func (r *Request) addMessage(message node) {
	if message.Role == "tool" || strings.HasSuffix(message.Type, "_call_output") {
		r.ToolResult = new(message.text())
		return
	}
	if message.Role == "assistant" || message.Role == "model" {
		r.ToolResult = nil
	}
	if message.Role != "user" {
		return
	}
	for _, part := range message.children() {
		if part.Type == "tool_result" || part.FunctionResponse != nil {
			r.ToolResult = new(part.text())
		} else {
			r.Prompt += part.text() + "\n"
		}
	}
}
