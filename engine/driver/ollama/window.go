package ollama

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"palabre/engine/driver/internal/call"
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
	// cut is true once the user has been warned. Until then the server is told to refuse a prompt that does not fit.
	cut bool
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
	if s.promptTokens() > w.size {
		s.allowCut(&w)
	}
	return w
}

func overflowed(err error) bool {
	status, ok := errors.AsType[*call.StatusError](err)
	return ok && status.Status == http.StatusBadRequest && strings.Contains(status.Error(), "exceeds the")
}

// makeRoom follows a prompt that had more tokens than we guessed. It reports whether another try can help.
func (s session) makeRoom(w *window) bool {
	if w.size < w.most {
		w.size = min(2*w.size, w.most)
		return true
	}
	return s.allowCut(w)
}

// allowCut warns the user, once, and reports whether it did.
func (s session) allowCut(w *window) bool {
	if w.cut {
		return false
	}
	w.cut = true
	s.Warn("may see only the end of its prompt, since %s holds %d tokens; send less, or use a model with a larger context", s.Model, w.size)
	return true
}

func (s session) promptTokens() int {
	return (len(s.Config.SystemPrompt) + len(s.Request.Prompt)) / bytesPerToken
}
