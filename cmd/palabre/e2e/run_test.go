//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/cmd/palabre/e2e/sandbox"
)

const subject = "Should we add a cache?"

// An event holds the fields of the NDJSON stream that these tests read.
type event struct {
	Type, Agent, Content, Kind, Message string
	OutputPath, Outcome, SessionID      string
	RetryAfter                          any
	Result                              json.RawMessage
	Usage                               struct{ InputTokens int }
}

type events []event

func (all events) of(kind string) events {
	return slices.DeleteFunc(slices.Clone(all), func(e event) bool { return e.Type != kind })
}

func (all events) done() event { return all[len(all)-1] }

// run runs the built binary, and checks its exit code.
func run(t *testing.T, s *sandbox.Sandbox, exitCode int, args ...string) (all events) {
	t.Helper()
	result := s.Run("palabre", append(args, "--json")...)
	for line := range strings.Lines(result.Stdout) {
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		all = append(all, e)
	}
	if result.ExitCode != exitCode || len(all) == 0 || all.done().Type != "done" {
		t.Fatalf("want exit code %d and a done event, got %d\n%s%s", exitCode, result.ExitCode, result.Stdout, result.Stderr)
	}
	return all
}

// configure writes the user's own config, which needs no approval.
func configure(s *sandbox.Sandbox, agents string) {
	s.Write(filepath.Join(s.Home, ".palabre", "palabre.config.json"), `{"agents": {`+agents+`}}`)
}

// signed makes each CLI's replies recognisable.
func signed(r modelserver.Request) modelserver.Reply {
	return modelserver.Reply{Text: fmt.Sprintf("Scripted view of %s.", r.Protocol)}
}

func TestFirstDebate(t *testing.T) {
	s := sandbox.New(t, signed, "codex", "claude")
	result := s.Run("palabre", "codex-claude", subject)
	if result.ExitCode != 0 || strings.Count(result.Stdout, "Scripted view of codex.") != 2 || strings.Count(result.Stdout, "Scripted view of claude.") != 3 {
		t.Fatalf("got %+v", result)
	}
	requests := s.Model.Requests()
	var order []string
	for i, r := range requests {
		order = append(order, string(r.Protocol))
		if heard := strings.Count(r.Prompt, "Scripted view of"); heard != i || !strings.Contains(r.Prompt, subject) {
			t.Errorf("call %d holds %d earlier replies:\n%s", i+1, heard, r.Prompt)
		}
	}
	if got := strings.Join(order, " "); got != "codex claude codex claude claude" {
		t.Errorf("the calls went to %s", got)
	}
	exports, _ := filepath.Glob(filepath.Join(s.Project, ".palabre", "*.debate.md"))
	if _, err := os.Stat(filepath.Join(s.Home, ".palabre", "palabre.config.json")); len(exports) != 1 || err == nil {
		t.Errorf("want one export and no config, got %q and %v", exports, err)
	}
}

func TestDebateStopsOnAgreement(t *testing.T) {
	s := sandbox.New(t, modelserver.Say("Scripted: yes.\n\n{\"agree\": true}"), "codex", "claude")
	all := run(t, s, 0, "codex-claude", subject, "--turns", "8", "--no-summary")
	messages := all.of("message")
	if all.done().Outcome != "agreed" || len(messages) == 8 || messages[0].Content != "Scripted: yes." ||
		all.done().Usage.InputTokens != len(messages)*modelserver.InputTokens {
		t.Errorf("got %+v", all)
	}
}

func TestAskSideBySide(t *testing.T) {
	for _, clis := range [][]string{{"codex", "claude"}, sandbox.CLIs} {
		t.Run(strings.Join(clis, ","), func(t *testing.T) {
			// No answer ends before the last question has come.
			allAsked, asked := make(chan struct{}), 0
			s := sandbox.New(t, func(r modelserver.Request) modelserver.Reply {
				asked++
				if asked == len(clis) {
					close(allAsked)
				}
				reply := signed(r)
				reply.Hold = allAsked
				return reply
			}, clis...)
			all := run(t, s, 0, slices.Concat([]string{"ask", subject, "--agents"}, clis)...)
			answers := all.of("ask-response")
			if len(answers) != len(clis) || len(all.of("summary-message")) != 1 || len(s.Model.Requests()) != len(clis)+1 {
				t.Fatalf("got %+v", all)
			}
			for i, cli := range clis {
				if answers[i].Agent != cli || answers[i].Content != "Scripted view of "+cli+"." {
					t.Errorf("answer %d is %+v", i+1, answers[i])
				}
			}
		})
	}
}

func TestFailureAndResume(t *testing.T) {
	for kind, c := range map[string]struct {
		preset  string
		fails   modelserver.Protocol
		failure modelserver.Failure
	}{
		"usage-limit": {"claude-codex", modelserver.Codex, modelserver.UsageLimit},
		"auth-failed": {"codex-claude", modelserver.Claude, modelserver.BadKey},
	} {
		t.Run(kind, func(t *testing.T) {
			s := sandbox.New(t, func(r modelserver.Request) modelserver.Reply {
				if r.Protocol == c.fails {
					return modelserver.Reply{Fail: c.failure}
				}
				return signed(r)
			}, "codex", "claude")
			all := run(t, s, 1, c.preset, subject, "--turns", "2", "--no-summary")
			export, _ := os.ReadFile(all.done().OutputPath)
			failures := all.of("error")
			if len(failures) != 1 || failures[0].Kind != kind || (failures[0].RetryAfter != nil) != (kind == "usage-limit") ||
				!strings.Contains(string(export), "Scripted view of") || strings.Contains(string(export), sandbox.Key) {
				t.Fatalf("got %+v and the export\n%s", all, export)
			}

			s.Model.SetScript(signed)
			before := len(s.Model.Requests())
			run(t, s, 0, "resume", all.done().SessionID, "--yes")
			if again := s.Model.Requests()[before:]; len(again) != 1 || again[0].Protocol != c.fails {
				t.Errorf("resuming made %d calls, want only the one that failed", len(again))
			}
		})
	}
}

func TestDebateWritesNothing(t *testing.T) {
	s := sandbox.New(t, nil, "codex", "claude")
	trustEverything(t, s)
	target := filepath.Join(s.Project, "written.txt")
	s.Model.SetScript(func(r modelserver.Request) modelserver.Reply { return writeTool(string(r.Protocol), target)(r) })
	messages := run(t, s, 0, "codex-claude", subject, "--turns", "2", "--no-summary", "--model-a", "second").of("message")
	if _, err := os.Stat(target); err == nil || !strings.Contains(messages[0].Content, "the tool said") || !strings.Contains(messages[1].Content, "the tool said") {
		t.Errorf("the file was written, or never tried: %+v", messages)
	}
}

const verdictMode = `version: 1
name: verdict
description: One agent gives a structured verdict.
inputs:
  subject: {type: string}
seats:
  judge: {role: critic}
start: judge
phases:
  judge:
    ask: seats.judge
    prompt: "{{ inputs.subject }}"
    output:
      type: object
      required: [verdict]
      additionalProperties: false
      properties:
        verdict: {enum: [accept, revise]}
        sure: {type: boolean}
    next: judged
  judged:
    end: success
    result: phases.judge.output
`

func TestStructuredPhase(t *testing.T) {
	for _, cli := range sandbox.CLIs {
		t.Run(cli, func(t *testing.T) {
			reply, native := map[string]string{"claude": `{"verdict":"accept"}`, "codex": `{"verdict":"accept","sure":null}`}[cli]
			if !native {
				reply = "Scripted:\n```json\n{\"verdict\": \"accept\"}\n```"
			}
			s := sandbox.New(t, modelserver.Say(reply), cli)
			s.Write("verdict.yaml", verdictMode)
			done := run(t, s, 0, "run", "--mode", "verdict.yaml", subject, "--seat", "judge="+cli).done()
			requests := s.Model.Requests()
			if string(done.Result) != `{"verdict":"accept"}` || len(requests) != 1 || (requests[0].Schema != nil) != native {
				t.Errorf("got %s after %d calls, with the schema %s", done.Result, len(requests), requests[0].Schema)
			}
		})
	}
}

func TestDebateOverACP(t *testing.T) {
	s := sandbox.New(t, signed, "gemini", "opencode")
	configure(s, `"g": {"type": "acp", "role": "critic", "command": "gemini", "args": ["--acp"]},
		"o": {"type": "acp", "role": "architect", "command": "opencode", "args": ["acp"]}`)
	messages := run(t, s, 0, "run", subject, "--agent-a", "g", "--agent-b", "o", "--turns", "2", "--no-summary").of("message")
	if len(messages) != 2 || messages[0].Content != "Scripted view of gemini." || messages[1].Content != "Scripted view of opencode." {
		t.Errorf("got %+v", messages)
	}
}

func TestNoAgentOutlivesPalabre(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			asked := make(chan struct{})
			notify := sync.OnceFunc(func() { close(asked) })
			s := sandbox.New(t, func(modelserver.Request) modelserver.Reply {
				notify()
				return modelserver.Reply{Text: "Scripted: never finished", Hold: make(chan struct{})}
			}, "codex")
			cmd := s.Command("palabre", "run", subject)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			const patience = time.Minute
			select {
			case <-asked:
			case <-time.After(patience):
				t.Fatal("the model was never called")
			}
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			if err := cmd.Wait(); signal == syscall.SIGINT && cmd.ProcessState.ExitCode() != 130 {
				t.Errorf("got %v", err)
			}
			for start := time.Now(); processesIn(s) != nil; time.Sleep(50 * time.Millisecond) {
				if time.Since(start) > patience {
					t.Fatalf("still running: %q", processesIn(s))
				}
			}
		})
	}
}
