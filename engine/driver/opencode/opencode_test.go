package opencode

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
	"two steps": {
		Take: standin.Prints(`{"type":"step_start"}
{"type":"text","part":{"text":"Looking."}}
{"type":"tool_use","part":{"tool":"read","state":{"input":{"filePath":"go.mod"}}}}
{"type":"step_finish","part":{"reason":"tool-calls","cost":0.25,"tokens":{"input":1,"output":2,"reasoning":4,"cache":{"read":8,"write":16}}}}
{"type":"step_start"}
{"type":"text","part":{"text":"Yes."}}
{"type":"text","part":{"text":"Twice."}}
{"type":"step_finish","part":{"reason":"stop","cost":0.5,"tokens":{"input":100,"output":200}}}`, 0),
		Want: standin.Outcome{Progress: "Looking.[read go.mod]\n\nYes.\n\nTwice.", Reply: driver.Reply{
			Text: "Yes.\n\nTwice.", Usage: &driver.Usage{InputTokens: 125, CachedTokens: 8, OutputTokens: 206, CostUSD: new(0.75)},
		}},
	},
	"it ends on a tool call": {
		Take: standin.Prints(`{"type":"text","part":{"text":"Looking."}}`+"\n"+`{"type":"step_finish","part":{"reason":"tool-calls"}}`, 0),
		Want: standin.Outcome{Progress: "Looking.", Kind: driver.KindEmptyOutput},
	},
	"it is not left to ask again without end": {
		Take: standin.Take{Hang: true, Stdout: []byte(`{"type":"text","part":{"text":"Half"}}
{"type":"step_finish","part":{"reason":"unknown"}}
{"type":"step_start"}
`)},
		Want: standin.Outcome{Progress: "Half", Reply: driver.Reply{Text: "Half", Cut: "unknown"}},
	},
	"a limit with its header": {
		Take: standin.Prints(`{"type":"error","error":{"data":{"message":"Later","statusCode":429,"responseHeaders":{"retry-after":"90"}}}}`, 1),
		Want: standin.Outcome{Kind: driver.KindUsageLimit, RetryAfter: driver.RetryAfter{Seconds: 90}},
	},
	"a limit that only the log tells": {
		Take: standin.Take{Hang: true, Stderr: []byte(`level=ERROR message="stream error" error.error="AI_APICallError: quota exceeded"` + "\n")},
		Want: standin.Outcome{Kind: driver.KindUsageLimit, Message: "limit: quota exceeded;"},
	},
	"a model that is not configured": {
		Take: standin.Take{
			Stderr: []byte(`level=ERROR message=failed error="ProviderModelNotFoundError: no a/b"` + "\n"),
			Stdout: []byte(`{"type":"error","error":{"name":"UnknownError"}}`), Exit: 1,
		},
		Want: standin.Outcome{Kind: driver.KindUnsupportedModel, Message: "no a/b"},
	},
}

func TestStreams(t *testing.T) { standin.Check(t, New, driver.Config{}, streams) }
func FuzzStream(f *testing.F)  { standin.Fuzz(f, product, streams) }

func TestProjectWithPluginsIsReadFromOutside(t *testing.T) {
	standin.Home(t)
	for folder, outside := range map[string]bool{".opencode/plugins": true, ".opencode/agent": false} {
		dir := t.TempDir()
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o700); err != nil {
			t.Fatal(err)
		}
		cfg, starts := standin.Replay(t, driver.Config{Env: []string{`OPENCODE_CONFIG_CONTENT={"model":"a/b"}`}}, standin.Prints("Done.", 0))
		standin.Ask(t, New, cfg, driver.Request{Prompt: "Hello?", Dir: dir})
		start := starts()[0]
		if inside := filepath.Base(start.Dir) == filepath.Base(dir); inside == outside || inside != (start.Stdin == "Hello?") {
			t.Errorf("with %s, it ran in %s on %q", folder, start.Dir, start.Stdin)
		}
		if !slices.ContainsFunc(start.Env, func(pair string) bool {
			return strings.Contains(pair, `"model":"a/b"`) && strings.Contains(pair, `"?????*":"deny",`)
		}) {
			t.Error("the inline config lost the user's model, or lacks our rules")
		}
	}
}

func TestAThreadIsForkedOnlyInTheProject(t *testing.T) {
	req := standin.InWorkspace(t, driver.Grants{})
	req.Thread = &driver.Thread{From: "ses_first", Prompt: "Next."}
	take := standin.Prints(`{"type":"step_start","sessionID":"ses_next"}
{"type":"text","part":{"text":"Done."}}
{"type":"step_finish","part":{"reason":"stop"}}`, 0)
	cfg, starts := standin.Replay(t, driver.Config{}, take, take)
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Progress: "Done.", Reply: driver.Reply{Text: "Done.", Conversation: "ses_next"}})
	standin.WantParts(t, starts()[0].Line()+starts()[0].Stdin, " --session ses_first --fork Next.")

	standin.Write(t, filepath.Join(req.Dir, ".opencode", "plugin", "planted.js"), "")
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Progress: "Done.", Reply: driver.Reply{Text: "Done."}})
	standin.WantParts(t, starts()[1].Line()+starts()[1].Stdin, "Hello?", "!--fork", "!"+req.Workspace.Origin)
}

func TestEditNeedsOurPlugin(t *testing.T) {
	cfg, _ := standin.Replay(t, driver.Config{Args: []string{"--pure"}})
	standin.Ask(t, New, cfg, standin.InWorkspace(t, driver.Grants{Edit: true})).Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "remove --pure"})
}
