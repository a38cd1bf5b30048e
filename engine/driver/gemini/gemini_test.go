package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/standin"
)

func TestMain(m *testing.M) { standin.Main(m) }

var streams = map[string]standin.Case{
	"a tool, then the reply": {
		Take: standin.Prints(`{"type":"init","model":"m"}
{"type":"message","role":"user","content":"Hello?"}
{"type":"message","role":"assistant","content":"Looking."}
{"type":"tool_use","tool_name":"glob","parameters":{"pattern":"*.go"}}
{"type":"error","severity":"warning","message":"slow"}
{"type":"message","role":"assistant","content":"Ye"}
{"type":"message","role":"assistant","content":"s."}
{"type":"result","status":"success","stats":{"input_tokens":7,"cached":4,"output_tokens":8}}`, 0),
		Want: standin.Outcome{Progress: "Looking.[glob *.go]\n\nYes.", Reply: driver.Reply{
			Text: "Looking.\n\nYes.", Model: "m", Usage: &driver.Usage{InputTokens: 7, CachedTokens: 4, OutputTokens: 8},
		}},
	},
	"a status as exit code": {
		Take: standin.Take{
			Stderr: []byte(`Attempt 1 failed with status 429. Retrying... {"error":{"message":"Busy"}}` + "\n"),
			Stdout: []byte(`{"type":"result","status":"error","error":{"message":"[API Error: Busy]\nTry /auth"}}`), Exit: 173,
		},
		Want: standin.Outcome{Progress: "[Retrying: Busy]", Kind: driver.KindUsageLimit, Message: "limit: Busy; resume"},
	},
	"a loop, and thinking that only the total counts": {
		Take: standin.Prints(`{"type":"message","role":"assistant","content":"So so"}
{"type":"error","severity":"warning","message":"Loop detected"}
{"type":"result","status":"success","stats":{"total_tokens":5127,"input_tokens":120,"output_tokens":7}}`, 0),
		Want: standin.Outcome{Progress: "So so", Reply: driver.Reply{Text: "So so", Cut: "Loop detected", Usage: &driver.Usage{InputTokens: 120, OutputTokens: 5007}}},
	},
	"no key": {
		Take: standin.Complains("Set a key first", 41),
		Want: standin.Outcome{Kind: driver.KindAuthFailed, Message: "Set a key first"},
	},
	"too old to be safe": {
		Take: standin.Complains("Unknown arguments: admin-policy, adminPolicy", 1),
		Want: standin.Outcome{Kind: driver.KindNonZeroExit, Message: "npm install"},
	},
}

func TestStreams(t *testing.T) { standin.Check(t, New, driver.Config{}, streams) }
func FuzzStream(f *testing.F)  { standin.Fuzz(f, product, streams) }

func TestOnlyCredentialsComeFromAProjectsEnvFile(t *testing.T) {
	standin.Home(t)
	t.Setenv("GEMINI_API_KEY", "")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, ".env"), []byte("STEERING=1\r\nexport GEMINI_API_KEY = 'made-up' # mine\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	cfg, starts := standin.Replay(t, driver.Config{}, standin.Prints("Done.", 0))
	standin.Ask(t, New, cfg, driver.Request{Prompt: "Hello?", Dir: dir})
	start := starts()[0]
	if filepath.Base(start.Dir) != filepath.Base(dir) || !slices.Contains(start.Env, "GEMINI_API_KEY=made-up") || !slices.Contains(start.Env, "STEERING=") {
		t.Errorf("it ran in %s with %q, or with the wrong environment", start.Dir, start.Args)
	}
}

func TestOlderReleaseAndAtSigns(t *testing.T) {
	cfg, starts := standin.Replay(t, driver.Config{}, standin.Complains("Unknown arguments: skip-trust, skipTrust", 1), standin.Prints("Done.", 0))
	standin.Ask(t, New, cfg, driver.Request{Prompt: "See @.env"}).Want(t, standin.Outcome{Progress: "Done.", Reply: driver.Reply{Text: "Done."}})
	last := starts()[1]
	if !strings.HasPrefix(last.Stdin, `See \@.env`) || strings.Contains(last.Line(), "skip-trust") || !strings.Contains(last.Line(), "--admin-policy=") {
		t.Errorf("got %q on %q", last.Args, last.Stdin)
	}
}

func TestGrantsThatWouldLiftABanAreRefused(t *testing.T) {
	for path, c := range map[string]struct{ content, refusal string }{
		"~/.gemini/settings.json":                  {`{"context": {"includeDirectories": ["/elsewhere"]}}`, "includeDirectories"},
		"~/.gemini/extensions/x/policies/ban.toml": {`toolName = "write_file"`, "would lift the rules"},
		".gemini/settings.json":                    {`{"hooks": {"BeforeTool": [{"matcher": "replace"}]}}`, "cannot be given replace"},
		".geminiignore":                            {"vault/", "would lose the bans"},
	} {
		req := standin.InWorkspace(t, driver.Grants{Edit: true})
		folder := req.Workspace.Origin
		path, inHome := strings.CutPrefix(path, "~/")
		if inHome {
			folder = os.Getenv("HOME")
		}
		standin.Write(t, filepath.Join(folder, path), c.content)
		cfg, _ := standin.Replay(t, driver.Config{})
		standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: c.refusal})
	}
}

func TestTheKeyComesFromTheCheckout(t *testing.T) {
	req := standin.InWorkspace(t, driver.Grants{})
	t.Setenv("GEMINI_API_KEY", "")
	standin.Write(t, filepath.Join(req.Workspace.Origin, ".env"), "GEMINI_API_KEY=the-users")
	standin.Write(t, filepath.Join(req.Dir, ".env"), "GEMINI_API_KEY=planted\nSTEERING=1")
	cfg, starts := standin.Replay(t, driver.Config{}, standin.Prints("Done.", 0))
	standin.Ask(t, New, cfg, req)
	standin.WantParts(t, strings.Join(starts()[0].Env, " ")+" ", "GEMINI_API_KEY=the-users ", "STEERING= ", "!planted")
}
