package cli

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/standin"
)

func TestMain(m *testing.M) { standin.Main(m) }

func says(text string) standin.Outcome {
	return standin.Outcome{Progress: text, Reply: driver.Reply{Text: text}}
}

func TestPipes(t *testing.T) {
	standin.Check(t, New, driver.Config{}, map[string]standin.Case{
		"one bad byte":     {Take: standin.Prints("größe caf\xe9.", 0), Want: says("größe caf\uFFFD.")},
		"byte order mark":  {Take: standin.Prints("\ufeffYes.\r\n", 0), Want: says("Yes.")},
		"a limit got past": {Take: standin.Take{Stdout: []byte("Yes."), Stderr: []byte("rate limit, retrying")}, Want: says("Yes.")},
		"a limit with exit 0": {
			Take: standin.Complains("Usage limit. Try again in 5 minutes.", 0),
			Want: standin.Outcome{Kind: driver.KindUsageLimit, RetryAfter: driver.RetryAfter{Seconds: 300}},
		},
		"an unknown model": {
			Take: standin.Complains("starting\nunknown model x", 1),
			Want: standin.Outcome{Kind: driver.KindUnsupportedModel, Message: "model: unknown model x;"},
		},
		"a limit on stdout": {
			Take: standin.Prints("Working.\nYou've hit your limit, resets 4pm\n", 1),
			Want: standin.Outcome{Progress: "Working.\nYou've hit your limit, resets 4pm", Kind: driver.KindUsageLimit, RetryAfter: driver.RetryAfter{At: "16:00"}},
		},
		"a limit in place of the reply": {
			Take: standin.Prints("5-hour limit reached ∙ resets 3am", 0),
			Want: standin.Outcome{Progress: "5-hour limit reached ∙ resets 3am", Kind: driver.KindUsageLimit, RetryAfter: driver.RetryAfter{At: "03:00"}},
		},
		"a login on stdout": {
			Take: standin.Prints("Not logged in · Please run /login", 1),
			Want: standin.Outcome{Progress: "Not logged in · Please run /login", Kind: driver.KindAuthFailed},
		},
		"talk of a limit": {Take: standin.Prints("The rate limit resets at 4pm.", 0), Want: says("The rate limit resets at 4pm.")},
		"other stdout is only quoted": {
			Take: standin.Prints("usage limit", 3),
			Want: standin.Outcome{Progress: "usage limit", Kind: driver.KindNonZeroExit, Message: "code 3: usage limit"},
		},
	})
	standin.Check(t, New, driver.Config{IdleTimeoutMs: 50}, map[string]standin.Case{
		"silence": {Take: standin.Take{Hang: true}, Want: standin.Outcome{Kind: driver.KindIdleTimeout, Message: "idleTimeoutMs"}},
	})
}

func TestAntigravity(t *testing.T) {
	standin.Check(t, New, driver.Config{ResponseFormat: "antigravity-json"}, map[string]standin.Case{
		"a raw line break": {
			Take: standin.Prints(`{"status":"SUCCESS","response":"One`+"\n"+`two","usage":{"input_tokens":1,"cache_read_tokens":2,"output_tokens":4}}`+"\n", 0),
			Want: standin.Outcome{Reply: driver.Reply{Text: "One\ntwo", Usage: &driver.Usage{InputTokens: 3, CachedTokens: 2, OutputTokens: 4}}},
		},
		"a failure": {Take: standin.Prints(`{"status":"ERROR","error":"Quota reached"}`, 0), Want: standin.Outcome{Kind: driver.KindUsageLimit}},
		"log lines around it": {
			Take: standin.Prints("loading {plugins}\n{\n  \"status\": \"SUCCESS\",\n  \"response\": \"A \\\"b\\\"\"\n}\nbye\n", 0),
			Want: standin.Outcome{Reply: driver.Reply{Text: `A "b"`}},
		},
		"its own time limit": {
			Take: standin.Take{
				Stdout: []byte(`{"status":"SUCCESS","response":"Half a","usage":{"input_tokens":0}}`),
				Stderr: []byte("[agy] print timeout after 5m0s with turn in progress; returning partial output\n"),
			},
			Want: standin.Outcome{Reply: driver.Reply{Text: "Half a", Cut: "print timeout"}},
		},
		"half an envelope":      {Take: standin.Prints(`{"conversation_id":"c","status":"SUCCESS","response":"Ha`, 0), Want: standin.Outcome{Kind: driver.KindNonZeroExit, Message: "incomplete"}},
		"an error as an object": {Take: standin.Prints(`{"status":"ERROR","error":{"message":"No model"}}`, 0), Want: standin.Outcome{Kind: driver.KindNonZeroExit, Message: "No model"}},
		"a denied tool": {
			Take: standin.Prints(`{"status":"SUCCESS","response":"","denied_actions":[{"action":"command"}]}`, 0),
			Want: standin.Outcome{Kind: driver.KindEmptyOutput, Progress: "{ was denied a tool that needs permission, so its reply may be empty or incomplete; allow the tool in Antigravity's own settings}"},
		},
		"plain text": {Take: standin.Prints("Use {}.", 0), Want: standin.Outcome{Reply: driver.Reply{Text: "Use {}."}}},
	})
}

func TestTerminal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no pseudo-terminal")
	}
	for script, want := range map[string]standin.Outcome{
		`read -r line; [ -t 1 ] && echo "$line $TERM $(stty size)" >&2`: says("Hello? xterm-256color 40 120"),
		`echo 'It ends.## Next, in C# too'`:                             {Progress: "It ends.## Next, in C# too", Reply: driver.Reply{Text: "It ends.\n\n## Next, in C# too"}},
		`echo 'Too many requests.'`:                                     {Progress: "Too many requests.", Kind: driver.KindUsageLimit},
		`echo half; kill -9 $$`:                                         {Progress: "half", Kind: driver.KindNonZeroExit, Message: "killed by SIGKILL"},
	} {
		standin.Ask(t, NewTerminal, driver.Config{Command: "/bin/sh", Args: []string{"-c", script}}, driver.Request{Prompt: "Hello?"}).Want(t, want)
	}
}

func TestArguments(t *testing.T) {
	for want, cfg := range map[string]driver.Config{
		"run|--model|m|-":        {Args: []string{"run", "-"}, Model: "m"},
		"run|--quiet|-m|m":       {Args: []string{"run", "--quiet"}, Model: "m", ModelArg: "-m"},
		"--model|m|--prompt| -x": {Args: []string{"--prompt"}, Model: "m", PromptMode: "argument"},
		"run|--model|m| -x":      {Args: []string{"run"}, Model: "m", PromptMode: "argument"},
	} {
		cfg, starts := standin.Replay(t, cfg, standin.Prints("Yes.", 0))
		standin.Ask(t, New, cfg, driver.Request{Prompt: "-x"}).Want(t, says("Yes."))
		if start := starts()[0]; strings.Join(start.Args, "|") != want || (start.Stdin == "") != (cfg.PromptMode == "argument") {
			t.Errorf("got %q and %q on stdin, want %s", start.Args, start.Stdin, want)
		}
	}
}

func TestStartFailures(t *testing.T) {
	d, _ := New(driver.Config{Name: "ghost", Command: "no-such-agent"})
	failed, _ := errors.AsType[*driver.Error](d.(driver.Checker).Check(t.Context(), ""))
	want := &driver.Error{
		Kind: driver.KindCommandNotFound, Details: driver.Details{Code: "ENOENT", Command: "no-such-agent"},
		Message: `ghost cannot start "no-such-agent": it is not on PATH; install it, or correct the agent's command in the config`,
	}
	if diff := cmp.Diff(want, failed); diff != "" {
		t.Error(diff)
	}

	cfg, _ := standin.Replay(t, driver.Config{PromptMode: "argument"})
	standin.Ask(t, New, cfg, driver.Request{Prompt: strings.Repeat("x", 4<<20)}).
		Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "longer than the system allows"})
}

func TestBadConfig(t *testing.T) {
	for want, cfg := range map[string]driver.Config{
		"no command":              {},
		`did you mean "argument"`: {Command: "x", PromptMode: "arguments"},
		"antigravity-json":        {Command: "x", ResponseFormat: "xml"},
	} {
		if _, err := New(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInAWorkspace(t *testing.T) {
	req := standin.InWorkspace(t, driver.Grants{MCP: []string{"notes"}})
	cfg, starts := standin.Replay(t, driver.Config{Name: "mine"}, standin.Prints("Done.", 0))
	// A relative command is the user's, not one that an agent may have written.
	if err := os.Symlink(cfg.Command, filepath.Join(req.Workspace.Origin, "ask.exe")); err != nil {
		t.Skip(err)
	}
	cfg.Command = "./ask.exe"
	got := standin.Ask(t, New, cfg, req)
	standin.WantParts(t, got.Progress, "{mine runs as written, so palabre cannot hand it the MCP server notes", "Done.")
	if dir := starts()[0].Dir; dir != req.Dir {
		t.Errorf("it ran in %s", dir)
	}
}
