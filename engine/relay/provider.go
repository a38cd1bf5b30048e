package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/proc"
	"palabre/engine/relay/internal/history"
)

// A provider is a CLI that holds conversations.
type provider interface {
	name() string
	store() history.Store
	// openHint tells the user what to do about an open conversation.
	openHint(Request) string
	// resumeArgs returns the arguments of a read-only turn that reads its message from stdin.
	resumeArgs(context.Context, *exchange) ([]string, *Error)
	// read interprets the output of that turn.
	read(output) report
	// restore undoes what the turn changed in the conversation's settings.
	restore(context.Context, *exchange)
}

func providers() []provider {
	return []provider{claude{history.ClaudeStore()}, &codex{history: history.CodexStore()}}
}

// providerOf goes by the agent's type or, for a plain cli, by its command. Its name plays no part.
func providerOf(agent driver.Config) provider {
	base := strings.ToLower(agent.Command[strings.LastIndexAny(agent.Command, `/\`)+1:])
	if ext := filepath.Ext(base); slices.Contains([]string{".exe", ".cmd", ".bat", ".ps1"}, ext) {
		base = strings.TrimSuffix(base, ext)
	}
	for _, p := range providers() {
		if agent.Type == p.name() || agent.Type == "cli" && base == p.name() {
			return p
		}
	}
	return nil
}

// A report is what a CLI said about a turn.
type report struct {
	// reply is empty unless the CLI says that the turn succeeded.
	reply       string
	ids, models []string
	errors      []string
	// refusal is set when the CLI surely took no message.
	refusal *Error
	// limited is set when the CLI names a usage limit as such, and not only in words.
	limited    bool
	retryAfter driver.RetryAfter
	// blockedReads counts the commands that Windows would not start.
	blockedReads int
}

// command returns a call to the target's CLI, in the conversation's folder.
func (x *exchange) command(args ...string) proc.Command {
	env := []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"} // else an @path in the message sends that file to the model
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		if dir := os.Getenv(name); dir != "" && !filepath.IsAbs(dir) {
			abs, _ := filepath.Abs(dir) // the history was found from here
			env = append(env, name+"="+abs)
		}
	}
	return proc.Command{Name: x.program.File, Args: args, Dir: x.dir, Env: env, Unset: isSenderVariable}
}

// isSenderVariable reports whether a variable would make the target treat the sender's CLI as its parent.
// Variables that choose a model host or keep traffic private belong to the user, and are kept.
func isSenderVariable(name string) bool {
	name = strings.ToUpper(name)
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	if starts("CLAUDE_CODE_USE_") || name == "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC" {
		return false
	}
	return slices.Contains([]string{"CLAUDECODE", "CLAUDE_PID", "CODEX_THREAD_ID"}, name) ||
		slices.ContainsFunc([]string{"CLAUDE_CODE_", "CLAUDE_AGENT_SDK_", "CODEX_SESSION_"}, starts)
}

// output is the result of running a program.
type output struct {
	stdout, stderr string
	code           int
	// err is nil when the program ended by itself.
	err     error
	started bool
}

func run(ctx context.Context, c proc.Command) output {
	if ctx.Err() != nil {
		return output{err: ctx.Err()}
	}
	var stdout, stderr strings.Builder
	c.Stdout, c.Stderr = &stdout, &stderr
	exit, err := proc.Run(ctx, c)
	_, neverRan := errors.AsType[*proc.StartError](err)
	if err != nil && !neverRan && ctx.Err() != nil {
		err = ctx.Err()
	}
	return output{stdout: stdout.String(), stderr: stderr.String(), code: exit.Code, err: err, started: !neverRan}
}

// failure is nil when the program ran and exited with 0.
func (o output) failure() error {
	if o.err == nil && o.code != 0 {
		return fmt.Errorf("exit code %d: %s", o.code, fault.LastLines(o.stderr))
	}
	return o.err
}

// events decodes the lines of stdout that are JSON. A field of another type than expected is left empty.
func events[T any](stdout string) (all []T) {
	for line := range bytes.Lines([]byte(stdout)) {
		var event T
		if _, notJSON := errors.AsType[*json.SyntaxError](json.Unmarshal(line, &event)); !notJSON {
			all = append(all, event)
		}
	}
	return all
}

// stopped returns the status of a program that did not end by itself.
func (x *exchange) stopped(err error) *Error {
	name := x.provider.name()
	if start, ok := errors.AsType[*proc.StartError](err); ok && start.NotFound {
		return fail(CommandNotFound, "%v", err)
	}
	if large, ok := errors.AsType[*proc.TooLargeError](err); ok {
		return fail(OutputTooLarge, "%s printed more than %d bytes and was stopped", name, large.Limit)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return fail(Cancelled, "the relay was cancelled")
	case errors.Is(err, proc.ErrTimeout), errors.Is(err, context.DeadlineExceeded):
		return fail(Timeout, "%s gave no reply within %v", name, x.req.Timeout)
	}
	return fail(CLIFailure, "%v", err)
}

// orStopped returns refusal, unless the real cause is that the relay was stopped.
func (x *exchange) orStopped(ctx context.Context, refusal *Error) *Error {
	if ctx.Err() != nil {
		return x.stopped(ctx.Err())
	}
	return refusal
}
