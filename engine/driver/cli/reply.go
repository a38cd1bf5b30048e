package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/proc"
)

func fromPipes(c *call.Call, exit proc.Exit, stdout, stderr string) (driver.Reply, error) {
	reply, reported := unwrap(c, stdout)
	details, complaints := call.ExitDetails(exit, stderr), call.Tidy(stderr+"\n"+reported)
	failed := exit.Code != 0 || reported != ""
	// A reply may discuss rate limits, and a program that succeeds may log one that it got past.
	if failed || call.Tidy(reply.Text) == "" {
		signIn := fmt.Sprintf("run %q by itself to sign in", c.Config.Command)
		if err := c.Explain(call.Refusal{Words: complaints}, details, signIn); err != nil {
			return driver.Reply{}, err
		}
	}
	if failed {
		return driver.Reply{}, c.Exited(details, cmp.Or(complaints, stdout))
	}
	return c.Finish(reply, details)
}

func fromScreen(c *call.Call, exit proc.Exit, screen string) (driver.Reply, error) {
	// The terminal adds a CR to each LF, also where the program wrote its own.
	screen = call.Tidy(strings.ReplaceAll(screen, "\r\r\n", "\n"))
	reply, reported := unwrap(c, screen)
	details := driver.Details{ExitCode: exit.Code, Signal: exit.Signal, Raw: fault.Excerpt(screen)}
	if line, found := fault.LimitOnScreen(screen); found {
		limit := call.Refusal{Kind: driver.KindUsageLimit, Words: line, RetryAfter: fault.RetryAfter(screen)}
		return driver.Reply{}, c.Explain(limit, details, "")
	}
	if exit.Code != 0 || reported != "" {
		return driver.Reply{}, c.Exited(details, cmp.Or(reported, screen))
	}
	// Programs that redraw the screen lose the break before a heading.
	reply.Text = regexp.MustCompile(`([.!?])(#{1,6} \S)`).ReplaceAllString(reply.Text, "$1\n\n$2")
	return c.Finish(reply, details)
}

// A decoder collects output as UTF-8. A byte that is not UTF-8 is read as Windows-1252.
type decoder struct {
	onText  func(string)
	text    strings.Builder
	partial []byte // the start of a character whose end has yet to come
}

func (d *decoder) Write(p []byte) (int, error) {
	d.partial = append(d.partial, p...)
	d.decode(utf8.FullRune)
	return len(p), nil
}

func (d *decoder) finish() string {
	d.decode(func(rest []byte) bool { return len(rest) > 0 })
	return d.text.String()
}

func (d *decoder) decode(more func(rest []byte) bool) {
	const byteOrderMark = '\ufeff'
	start := d.text.Len()
	for more(d.partial) {
		r, size := utf8.DecodeRune(d.partial)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(d.partial[0])
		}
		if r != byteOrderMark || d.text.Len() > 0 {
			d.text.WriteRune(r)
		}
		d.partial = d.partial[size:]
	}
	if d.onText != nil {
		d.onText(d.text.String()[start:])
	}
}
