package builtin

import (
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/drivertest"
	"palabre/engine/driver/internal/standin"
	"palabre/engine/driver/script"
)

// A part is what a stand-in program plays.
type part struct {
	Type   string
	Script drivertest.Script
}

func TestMain(m *testing.M) {
	if p, ok := standin.Part[part](); ok {
		code := programs[p.Type](p.Script)
		p.Script.Linger()
		os.Exit(code)
	}
	os.Exit(m.Run())
}

func TestConformance(t *testing.T) {
	const canned, whole = "its replies are fixed beforehand", "the CLI reports only whole messages"
	const exitOnly, ownRetries = "a program's only ending is its exit", "the program waits for its server itself"
	skips := map[string]map[string]string{
		"script": {
			"prompt": canned, "concurrent": canned, "too-large": canned, "crash": canned, "usage-limit": canned, "bad-key": canned,
			"cut": canned, "unknown-ending": canned, "refused": canned, "lingers": canned, "busy": canned, "silence": canned,
		},
		"cli": {"cut": exitOnly, "unknown-ending": exitOnly, "refused": exitOnly, "lingers": exitOnly, "busy": ownRetries},
		"cli-pty": {
			"bad-key": "on a terminal, errors cannot be told from the reply",
			"cut":     exitOnly, "unknown-ending": exitOnly, "refused": exitOnly, "lingers": exitOnly, "busy": ownRetries,
		},
		"acp":      {"busy": ownRetries},
		"codex":    {"stream": whole},
		"opencode": {"stream": whole},
	}
	standin.Home(t)
	for name, factory := range Registry() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			drivertest.Run(t, drivertest.Subject{Revision: 2, Skip: skips[name], Open: func(t *testing.T, cfg driver.Config, s drivertest.Script) (driver.Driver, error) {
				switch {
				case name == "script":
					cfg.Replies = []string{strings.Join(s.Pieces, "")}
					if s.Silent {
						return script.Paced(time.Hour)(cfg)
					}
				case servers[name] != nil:
					server := httptest.NewServer(servers[name](s))
					t.Cleanup(server.Close)
					cfg.BaseURL = server.URL
				case programs[name] != nil:
					cfg = standin.Cast(t, cfg, part{name, s})
					if name == "cli-pty" {
						cfg.PromptMode = "argument"
					}
				default:
					t.Fatal("this driver needs a stand-in")
				}
				return factory(cfg)
			}})
		})
	}
}
