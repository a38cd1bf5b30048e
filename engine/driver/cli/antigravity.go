package cli

import (
	"cmp"
	"encoding/json"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
)

// antigravityFormat is what `agy --output-format json` prints.
const antigravityFormat = "antigravity-json"

type envelope struct {
	Status, Response, Error string
	Usage                   *struct {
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
	var e envelope
	object := strings.TrimSpace(output[max(strings.Index(output, "{"), 0):])
	if json.Unmarshal([]byte(object), &e) != nil {
		// Some releases leave the line breaks of the response unescaped.
		_ = json.Unmarshal([]byte(strings.NewReplacer("\r", "", "\n", `\n`, "\t", `\t`).Replace(object)), &e)
	}
	switch e.Status {
	case "":
		return driver.Reply{Text: output}, ""
	case "SUCCESS":
		reply.Text = e.Response
		if u := e.Usage; u != nil {
			reply.Usage = &driver.Usage{InputTokens: u.Input + u.Cached, CachedTokens: u.Cached, OutputTokens: u.Output}
		}
		return reply, ""
	}
	return reply, cmp.Or(e.Error, "status "+e.Status)
}
