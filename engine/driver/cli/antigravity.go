package cli

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// antigravityFormat is what `agy --output-format json` prints.
const antigravityFormat = "antigravity-json"

type envelope struct {
	Status   string
	Response string
	Error    json.RawMessage
	// Denied are the tools that agy refused its model, since nobody could be asked.
	Denied []json.RawMessage `json:"denied_actions"`
	// Input leaves out what was read from the cache, and Output includes the thinking.
	Usage struct {
		Input  int `json:"input_tokens"`
		Cached int `json:"cache_read_tokens"`
		Output int `json:"output_tokens"`
	}
}

// unwrap takes the reply, or the failure that it reports, out of the agent's
// response format. Output that is not in that format is itself the reply.
func unwrap(c *call.Call, output string) (reply driver.Reply, failure string) {
	if c.Config.ResponseFormat != antigravityFormat {
		return driver.Reply{Text: output}, ""
	}
	e, found := findEnvelope(output)
	switch {
	case !found && slices.ContainsFunc(strings.Split(output, "\n"), opensEnvelope):
		return reply, "its JSON output is incomplete, or has no status"
	case !found:
		return driver.Reply{Text: output}, ""
	case e.Status != "SUCCESS":
		return reply, cmp.Or(e.errorText(), "status "+e.Status)
	}
	if len(e.Denied) > 0 {
		c.Warn("was denied a tool that needs permission, so its reply may be empty or incomplete; allow the tool in Antigravity's own settings")
	}
	reply.Text = e.Response
	if u := e.Usage; u.Input+u.Cached+u.Output > 0 {
		reply.Usage = &driver.Usage{InputTokens: u.Input + u.Cached, CachedTokens: u.Cached, OutputTokens: u.Output}
	}
	return reply, ""
}

// findEnvelope returns the first object with a status. Log lines may stand around it.
func findEnvelope(output string) (e envelope, found bool) {
	const maxTries = 20 // each try may read all the rest
	tries, rest := 0, output
	for line := range strings.Lines(rest) {
		if at := strings.Index(line, "{"); at >= 0 && tries < maxTries {
			tries++
			e = envelope{}
			// A field of another type is skipped. Broken syntax leaves e empty.
			_ = json.NewDecoder(strings.NewReader(escapeInStrings(rest[at:]))).Decode(&e)
			if e.Status != "" {
				return e, true
			}
		}
		rest = rest[len(line):]
	}
	return envelope{}, false
}

func opensEnvelope(line string) bool {
	key, _, _ := strings.Cut(strings.TrimLeft(line, "{ "), ":")
	return strings.HasPrefix(line, "{") && slices.Contains([]string{`"conversation_id"`, `"status"`, `"response"`, `"error"`}, key)
}

// escapeInStrings repairs the line breaks and tabs that some releases leave unescaped in the response.
func escapeInStrings(s string) string {
	var b strings.Builder
	var inString, escaped bool
	for _, c := range []byte(s) {
		switch {
		case inString && c == '\n':
			b.WriteString(`\n`)
		case inString && c == '\t':
			b.WriteString(`\t`)
		case c != '\r':
			b.WriteByte(c)
		}
		inString = inString != (c == '"' && !escaped)
		escaped = c == '\\' && !escaped
	}
	return b.String()
}

func (e envelope) errorText() string {
	var text string
	if json.Unmarshal(e.Error, &text) != nil {
		return string(e.Error)
	}
	return text
}

// cutPrintTimeout takes out the line by which agy says that --print-timeout has ended its turn.
// That line is the only sign: the exit code is 0, and the status is SUCCESS.
func cutPrintTimeout(output string) (rest, stopReason string) {
	for line := range strings.Lines(output) {
		if strings.HasPrefix(line, "[agy] print timeout after ") && strings.Contains(line, "turn in progress") {
			return strings.Replace(output, line, "", 1), "print timeout"
		}
	}
	return output, ""
}
