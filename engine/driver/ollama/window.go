package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"palabre/engine/driver/internal/call"
)

// Ollama cuts a prompt that passes its context window without saying so, and its default window is small.
const (
	// defaultWindow is the least that a server gives when nobody has set one.
	defaultWindow = 4096
	// minRaisedWindow and doubling keep the size steady between turns: each change reloads the model.
	minRaisedWindow = 8192
	replyTokens     = 2048
	bytesPerToken   = 3
)

// A window is a context size, in tokens.
type window struct {
	size int
	// raised is true when we ask for the size. Otherwise it is what the model or the server is thought to have.
	raised bool
	// limit is the largest size that the model allows, or 0 when the server does not say.
	limit int
	// cut is true once the user has been warned. Until then the server is told to refuse a prompt that does not fit.
	cut bool
}

// fitWindow leaves the window alone, unless the call's prompt and a reply need a larger one.
func (s session) fitWindow(ctx context.Context) window {
	var model struct {
		Parameters string
		Info       map[string]any `json:"model_info"`
	}
	// A server that cannot describe the model may still run it.
	_ = s.fetch(ctx, "/api/show", modelRequest{Model: s.Model}, &model)
	limit, _ := model.Info[fmt.Sprint(model.Info["general.architecture"], ".context_length")].(float64)

	set, _ := strconv.Atoi(strings.Trim(call.Getenv(s.Config, "OLLAMA_CONTEXT_LENGTH"), ` "'`))
	for line := range strings.Lines(model.Parameters) {
		_, _ = fmt.Sscanf(line, "num_ctx %d", &set) // most lines are about something else
	}
	w := window{limit: int(limit)}
	w.resize(cmp.Or(max(set, 0), defaultWindow))
	if needed := s.promptTokens() + min(replyTokens, w.size/2); needed > w.size {
		size := max(minRaisedWindow, w.size, s.loadedWindow(ctx))
		for size < needed {
			size *= 2
		}
		w.resize(size)
		w.raised = true
	}
	if s.promptTokens() > w.size {
		s.allowCut(&w)
	}
	return w
}

func (w *window) resize(size int) { w.size = min(size, cmp.Or(w.limit, size)) }

// loadedWindow returns the window of the loaded model, or 0 if it is not loaded.
// Nothing else shows a larger window that is set only on the server.
func (s session) loadedWindow(ctx context.Context) int {
	loaded, _ := s.list(ctx, "/api/ps") // the call can go on without it
	if at := slices.IndexFunc(loaded, s.isModel); at >= 0 {
		return loaded[at].Window
	}
	return 0
}

func isContextOverflow(err error) bool {
	status, ok := errors.AsType[*call.StatusError](err)
	return ok && status.Status == http.StatusBadRequest && strings.Contains(status.Error(), "exceeds the")
}

// growWindow is called when a prompt had more tokens than we estimated. It reports whether a retry can help.
func (s session) growWindow(w *window) bool {
	if !w.raised || w.size < w.limit {
		w.resize(max(2*w.size, minRaisedWindow))
		w.raised = true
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
