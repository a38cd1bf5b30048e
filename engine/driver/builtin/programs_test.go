package builtin

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/drivertest"
)

// programs stand in for the agents that are programs. Each returns its exit code.
var programs = map[string]func(drivertest.Script) int{
	"cli":     func(s drivertest.Script) int { return plain(s, stdin()) },
	"cli-pty": func(s drivertest.Script) int { return plain(s, os.Args[len(os.Args)-1]) },
	"claude":  claudeCode, "codex": codexCLI, "opencode": openCode, "gemini": geminiCLI, "acp": acpAgent,
}

var (
	statuses   = map[driver.Kind]int{driver.KindUsageLimit: 429, driver.KindAuthFailed: 401, driver.KindUnknown: 500}
	complaints = map[driver.Kind]string{driver.KindUsageLimit: "quota exceeded", driver.KindAuthFailed: "401 Unauthorized", driver.KindUnknown: "it broke"}
)

// reason picks an agent's own word for why its model stopped.
func reason(s drivertest.Script, finished, length, filter string) string {
	return cmp.Or(map[drivertest.Stop]string{"": finished, drivertest.StopLength: length, drivertest.StopFilter: filter}[s.Stop], string(s.Stop))
}

func stdin() string {
	data, _ := io.ReadAll(os.Stdin)
	return string(data)
}

func model() string { return os.Args[slices.Index(os.Args, "--model")+1] }

// emit writes a line in which each %s is a value in JSON.
func emit(w io.Writer, format string, values ...any) {
	for i, value := range values {
		values[i], _ = json.Marshal(value)
	}
	fmt.Fprintf(w, format+"\n", values...)
}

func whole(s drivertest.Script) string {
	var text strings.Builder
	s.Play(model(), stdin(), func(piece string) { text.WriteString(piece) })
	return text.String()
}

func plain(s drivertest.Script, prompt string) int {
	s.Play(model(), prompt, func(piece string) { fmt.Print(piece) })
	if s.Fail != "" {
		fmt.Fprintln(os.Stderr, "error:", complaints[s.Fail])
		return 1
	}
	return 0
}

func claudeCode(s drivertest.Script) int {
	if s.Busy {
		emit(os.Stdout, `{"type":"system","subtype":"api_retry","attempt":1,"error_status":429,"error":"rate_limit"}`)
	}
	var text strings.Builder
	s.Play(model(), stdin(), func(piece string) {
		text.WriteString(piece)
		emit(os.Stdout, `{"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"text_delta","text":%s}}}`, piece)
	})
	if s.Fail != "" {
		emit(os.Stdout, `{"type":"result","subtype":"success","is_error":true,"api_error_status":%s,"result":"API Error"}`, statuses[s.Fail])
		return 1
	}
	emit(os.Stdout, `{"type":"assistant","message":{"content":[{"type":"text","text":%s}]}}`, text.String())
	emit(os.Stdout, `{"type":"result","subtype":"success","is_error":false,"result":%s,"stop_reason":%s}`,
		text.String(), reason(s, "end_turn", "max_tokens", "refusal"))
	return 0
}

func codexCLI(s drivertest.Script) int {
	if os.Args[1] == "mcp" {
		fmt.Println("[]")
		return 0
	}
	if s.Busy {
		emit(os.Stdout, `{"type":"error","message":"Reconnecting... 1/5 (429 Too Many Requests)"}`)
	}
	emit(os.Stdout, `{"type":"item.completed","item":{"type":"agent_message","text":%s}}`, whole(s))
	if s.Fail != "" {
		emit(os.Stdout, `{"type":"turn.failed","error":{"message":%s}}`, complaints[s.Fail])
		return 1
	}
	if s.Stop != "" {
		emit(os.Stdout, `{"type":"turn.failed","error":{"message":%s}}`, "Incomplete response returned, reason: "+reason(s, "", "max_output_tokens", "content_filter"))
		return 1
	}
	emit(os.Stdout, `{"type":"turn.completed"}`)
	return 0
}

func openCode(s drivertest.Script) int {
	if s.Busy {
		emit(os.Stderr, `level=ERROR message="stream error" error.error="AI_APICallError: Rate limit reached"`)
	}
	emit(os.Stdout, `{"type":"text","part":{"text":%s}}`, whole(s))
	if s.Fail != "" {
		emit(os.Stdout, `{"type":"error","error":{"name":"APIError","data":{"message":"no","statusCode":%s}}}`, statuses[s.Fail])
		return 1
	}
	emit(os.Stdout, `{"type":"step_finish","part":{"reason":%s}}`, reason(s, "stop", "length", "content-filter"))
	return 0
}

func geminiCLI(s drivertest.Script) int {
	if s.Busy {
		emit(os.Stderr, `Attempt 1 failed with status 429. Retrying with backoff...`)
	}
	for _, arg := range os.Args {
		if path, records := strings.CutPrefix(arg, "--record-responses="); records {
			var record bytes.Buffer
			emit(&record, `{"method":"generateContentStream","response":[{"candidates":[{"finishReason":%s}]}]}`, reason(s, "STOP", "MAX_TOKENS", "SAFETY"))
			if os.WriteFile(path, record.Bytes(), 0o600) != nil {
				return 99
			}
		}
	}
	s.Play(model(), stdin(), func(piece string) {
		emit(os.Stdout, `{"type":"message","role":"assistant","delta":true,"content":%s}`, piece)
	})
	if s.Fail != "" {
		emit(os.Stdout, `{"type":"result","status":"error","error":{"message":"[API Error: no]"}}`)
		return statuses[s.Fail] % 256
	}
	emit(os.Stdout, `{"type":"result","status":"success"}`)
	return 0
}

func acpAgent(s drivertest.Script) int {
	var model string
	for requests := json.NewDecoder(bufio.NewReader(os.Stdin)); ; {
		var r struct {
			ID     json.RawMessage
			Method string
			Params struct {
				ModelID string
				Prompt  []struct{ Text string }
			}
		}
		if requests.Decode(&r) != nil {
			return 0
		}
		switch r.Method {
		case "session/set_model":
			model = r.Params.ModelID
		case "session/prompt":
			s.Play(model, r.Params.Prompt[0].Text, func(piece string) {
				emit(os.Stdout, `{"jsonrpc":"2.0","method":"session/update","params":{"update":{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":%s}}}}`, piece)
			})
			if s.Fail == driver.KindUnknown {
				return 1
			} else if s.Fail != "" {
				emit(os.Stdout, `{"jsonrpc":"2.0","id":%s,"error":{"code":%s,"message":"no"}}`, r.ID, statuses[s.Fail])
				continue
			}
		}
		emit(os.Stdout, `{"jsonrpc":"2.0","id":%s,"result":{"protocolVersion":1,"sessionId":"s","stopReason":%s}}`, r.ID, reason(s, "end_turn", "max_tokens", "refusal"))
	}
}
