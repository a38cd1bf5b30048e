package ollama

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
	"palabre/engine/text"
)

const defaultPullTimeout = 30 * time.Minute

// fullName spells a model as Ollama understands it: "Qwen3" is "qwen3:latest".
func fullName(model string) string {
	if !strings.Contains(path.Base(model), ":") {
		model += ":latest"
	}
	return strings.ToLower(model)
}

// lookUp returns the call's model, or nil when it is not installed, and the names of those that are.
func (s session) lookUp(ctx context.Context) (found *entry, installed []string, err error) {
	entries, err := s.list(ctx, "/api/tags")
	installed = []string{}
	for _, e := range entries {
		installed = append(installed, e.Name)
		if s.isModel(e) {
			found = &e
		}
	}
	return found, installed, err
}

func (s session) isModel(e entry) bool { return fullName(e.Name) == fullName(s.Model) }

// install makes sure that the call's model is there, and downloads it if that is allowed.
func (s session) install(ctx context.Context) (*entry, error) {
	found, installed, err := s.lookUp(ctx)
	if err != nil || found != nil {
		return found, err
	}
	if !s.Config.AutoPullModel {
		return nil, s.unavailable(installed)
	}
	if err := s.pull(ctx); err != nil {
		return nil, err
	}
	found, _, err = s.lookUp(ctx)
	if err == nil && found == nil {
		return nil, s.pullFailed(0, "it is still not listed")
	}
	return found, err
}

func (s session) unavailable(installed []string) error {
	hint := ""
	if len(installed) > 0 {
		hint = " (" + text.Hint(s.Model, installed) + ")"
	}
	return s.Fail(driver.KindModelUnavailable, driver.Details{Model: s.Model, AvailableModels: installed},
		"needs the model %q, which Ollama does not have%s; run `ollama pull %s`, or set autoPullModel", s.Model, hint, s.Model)
}

func (s session) pull(ctx context.Context) error {
	ctx, cancel := s.LimitTo(ctx, cmp.Or(call.Milliseconds(s.Config.PullTimeoutMs), defaultPullTimeout), "raise its pullTimeoutMs in the config")
	defer cancel()
	type progress struct{ Total, Completed int64 }
	shown := "Downloading " + s.Model
	s.Activity(shown)
	err := stream(ctx, s, "/api/pull", modelRequest{Model: s.Model}, func(p progress) (done bool) {
		if p.Total <= 0 {
			return false
		}
		if now := fmt.Sprintf("Downloading %s: %d%%", s.Model, 100*p.Completed/p.Total); now != shown {
			shown = now
			s.Activity(shown)
		}
		return false
	})
	if status, ok := errors.AsType[*call.StatusError](err); ok {
		return s.pullFailed(status.Status, s.Hide(status.Error()))
	}
	if lost, ok := errors.AsType[*driver.Error](err); ok && lost.Kind == driver.KindHTTPError {
		return s.pullFailed(0, "the connection was lost")
	}
	return err
}

func (s session) pullFailed(status int, cause string) error {
	return s.Fail(driver.KindModelPullFailed, driver.Details{Status: status, Model: s.Model},
		"could not download the model %q: %s; check its name, or run `ollama pull %s`", s.Model, fault.Quote(cause), s.Model)
}

type modelRequest struct {
	Model     string `json:"model"`
	KeepAlive *int   `json:"keep_alive,omitempty"`
}

// unloadOthers frees the memory of each loaded model that no call of this process is using.
func (s session) unloadOthers(ctx context.Context) error {
	loaded, err := s.list(ctx, "/api/ps")
	if err != nil {
		return err
	}
	for _, e := range loaded {
		model := e.Name
		if inUse.has(model) {
			continue
		}
		err := s.fetch(ctx, "/api/generate", modelRequest{Model: model, KeepAlive: new(0)}, new(struct{}))
		failed, _ := errors.AsType[*driver.Error](err)
		switch {
		case failed != nil && failed.Kind == driver.KindModelUnavailable: // it has been removed meanwhile
		case failed != nil && failed.Kind == driver.KindHTTPError:
			failed.Details.Model = model
			failed.Message += fmt.Sprintf(", or set unloadOtherModels to false, since unloading %q failed", model)
			return failed
		case err != nil:
			return err
		}
	}
	return nil
}

// inUse counts the calls under way for each model. It takes no account
// of the server, since one server can go by several addresses.
var inUse modelCounter

type modelCounter struct {
	mu    sync.Mutex
	calls map[string]int
}

func (m *modelCounter) add(model string, calls int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.calls == nil {
		m.calls = map[string]int{}
	}
	m.calls[fullName(model)] += calls
}

func (m *modelCounter) has(model string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls[fullName(model)] > 0
}
