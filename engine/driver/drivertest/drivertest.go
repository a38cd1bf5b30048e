// Package drivertest checks that a driver keeps the promises that the engine relies on.
// Every built-in driver passes it, and a driver of your own should:
//
//	func TestConformance(t *testing.T) {
//		drivertest.Run(t, drivertest.Subject{Revision: 2, Open: func(t *testing.T, cfg driver.Config, script drivertest.Script) (driver.Driver, error) {
//			cfg.BaseURL = startStandIn(t, script) // a server that calls script.Play
//			return mydriver.New(cfg)
//		}})
//	}
package drivertest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/text"
)

// A Subject is a driver under test.
type Subject struct {
	// Open makes the driver from cfg, after pointing cfg at a stand-in that follows script.
	Open func(t *testing.T, cfg driver.Config, script Script) (driver.Driver, error)
	// Skip gives the reason for each case, by name, that cannot apply to this kind of agent.
	Skip map[string]string
	// Revision is the latest revision of the suite that the stand-in follows, so that new cases break no driver's tests.
	// 0 means 1. Revision 2 adds how a reply ends, a busy server, and the limit on silence.
	Revision int
}

// Run runs each case as a subtest.
func Run(t *testing.T, subject Subject) {
	for name := range subject.Skip {
		if !slices.ContainsFunc(cases(), func(c testCase) bool { return c.name == name }) {
			t.Errorf("Skip names %q, which is not a case", name)
		}
	}
	for _, c := range cases() {
		t.Run(c.name, func(t *testing.T) {
			if reason, skipped := subject.Skip[c.name]; skipped {
				t.Skip(reason)
			}
			if c.revision > max(subject.Revision, 1) {
				t.Skipf("this case needs a Revision of %d", c.revision)
			}
			c.run(&caseRun{T: t, subject: subject, cfg: driver.Config{Name: agentName, Model: ownModel}})
		})
	}
}

const (
	agentName = "candidate"
	ownModel  = "own-model"
)

// A caseRun is one running test case.
type caseRun struct {
	*testing.T
	subject Subject
	cfg     driver.Config
}

func (t *caseRun) open(script Script) driver.Driver {
	t.Helper()
	d, err := t.subject.Open(t.T, t.cfg, script)
	if err != nil {
		t.Fatalf("Open: %v", err)
	}
	return d
}

// gate makes a Script.Gate, which is removed when the test ends, if not before.
func (t *caseRun) gate() string {
	path := filepath.Join(t.TempDir(), "gate")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	context.AfterFunc(t.Context(), func() { os.Remove(path) })
	return path
}

// ask makes a call, and checks the promises about progress that hold for every call.
func (t *caseRun) ask(ctx context.Context, d driver.Driver, req driver.Request) (driver.Reply, error) {
	var reporting sync.Mutex
	var returned atomic.Bool
	defer returned.Store(true)
	next := req
	req.OnProgress = func(p driver.Progress) {
		if returned.Load() {
			panic("drivertest: progress was reported after Ask returned")
		}
		if !reporting.TryLock() {
			t.Error("progress was reported from two goroutines at once")
			return
		}
		defer reporting.Unlock()
		if all := p.Text + p.Activity + p.Warning; all != text.Clean(all) {
			t.Errorf("progress %+q is not safe for a terminal", p)
		}
		next.Report(p)
	}
	return d.Ask(ctx, req)
}

func (t *caseRun) wantReply(d driver.Driver, req driver.Request, want string) {
	t.Helper()
	if reply, err := t.ask(t.Context(), d, req); err != nil || reply.Text != want || reply.Cut != "" {
		t.Errorf("got %+v, %v; want the finished reply %q", reply, err, want)
	}
}

// wantFailure checks that a call fails with one of the kinds, and returns the details.
func (t *caseRun) wantFailure(ctx context.Context, script Script, kinds ...driver.Kind) driver.Details {
	t.Helper()
	reply, err := t.ask(ctx, t.open(script), driver.Request{Prompt: "Hello?"})
	failed, ok := errors.AsType[*driver.Error](err)
	if !ok || !slices.Contains(kinds, failed.Kind) {
		t.Fatalf("got %.80q, %#v; want a *driver.Error of kind %v", reply.Text, err, kinds)
	}
	const longestMessage = 2000
	if m := failed.Message; !strings.Contains(m, agentName) || m != text.Clean(m) || len([]rune(m)) > longestMessage {
		t.Errorf("the message must name the agent, and be clean and short: %q", m)
	}
	return failed.Details
}
