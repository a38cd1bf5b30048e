//go:build e2e

package modelserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
)

type object = map[string]any

// A stream writes one Reply as server-sent events.
type stream struct {
	Reply
	w         http.ResponseWriter
	gone      <-chan struct{}
	id, model string
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // a script gave a tool an input that is not JSON
	}
	return string(data)
}

func (s *stream) data(payload string) {
	fmt.Fprintf(s.w, "data: %s\n\n", payload)
	_ = http.NewResponseController(s.w).Flush() // the client may have left
}

func (s *stream) event(name string, fields object) {
	fields["type"] = name
	fmt.Fprintf(s.w, "event: %s\n", name)
	s.data(encode(fields))
}

func (s *stream) words(yield func(string) bool) {
	for word := range strings.SplitAfterSeq(s.Text, " ") {
		if word != "" && !yield(word) {
			return
		}
		if s.Hold != nil {
			select {
			case <-s.Hold:
			case <-s.gone:
			}
		}
	}
}

func (s *stream) anthropic() {
	s.event("message_start", object{"message": object{
		"id": "msg_" + s.id, "type": "message", "role": "assistant", "model": s.model, "content": []any{},
		"usage": object{"input_tokens": InputTokens - CachedTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 0},
	}})
	index, stop := 0, "end_turn"
	if s.Text != "" || s.Tool == nil {
		s.event("content_block_start", object{"index": index, "content_block": object{"type": "text", "text": ""}})
		for word := range s.words {
			s.event("content_block_delta", object{"index": index, "delta": object{"type": "text_delta", "text": word}})
		}
		s.event("content_block_stop", object{"index": index})
		index++
	}
	if s.Tool != nil {
		stop = "tool_use"
		s.event("content_block_start", object{"index": index,
			"content_block": object{"type": "tool_use", "id": "toolu_" + s.id, "name": s.Tool.Name, "input": object{}}})
		s.event("content_block_delta", object{"index": index, "delta": object{"type": "input_json_delta", "partial_json": encode(s.Tool.Input)}})
		s.event("content_block_stop", object{"index": index})
	}
	s.event("message_delta", object{"delta": object{"stop_reason": s.Stop.or(stop, "max_tokens", "refusal")}, "usage": object{"output_tokens": OutputTokens}})
	s.event("message_stop", object{})
}

func (s *stream) responses() {
	response := object{"id": "resp_" + s.id, "model": s.model}
	s.event("response.created", object{"response": response})
	if s.Text != "" || s.Tool == nil {
		message := object{"type": "message", "id": "msg_" + s.id, "role": "assistant", "content": []any{}}
		s.event("response.output_item.added", object{"output_index": 0, "item": message})
		for word := range s.words {
			s.event("response.output_text.delta", object{"output_index": 0, "item_id": message["id"], "delta": word})
		}
		message["content"] = []object{{"type": "output_text", "text": s.Text}}
		s.event("response.output_item.done", object{"output_index": 0, "item": message})
	}
	if s.Tool != nil {
		item := object{"type": "function_call", "arguments": encode(s.Tool.Input)}
		if freeForm, ok := s.Tool.Input.(string); ok {
			item = object{"type": "custom_tool_call", "input": freeForm}
		}
		maps.Copy(item, object{"call_id": "call_" + s.id, "name": s.Tool.Name})
		if s.Tool.Namespace != "" {
			item["namespace"] = s.Tool.Namespace
		}
		s.event("response.output_item.done", object{"output_index": 1, "item": item})
	}
	response["usage"] = object{
		"input_tokens": InputTokens, "input_tokens_details": object{"cached_tokens": CachedTokens},
		"output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}
	if s.Stop != "" {
		response["incomplete_details"] = object{"reason": s.Stop.or("", "max_output_tokens", "content_filter")}
		s.event("response.incomplete", object{"response": response})
		return
	}
	s.event("response.completed", object{"response": response})
}

func (s *stream) chat() {
	chunk := func(choice, usage object) {
		choice["index"] = 0
		s.data(encode(object{"id": "chat_" + s.id, "object": "chat.completion.chunk", "model": s.model, "choices": []object{choice}, "usage": usage}))
	}
	for word := range s.words {
		chunk(object{"delta": object{"role": "assistant", "content": word}}, nil)
	}
	var finish string
	if s.Tool != nil {
		finish = "tool_calls"
		function := object{"name": s.Tool.Name, "arguments": encode(s.Tool.Input)}
		chunk(object{"delta": object{"tool_calls": []object{{"index": 0, "id": "call_" + s.id, "type": "function", "function": function}}}}, nil)
	}
	chunk(object{"delta": object{}, "finish_reason": s.Stop.or(cmp.Or(finish, "stop"), "length", "content_filter")}, object{
		"prompt_tokens": InputTokens, "prompt_tokens_details": object{"cached_tokens": CachedTokens},
		"completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	})
	s.data("[DONE]")
}

func (s *stream) gemini() {
	candidate := func(part object) object { return object{"content": object{"role": "model", "parts": []object{part}}} }
	for word := range s.words {
		s.data(encode(object{"modelVersion": s.model, "candidates": []object{candidate(object{"text": word})}}))
	}
	last := candidate(object{"text": ""})
	if s.Tool != nil {
		last = candidate(object{"functionCall": object{"name": s.Tool.Name, "args": s.Tool.Input}})
	}
	last["finishReason"] = s.Stop.or("STOP", "MAX_TOKENS", "SAFETY")
	s.data(encode(object{"modelVersion": s.model, "candidates": []object{last}, "usageMetadata": object{
		"promptTokenCount": InputTokens, "cachedContentTokenCount": CachedTokens,
		"candidatesTokenCount": OutputTokens - ThinkingTokens, "thoughtsTokenCount": ThinkingTokens, "totalTokenCount": InputTokens + OutputTokens,
	}}))
}
