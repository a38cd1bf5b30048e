package config

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

// machineWith installs tools, and serves models as Ollama does. It counts the requests.
func machineWith(t *testing.T, tools, models string) (*Machine, *atomic.Int32) {
	bin, requests := t.TempDir(), new(atomic.Int32)
	for name := range strings.FieldsSeq(tools) {
		write(t, filepath.Join(bin, name), "")
		write(t, filepath.Join(bin, name+".cmd"), "")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		fmt.Fprintf(w, `{"models": [%s]}`, models)
	}))
	t.Cleanup(server.Close)
	t.Setenv("PATH", bin)
	t.Setenv("OLLAMA_HOST", server.URL)
	return &Machine{}, requests
}

const tinyModel = `{"name": "tiny:1b"}`

func TestTheSeatsOfARunWithNoConfig(t *testing.T) {
	for _, tt := range []struct{ tools, models, want string }{
		{"claude codex vibe", tinyModel, "codex claude, summary claude, sole "},
		{"agy vibe", tinyModel, "vibe ollama-local, summary vibe, sole "},
		{"opencode", tinyModel, "opencode ollama-local, summary ollama-local, sole "},
		{"agy vibe opencode", "", "antigravity opencode, summary antigravity, sole "},
		{"gemini", "", "gemini gemini, summary , sole gemini"},
		{"", tinyModel, "ollama-local ollama-local, summary , sole ollama-local"},
	} {
		machine, _ := machineWith(t, tt.tools, tt.models)
		c, err := machine.ForRun(t.Context())
		same(t, err, nil)
		same(t, fmt.Sprintf("%s %s, summary %s, sole %s", c.Defaults.AgentA, c.Defaults.AgentB, c.Defaults.SummaryAgent, c.SoleAgent()), tt.want)
	}
	machine, _ := machineWith(t, "", "")
	if _, err := machine.ForRun(t.Context()); err == nil || !strings.Contains(err.Error(), "npm install -g @openai/codex") {
		t.Errorf("with no agent: %v", err)
	}
}

func TestOllamaIsAskedOnlyWhenItMatters(t *testing.T) {
	machine, requests := machineWith(t, "codex claude", tinyModel)
	c, _ := machine.ForRun(t.Context())
	codex, _ := c.Resolve(t.Context(), "codex", Overrides{})
	same(t, codex.Type, "codex")
	same(t, requests.Load(), 0)
	local, _ := c.Resolve(t.Context(), OllamaAgent, Overrides{})
	same(t, local.Model, "tiny:1b")
	for range 3 {
		machine.Obstacle(t.Context(), c, OllamaAgent)
	}
	same(t, requests.Load(), 2)
}

func TestLanguagePrecedence(t *testing.T) {
	for _, tt := range []struct{ flag, env, config, locale, want string }{
		{" FR ", "de", "es", "it_IT", "fr fr French"},
		{"", "german", "es", "it_IT", "de en German"},
		{"", "", "pt_br", "it_IT", "pt-BR en Brazilian Portuguese"},
		{"", "", "", "fr_CA.UTF-8", "fr fr French"},
		{"", "", "", "C.UTF-8", "en en English"},
		{"fr-CA", "", "", "", "fr-CA fr Canadian French"},
		{"xx", "", "", "", `--language: unknown language "xx"`},
		{"", "und", "", "", `PALABRE_LANGUAGE: unknown language "und"`},
		{"", "", "elvish", "", `c.json:1:14: unknown language "elvish"`},
	} {
		t.Setenv("PALABRE_LANGUAGE", tt.env)
		t.Setenv("LC_ALL", tt.locale)
		lang, err := ResolveLanguage(tt.flag, parse(t, `{"language": "`+tt.config+`", `+oneAgent[1:]))
		got := fmt.Sprint(lang, " ", lang.Interface(), " ", lang.Name())
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), ";")
		}
		same(t, got, tt.want)
	}
}
