package codex

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/standin"
)

func TestMain(m *testing.M) { standin.Main(m) }

const done = `{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}` + "\n" + `{"type":"turn.completed"}`

var streams = map[string]standin.Case{
	"a retry, a command, then the reply": {
		Take: standin.Prints(`{"type":"error","message":"Reconnecting... 1/5"}
{"type":"error","message":"a passing fault"}
{"type":"item.completed","item":{"type":"agent_message","text":"Looking.","phase":"commentary"}}
{"type":"item.started","item":{"type":"command_execution","command":"/bin/sh -lc 'ls -a'"}}
{"type":"item.completed","item":{"type":"agent_message","text":"Yes.","phase":"final_answer"}}
{"type":"turn.completed","usage":{"input_tokens":7,"cached_input_tokens":4,"output_tokens":8}}`, 0),
		Want: standin.Outcome{Progress: "[Retrying: Reconnecting... 1/5]Looking.[Run ls -a]\n\nYes.", Reply: driver.Reply{
			Text: "Yes.", Usage: &driver.Usage{InputTokens: 7, CachedTokens: 4, OutputTokens: 8},
		}},
	},
	"commentary is no reply": {
		Take: standin.Prints(`{"type":"item.completed","item":{"type":"agent_message","text":"Looking.","phase":"commentary"}}
{"type":"turn.completed"}`, 0),
		Want: standin.Outcome{Progress: "Looking.", Kind: driver.KindEmptyOutput},
	},
	"a filter is not met five times more": {
		Take: standin.Take{Hang: true, Stdout: []byte(`{"type":"error","message":"Reconnecting... 1/5 (Incomplete response returned, reason: content_filter)"}` + "\n")},
		Want: standin.Outcome{Kind: driver.KindRefused, Reply: driver.Reply{Cut: "content_filter"}},
	},
	"the text of a stream that broke is no reply": {
		Take: standin.Prints(`{"type":"item.completed","item":{"type":"agent_message","text":"Half"}}
{"type":"error","message":"Reconnecting"}
{"type":"turn.completed"}`, 0),
		Want: standin.Outcome{Progress: "Half[Retrying: Reconnecting]", Kind: driver.KindEmptyOutput},
	},
	"the plan's limit": {
		Take: standin.Prints(`{"type":"turn.failed","error":{"message":"Past your usage limit, try again at 4:05 PM."}}`, 1),
		Want: standin.Outcome{Kind: driver.KindUsageLimit, Message: "resume at 16:05", RetryAfter: driver.RetryAfter{At: "16:05"}},
	},
	"a failure told on stderr only": {
		Take: standin.Take{Stdout: []byte(`{"type":"thread.started"}`), Stderr: []byte("Error: the input is too long"), Exit: 1},
		Want: standin.Outcome{Kind: driver.KindNonZeroExit, Message: "code 1: Error: the input is too long"},
	},
}

func TestStreams(t *testing.T) { standin.Check(t, New, driver.Config{}, streams) }
func FuzzStream(f *testing.F)  { standin.Fuzz(f, product, streams) }

// project returns a request in a folder of its own, with the given Codex config.
func project(t *testing.T, config string) driver.Request {
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(dir, ".codex"), 0o700), os.WriteFile(filepath.Join(dir, ".codex", "config.toml"), []byte(config), 0o600)); err != nil {
		t.Fatal(err)
	}
	return driver.Request{Prompt: "Hello?", Dir: dir}
}

func TestServersAreSwitchedOff(t *testing.T) {
	cfg, starts := standin.Replay(t, driver.Config{}, standin.Prints(`[{"name":"a.b"},{"name":"it's"}]`, 0), standin.Prints(done, 0))
	standin.Ask(t, New, cfg, project(t, "[mcp_servers.x]")).Want(t, standin.Outcome{Progress: "Done.", Reply: driver.Reply{Text: "Done."}})
	if args := starts()[1].Args; !slices.Contains(args, `mcp_servers={'a.b'={'enabled'=false},"it's"={'enabled'=false}}`) {
		t.Errorf("got %q", args)
	}

	cfg, _ = standin.Replay(t, driver.Config{}, standin.Complains("bad TOML", 1))
	standin.Ask(t, New, cfg, project(t, "[mcp_servers.x")).Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "bad TOML"})
}

func TestOlderReleaseIsRefusedWhereRulesWouldApply(t *testing.T) {
	lacking := standin.Complains("error: unexpected argument '--ignore-rules' found", 2)
	req := project(t, "")
	cfg, _ := standin.Replay(t, driver.Config{}, lacking, standin.Prints(done, 0), lacking)
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Progress: "Done.", Reply: driver.Reply{Text: "Done."}})

	rules := filepath.Join(req.Dir, ".codex", "rules")
	if err := errors.Join(os.Mkdir(rules, 0o700), os.WriteFile(filepath.Join(rules, "default.rules"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Kind: driver.KindNonZeroExit, Message: "upgrade it"})
}

func TestOlderRelease(t *testing.T) {
	cfg, starts := standin.Replay(t, driver.Config{Model: "m"},
		standin.Complains("Error: Unknown feature flag: hooks", 1), standin.Prints(done, 0), standin.Prints(done, 0))
	d, _ := New(cfg)
	req := project(t, "")
	req.Schema = json.RawMessage(`{"type":"string"}`)
	for range 2 {
		if _, err := d.Ask(t.Context(), req); err != nil {
			t.Fatal(err)
		}
	}
	last := starts()[2]
	if line := last.Line(); strings.Contains(line, " hooks ") || !strings.Contains(line, " --disable apps ") ||
		!strings.Contains(line, " --sandbox read-only ") || !strings.HasSuffix(line, " --model m - ") {
		t.Errorf("the second call was %q", line)
	}
	if _, err := os.Stat(last.Args[slices.Index(last.Args, "--output-schema")+1]); err == nil {
		t.Error("the schema's file was left behind")
	}
}

func TestProfileIsCopiedWithoutItsWrites(t *testing.T) {
	answers := func(version string) standin.Take {
		return standin.Take{Serves: true, Stdout: []byte(`{"id":1,"result":{"userAgent":"palabre/` + version + ` (x)"}}` + "\n" +
			`{"id":2,"result":{"config":{"default_permissions":"mine","permissions":{` +
			`"mine":{"extends":"base","filesystem":{":workspace_roots":{".":"write"},"/a":"deny"}},` +
			`"base":{"extends":":workspace","filesystem":{":workspace_roots":{".env":"deny"},"/a":"read"}}}}}}` + "\n")}
	}
	req := project(t, `default_permissions = "mine"`)
	cfg, starts := standin.Replay(t, driver.Config{}, answers("0.177.3"), standin.Prints(done, 0), answers("0.100.0"))
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Progress: "Done.", Reply: driver.Reply{Text: "Done."}})
	const profile = `={'extends'=':read-only','filesystem'={'/a'='deny',':workspace_roots'={'.'='read','.env'='deny'}},'workspace_roots'={}} `
	if line := starts()[1].Line(); !strings.Contains(line, profile) || strings.Contains(line, "--sandbox") {
		t.Errorf("got %q", line)
	}
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "upgrade it"})
}

func TestAForkCountsOnlyItsOwnTokens(t *testing.T) {
	const id = "01234567-89ab-cdef-0123-456789abcdef"
	cfg, starts := standin.Replay(t, driver.Config{}, standin.Prints(`{"type":"thread.started","thread_id":"next"}
{"type":"item.started","item":{"type":"file_change","changes":[{"path":"main.go"}]}}
{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}
{"type":"turn.completed","usage":{"input_tokens":30,"cached_input_tokens":7,"output_tokens":4}}`, 0))
	req := project(t, "")
	req.Thread = &driver.Thread{From: id + " 10 5 1", Prompt: "Next."}
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Progress: "[Edit main.go]Done.", Reply: driver.Reply{
		Text: "Done.", Conversation: "next 30 7 4", Usage: &driver.Usage{InputTokens: 20, CachedTokens: 2, OutputTokens: 3},
	}})
	standin.WantParts(t, starts()[0].Line()+starts()[0].Stdin, " fork "+id+" - Next.", "!--ephemeral")
}
