package cli

import (
	"cmp"
	"regexp"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/proc"
)

func fromPipes(c *call.Call, exit proc.Exit, stdout, stderr string) (driver.Reply, error) {
	reply, reported := unwrap(c, stdout)
	details, errorText := call.ExitDetails(exit, stderr), call.Tidy(stderr+"\n"+reported)
	failed := exit.Code != 0 || reported != ""
	// Look for a known error only after a failure or an empty reply: a reply may discuss
	// rate limits, and a program that succeeds may log one that it recovered from.
	if failed || call.Tidy(reply.Text) == "" {
		if err := c.Explain(call.Refusal{Words: errorText}, details, c.SignInByItself()); err != nil {
			return driver.Reply{}, err
		}
	}
	if err := errorInOutput(c, reply.Text, failed, details); err != nil {
		return driver.Reply{}, err
	}
	if failed {
		return driver.Reply{}, c.Exited(details, cmp.Or(errorText, stdout))
	}
	_, stopReason := cutPrintTimeout(stderr)
	return c.Finish(reply, stopReason, details)
}

func fromScreen(c *call.Call, exit proc.Exit, screen string) (driver.Reply, error) {
	// The terminal adds a CR to each LF, also where the program wrote its own.
	screen = call.Tidy(strings.ReplaceAll(screen, "\r\r\n", "\n"))
	screen, stopReason := cutPrintTimeout(screen)
	reply, reported := unwrap(c, screen)
	details := driver.Details{ExitCode: exit.Code, Signal: exit.Signal, Raw: fault.Excerpt(screen)}
	if line, found := fault.LimitOnScreen(screen); found {
		limit := call.Refusal{Kind: driver.KindUsageLimit, Words: line, RetryAfter: fault.RetryAfter(screen)}
		return driver.Reply{}, c.Explain(limit, details, "")
	}
	failed := exit.Code != 0 || reported != ""
	if err := errorInOutput(c, reply.Text, failed, details); err != nil {
		return driver.Reply{}, err
	}
	if failed {
		return driver.Reply{}, c.Exited(details, cmp.Or(reported, screen))
	}
	// Programs that redraw the screen lose the break before a heading.
	reply.Text = regexp.MustCompile(`([.!?])(#{1,6} \S)`).ReplaceAllString(reply.Text, "$1\n\n$2")
	return c.Finish(reply, stopReason, details)
}

// errorInOutput returns the error that a program printed instead of a reply, or nil.
// A reply may discuss limits, so after a success the error must be one line that says when to retry.
func errorInOutput(c *call.Call, output string, failed bool, details driver.Details) *driver.Error {
	output = call.Tidy(output)
	oneLine := len(output) <= maxErrorLine && !strings.Contains(output, "\n")
	if !failed && (!oneLine || !mentionsReset(output)) {
		return nil
	}
	kind, line := fault.OwnMessage(output)
	if kind == "" {
		return nil
	}
	return c.Explain(call.Refusal{Kind: kind, Words: line, RetryAfter: fault.RetryAfter(fault.LastLines(output))}, details, c.SignInByItself())
}

const maxErrorLine = 300

// mentionsReset looks for the word "limit" first, so that most short replies do not compile the patterns.
func mentionsReset(line string) bool {
	return strings.Contains(strings.ToLower(line), "limit") && fault.RetryAfter(line) != driver.RetryAfter{}
}
