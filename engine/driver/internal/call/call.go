// Package call is what the built-in drivers share: limits, progress, the wording
// of failures, and the running of a program or an HTTP request for an agent.
package call

import (
	"cmp"
	"strings"
	"time"
	"unicode"

	"palabre/engine/driver"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/fault"
	"palabre/engine/text"
)

const defaultMaxOutput = 50 << 20

// A Call is one request to one agent. It is not safe for concurrent use.
type Call struct {
	Config  driver.Config
	Request driver.Request
	// Model is the model to ask for, or empty for the agent's default.
	Model string
	// Copy is nil unless the request has a workspace.
	Copy *bans.Copy

	began   time.Time
	silence time.Duration
	scratch string
	key     secret
	cleaner text.Cleaner
	shown   bool   // some text has been reported
	begun   bool   // the model has written something, so the call is paid for
	held    string // white space or a possible start of the key, held back until more text arrives
}

// New begins a call.
func New(cfg driver.Config, req driver.Request) *Call {
	if cfg.MaxOutputBytes <= 0 {
		cfg.MaxOutputBytes = defaultMaxOutput
	}
	return &Call{Config: cfg, Request: req, Model: cmp.Or(req.Model, cfg.Model), Copy: bans.NewCopy(req.Workspace, req.Dir), began: time.Now()}
}

// Text reports the next piece of what the agent writes. The pieces add up to a clean, trimmed text.
func (c *Call) Text(piece string) {
	piece = c.key.hide(c.held + c.cleaner.Next(piece))
	if !c.shown {
		piece = strings.TrimLeftFunc(piece, isPadding)
	}
	visible := strings.TrimRightFunc(piece[:len(piece)-c.key.partialLength(piece)], unicode.IsSpace)
	c.held = piece[len(visible):]
	c.begun = c.begun || piece != ""
	if visible != "" {
		c.shown = true
		c.Request.Report(driver.Progress{Text: visible})
	}
}

// Thinking reports that the model has begun to reason.
func (c *Call) Thinking() {
	c.begun = true
	c.Activity("Thinking")
}

// Paragraph starts a new paragraph before the agent's next text.
func (c *Call) Paragraph() { c.held = "\n\n" }

// Activity reports what the agent is doing.
func (c *Call) Activity(words ...string) {
	const limit = 80
	activity := []rune(fault.Quote(strings.Join(words, " ")))
	if len(activity) > limit {
		activity = append(activity[:limit-1], '…')
	}
	if len(activity) > 0 {
		c.Request.Report(driver.Progress{Activity: string(activity)})
	}
}

// Warn reports a warning. Like a failure's message, it follows the agent's name.
func (c *Call) Warn(format string, args ...any) {
	c.Request.Report(driver.Progress{Warning: c.Sentence(format, args...)})
}

// Finish cleans a reply and sets its Cut from the vendor's stop reason; "" means a finished reply.
// A refused or empty reply is a failure with the given details.
func (c *Call) Finish(reply driver.Reply, stopReason string, details driver.Details) (driver.Reply, error) {
	if rest := strings.TrimRightFunc(c.held, unicode.IsSpace); rest != "" {
		c.Request.Report(driver.Progress{Text: rest})
	}
	cut, refused := fault.Ending(c.key.hide(stopReason))
	c.held = ""
	reply.Text = c.Hide(reply.Text)
	reply.Model = fault.Quote(c.Hide(reply.Model))
	reply.Cut = cut
	switch {
	case refused:
		return reply, c.Fail(driver.KindRefused, details, "was stopped by its model or a content filter (%s); reword the subject, or seat another agent", cut)
	case reply.Text == "" && cut != "":
		return reply, c.Fail(driver.KindEmptyOutput, details, "did not finish (%s) and gave no answer; try again, or allow its model a longer reply", cut)
	case reply.Text == "" && !c.Config.AllowEmptyOutput:
		return reply, c.Fail(driver.KindEmptyOutput, details, "gave an empty reply; try again, or check that it answers when run by itself")
	}
	return reply, nil
}

// Tidy cleans and trims a text, as is done for replies.
func Tidy(s string) string {
	return strings.TrimFunc(text.Clean(strings.ToValidUTF8(s, "\uFFFD")), isPadding)
}

func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }
