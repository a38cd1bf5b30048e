package relay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"palabre/engine/internal/bans"
	"palabre/engine/internal/fault"
	"palabre/engine/relay/internal/history"
)

// The limits of a call to Codex that involves no model.
const (
	utilityTimeout   = time.Minute
	utilityMaxOutput = 1 << 20
)

type codex struct {
	history history.Codex
	// Noted before the turn, for restore.
	before   history.Settings
	offFlags []string
}

func (*codex) name() string           { return "codex" }
func (c *codex) store() history.Store { return c.history }

func (*codex) openHint(req Request) string {
	return "add " + req.option("open") + " to reach it there, or close it (Codex can keep hold of it for a minute more)"
}

func (c *codex) resumeArgs(ctx context.Context, x *exchange) ([]string, *Error) {
	var err error
	if c.offFlags, err = extensionsOff(ctx, x); err != nil {
		return nil, x.orStopped(ctx, fail(NeutralizationFailed, "Codex's MCP servers could not be listed, so they cannot be switched off: %v", err))
	}
	if c.before, err = c.history.Settings(x.conversation); err != nil {
		return nil, fail(TargetStateUnknown, "%v", err)
	}
	banned, err := bans.OfCodex(ctx, x.command(), nil, c.before.ActiveProfile.ID)
	if err != nil {
		return nil, x.orStopped(ctx, fail(NeutralizationFailed, "Codex cannot be kept read-only: %v", err))
	}
	args := []string{"exec", "resume", "--json", "--skip-git-repo-check"}
	if !banned.KeepHooks {
		args = append(args, "--disable", "hooks")
	}
	args = append(args, c.offFlags...)
	// A command that one of the user's rules allows would run outside the sandbox.
	if !banned.KeepRules {
		args = append(args, "--ignore-rules")
	}
	args = slices.Concat(args, []string{"-c", `sandbox_mode="read-only"`, "-c", `approval_policy="never"`}, banned.Profile)
	// Without these flags, the model and its effort would go back to the defaults.
	if regexp.MustCompile(`^[^-\pC]\PC{0,199}$`).MatchString(c.before.Model) {
		args = append(args, "-m", c.before.Model)
	}
	if effort := c.before.Thinking(); isBareKey(effort) {
		args = append(args, "-c", fmt.Sprintf("model_reasoning_effort=%q", effort))
	}
	return append(args, x.conversation.ID, "-"), nil
}

// extensionsOff returns the flags that switch off all that runs outside the sandbox, apart from hooks.
// No flag covers every MCP server, so each is named.
func extensionsOff(ctx context.Context, x *exchange) ([]string, error) {
	flags := []string{"--disable", "plugins", "--disable", "apps"}
	list := x.command(append([]string{"mcp", "list", "--json"}, flags...)...)
	list.Timeout, list.MaxOutput = utilityTimeout, utilityMaxOutput
	out := run(ctx, list)
	if err := out.failure(); err != nil {
		return nil, err
	}
	var servers []struct{ Name string }
	if json.Unmarshal([]byte(out.stdout), &servers) != nil || servers == nil {
		return nil, errors.New("`codex mcp list --json` did not print a list")
	}
	flags = append(flags, "--disable", "memories", "-c", "notify=[]")
	for _, server := range servers {
		if !isBareKey(server.Name) {
			return nil, fmt.Errorf("rename the server %q with only letters, digits, - and _", server.Name)
		}
		flags = append(flags, "-c", "mcp_servers."+server.Name+".enabled=false")
	}
	return flags, nil
}

// isBareKey reports whether s needs no quotes in the TOML of a -c flag.
func isBareKey(s string) bool { return regexp.MustCompile(`^[A-Za-z0-9_-]+$`).MatchString(s) }

type codexEvent struct {
	Type, Message string
	ThreadID      string `json:"thread_id"`
	Error         struct{ Message string }
	Item          struct {
		Type, Text, Status string
		Output             string `json:"aggregated_output"`
		ExitCode           int    `json:"exit_code"`
	}
}

func (*codex) read(out output) (r report) {
	count := map[string]int{}
	for _, e := range events[codexEvent](out.stdout) {
		count[e.Type]++
		switch e.Type {
		case "thread.started":
			r.ids = append(r.ids, e.ThreadID)
		case "error": // also a retry, in a turn that may yet succeed
			r.errors = append(r.errors, e.Message)
		case "turn.failed":
			r.errors = []string{e.Error.Message}
		case "item.completed":
			item := e.Item
			if item.Type == "agent_message" {
				r.reply = item.Text
			}
			if item.Type == "command_execution" && (item.ExitCode != 0 || item.Status == "failed") &&
				strings.Contains(item.Output, "CreateProcessAsUserW failed: 5") {
				r.blockedReads++
			}
		}
	}
	if count["turn.completed"] != 1 || count["turn.failed"] > 0 {
		r.reply = ""
	}
	if count["turn.started"] == 0 && r.reply == "" {
		switch said := out.stderr + strings.Join(r.errors, "\n"); {
		case strings.Contains(said, "already has an active writer"):
			r.refusal = fail(TargetBusy, "codex says: %s", fault.LastLines(said))
		case strings.Contains(said, "no rollout found"), strings.Contains(said, " is archived"):
			r.refusal = fail(SessionNotFound, "codex says: %s", fault.LastLines(said))
		}
	}
	return r
}
