package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/internal/proc"
	"palabre/engine/text"
)

// An Outcome is the whole result of a call, in a form that is easy to compare.
type Outcome struct {
	Reply driver.Reply
	// Progress is the text as it was streamed, with each [activity] and {warning} in its place.
	Progress string
	Kind     driver.Kind
	// Message is the whole message of a failure. In a wanted Outcome it is a part of it.
	Message    string
	RetryAfter driver.RetryAfter
}

// Ask opens a driver and makes one call.
func Ask(t *testing.T, factory driver.Factory, cfg driver.Config, req driver.Request) (o Outcome) {
	t.Helper()
	d, err := factory(cfg)
	if err != nil {
		t.Fatal(err)
	}
	req.OnProgress = func(p driver.Progress) {
		switch {
		case p.Activity != "":
			o.Progress += "[" + p.Activity + "]"
		case p.Warning != "":
			o.Progress += "{" + p.Warning + "}"
		}
		o.Progress += p.Text
	}
	reply, err := d.Ask(t.Context(), req)
	if failed, ok := errors.AsType[*driver.Error](err); ok {
		o.Kind, o.Message, o.RetryAfter = failed.Kind, failed.Message, failed.Details.RetryAfter
	} else if err != nil {
		t.Fatalf("%v is not a *driver.Error", err)
	}
	o.Reply = reply
	return o
}

// Want fails the test unless o is the wanted Outcome.
func (o Outcome) Want(t *testing.T, want Outcome) {
	t.Helper()
	if strings.Contains(o.Message, want.Message) {
		want.Message = o.Message
	}
	if diff := cmp.Diff(want, o); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// A Case is what a program does and what must come of it.
type Case struct {
	Take Take
	Want Outcome
}

// Check runs each case as a subtest.
func Check(t *testing.T, factory driver.Factory, cfg driver.Config, cases map[string]Case) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			cfg, _ := Replay(t, cfg, c.Take)
			Ask(t, factory, cfg, driver.Request{Prompt: "Hello?"}).Want(t, c.Want)
		})
	}
}

// Fuzz checks that whatever a CLI prints, starting from the cases, the outcome is safe to show and to store.
func Fuzz(f *testing.F, cli batch.CLI, cases map[string]Case) {
	for _, c := range cases {
		f.Add(c.Take.Stdout, c.Take.Stderr, uint8(c.Take.Exit))
	}
	f.Fuzz(func(t *testing.T, stdout, stderr []byte, exit uint8) {
		var shown strings.Builder
		turn := cli.NewTurn(call.New(driver.Config{}, driver.Request{OnProgress: func(p driver.Progress) {
			shown.WriteString(p.Text + p.Activity + p.Warning)
		}}), grant.Sandbox{})
		_, logErr := turn.Stderr().Write(stderr)
		_, eventErr := turn.Write(append(stdout, '\n'))
		reply, err := turn.Outcome(proc.Exit{Code: int(exit)})
		if err == nil && (reply.Text == "" || exit != 0 && !turn.Over) {
			t.Errorf("%q after exit code %d counts as a reply", reply.Text, exit)
		}
		if _, err := json.Marshal([]any{reply, logErr, eventErr, err}); err != nil {
			t.Error(err)
		}
		if all := fmt.Sprint(&shown, reply.Text, reply.Cut, reply.Model, logErr, eventErr, err); all != text.Clean(all) {
			t.Errorf("%q is not safe for a terminal", all)
		}
	})
}

// WantParts fails the test unless got holds each part. One that starts with ! must be absent.
func WantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(got, part) == absent {
			t.Errorf("%q is there: %v, in %s", part, absent, got)
		}
	}
}
