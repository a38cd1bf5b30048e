package ollama

import (
	"context"
	"fmt"
	"strings"
)

// Ollama cuts a prompt that passes its context window without saying so, and its default window is small.
const (
	// smallestWindow and doubling keep the size steady between turns: each change reloads the model.
	smallestWindow = 8192
	replyRoom      = 2048
	bytesPerToken  = 3
)

// A window is a context size, in tokens.
type window struct {
	size int
	// most is the largest that the model allows, or 0 when the server does not say.
	most int
}

// fitWindow chooses a window for the call's prompt and a reply.
func (s session) fitWindow(ctx context.Context) window {
	var model struct {
		Parameters string
		Info       map[string]any `json:"model_info"`
	}
	// A server that cannot describe the model may still run it.
	_ = s.fetch(ctx, "/api/show", modelRequest{Model: s.Model}, &model)
	most, _ := model.Info[fmt.Sprint(model.Info["general.architecture"], ".context_length")].(float64)

	w := window{size: smallestWindow, most: int(most)}
	for line := range strings.Lines(model.Parameters) {
		var own int
		if _, err := fmt.Sscanf(line, "num_ctx %d", &own); err == nil {
			w.size = max(w.size, own)
		}
	}
	for w.size < s.promptTokens()+replyRoom {
		w.size *= 2
	}
	if w.most > 0 {
		w.size = min(w.size, w.most)
	}
	return w
}

func (s session) promptTokens() int {
	return (len(s.Config.SystemPrompt) + len(s.Request.Prompt)) / bytesPerToken
}
