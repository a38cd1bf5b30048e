// Package legacy holds what the contract of Palabre, the TypeScript tool that palabre replaces, says about particular modes:
// its checkpoints, the shape of its dry run, the names of its exports and the flags that its modes share.
package legacy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/text"
)

// ErrBadCheckpoint is a checkpoint that Palabre cannot have written.
var ErrBadCheckpoint = errors.New("its checkpoint is damaged")

// A Checkpoint is a Debate or an Ask as Palabre stored it.
type Checkpoint struct {
	V         int            `json:"v"`
	ID        string         `json:"id"`
	CreatedAt time.Time      `json:"createdAt"`
	UpdatedAt time.Time      `json:"updatedAt"`
	Status    journal.Status `json:"status"`
	NextPhase string         `json:"nextPhase"`
	Mode      string         `json:"mode"`
	Language  string         `json:"language"`
	Topic     string         `json:"topic"`
	Turns     int            `json:"turns"`
	Agents    []struct {
		Name  string `json:"name"`
		Role  string `json:"role"`
		Model string `json:"model"`
	} `json:"agents"`
	SummaryEnabled bool   `json:"summaryEnabled"`
	SummaryAgent   string `json:"summaryAgent"`
	SummaryModel   string `json:"summaryModel"`
	// EarlyStop is absent from the earliest files.
	EarlyStop  *bool         `json:"earlyStopOnAgreement"`
	Config     fingerprint   `json:"config"`
	Context    []fingerprint `json:"context"`
	Transcript []storedReply `json:"transcript"`
	Summary    *storedReply  `json:"summary"`
}

type fingerprint struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

type storedReply struct {
	Agent     string    `json:"agent"`
	Content   string    `json:"content"`
	CreatedAt time.Time `json:"createdAt"`
}

// ReadCheckpoint reads the checkpoint at path, which must be that of the run id.
func ReadCheckpoint(path, id string) (*Checkpoint, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var c Checkpoint
	content, err := text.Decode(data)
	if err == nil {
		err = json.Unmarshal([]byte(content), &c)
	}
	statuses := []journal.Status{journal.Running, journal.Failed, journal.Cancelled, journal.Completed}
	switch {
	case c.V > 1:
		return nil, journal.ErrNewer
	case err != nil, c.V != 1, c.ID != id, !slices.Contains(statuses, c.Status), strings.TrimSpace(c.Topic) == "", c.Turns < 1,
		c.Mode != debateMode && c.Mode != askMode, len(c.Agents) == 0, c.Mode == debateMode && len(c.Agents) < 2,
		(c.NextPhase == "") != (c.Status == journal.Completed), c.SummaryEnabled && c.SummaryAgent == "":
		return nil, ErrBadCheckpoint
	}
	return &c, nil
}

// Overview is what a list of runs shows of the checkpoint.
func (c *Checkpoint) Overview() journal.Summary {
	return journal.Summary{Status: c.Status, Mode: c.Mode, Topic: c.Topic, Phase: c.NextPhase, Replies: len(c.Transcript), UpdatedAt: c.UpdatedAt}
}

// Import plays the checkpoint's replies through the built-in mode of its name, and returns the journal
// in memory. opts gives what a checkpoint does not hold: the agents, the files' text and the session.
func (c *Checkpoint) Import(ctx context.Context, opts engine.Options) (*journal.Journal, error) {
	mode, diagnostics := engine.Loader{}.Mode(engine.BuiltinPrefix + c.Mode + ".yaml")
	if mode == nil {
		return nil, errors.New(diagnostics.String())
	}
	c.fill(&opts)
	plan, err := mode.Plan(opts)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadCheckpoint, err)
	}
	var clock atomic.Int64
	clock.Store(c.CreatedAt.UnixMilli())
	j := &journal.Journal{}
	report, err := plan.Run(ctx, j, engine.Host{
		Now: func() time.Time { return time.UnixMilli(clock.Load()) },
		Ask: func(_ context.Context, call engine.Call) (driver.Reply, error) {
			reply := c.Summary
			if at := call.Visit - 1 + call.Index; call.Phase != summaryPhase && at < len(c.Transcript) {
				reply = &c.Transcript[at]
			} else if call.Phase != summaryPhase || reply == nil {
				return driver.Reply{}, engine.ErrSuspend
			}
			if reply.Agent != call.Agent.Name {
				return driver.Reply{}, errors.New("out of order")
			}
			clock.Store(max(clock.Load(), reply.CreatedAt.UnixMilli()))
			return driver.Reply{Text: reply.Content}, nil
		},
	})
	if err == nil && (report.Failure != nil || len(report.Transcript) != len(c.Transcript) || c.NextPhase == summaryPhase && report.Outcome == c.Mode) {
		err = fmt.Errorf("%w: its replies do not fit its agents and turns", ErrBadCheckpoint)
	}
	return j, err
}

func (c *Checkpoint) fill(opts *engine.Options) {
	turns := c.Turns
	if c.Mode == debateMode && c.NextPhase != debateMode && len(c.Transcript) > 0 && len(c.Transcript)%2 == 0 {
		// Palabre stopped early on a phrase. The debate stays over, but that is no declared agreement.
		turns = min(turns, len(c.Transcript))
	}
	opts.Inputs = map[string]any{engine.Subject: c.Topic, "turns": turns, "summary": c.SummaryEnabled, "earlyStop": c.EarlyStop == nil || *c.EarlyStop}
	opts.Seats = map[string][]engine.Pick{}
	seat := func(name string, pick engine.Pick) {
		opts.Seats[name] = append(opts.Seats[name], pick)
		// An agent that has left the config can still be replaced with --seat.
		if !slices.ContainsFunc(opts.Agents, func(a engine.Agent) bool { return a.Name == pick.Agent }) {
			opts.Agents = append(opts.Agents, engine.Agent{Name: pick.Agent, Type: "unknown"})
		}
	}
	for i, agent := range c.Agents {
		pick := engine.Pick{Agent: agent.Name, Role: agent.Role, Model: agent.Model}
		if c.Mode == askMode {
			seat("panel", pick)
		} else if i < 2 {
			seat([]string{"a", "b"}[i], pick)
		}
	}
	if c.SummaryEnabled {
		seat(summaryPhase, engine.Pick{Agent: c.SummaryAgent, Model: c.SummaryModel})
	}
}
