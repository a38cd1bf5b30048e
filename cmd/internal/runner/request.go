package runner

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"palabre/cmd/internal/config"
	"palabre/engine"
)

// A Request is a run as somebody asks for it: on the command line, on a screen or over MCP.
type Request struct {
	Mode           *engine.Mode
	Preset         *engine.Preset
	Inputs         map[string]any
	Seats          map[string][]engine.Pick
	Files, Context []string
	// Stdin lets Files name pipes, and this one as "-". It is nil where stdin is not the user's to give.
	Stdin io.Reader
	// From is a stored run to follow up on, or nil. The agents get it, and its files, as context.
	From *Stored
	// Rerun is nil for a run that takes no result from another.
	Rerun *engine.Rerun
	// Checkpoint is nil to leave it to the mode.
	Checkpoint *bool
	Budget     engine.Budget
	Calls      CallOptions
}

// CallOptions apply to each agent call of a run, new or resumed.
type CallOptions struct {
	// Timeout replaces each agent's own when it is not zero.
	Timeout    time.Duration
	PullModels bool
	// WaitForLimit is as in engine.Host.
	WaitForLimit time.Duration
}

// NewRequest returns a request for a mode with nothing filled in.
func NewRequest(mode *engine.Mode) Request {
	return Request{Mode: mode, Inputs: map[string]any{}, Seats: map[string][]engine.Pick{}}
}

// Clone returns a request whose inputs and seats can be changed apart from r's.
func (r Request) Clone() Request {
	r.Inputs, r.Seats = maps.Clone(r.Inputs), maps.Clone(r.Seats)
	return r
}

// ParseSeats adds values such as "panel=codex,claude:opus" to seats.
func ParseSeats(values []string, cfg *config.Config, seats map[string][]engine.Pick) error {
	for _, given := range values {
		seat, agents, _ := strings.Cut(given, "=")
		seats[seat] = slices.DeleteFunc(seats[seat], func(p engine.Pick) bool { return p.Agent != "" })
		for agent := range strings.SplitSeq(agents, ",") {
			var pick engine.Pick
			pick.Agent, pick.Model = cfg.SplitModel(strings.TrimSpace(agent))
			if pick.Agent == "" {
				return fmt.Errorf("--seat takes SEAT=AGENT, not %q", given)
			}
			seats[seat] = append(seats[seat], pick)
		}
	}
	return nil
}

// withModels reads each pick that is written as agent:model.
func withModels(seats map[string][]engine.Pick, cfg *config.Config) map[string][]engine.Pick {
	split := map[string][]engine.Pick{}
	for seat, picks := range seats {
		split[seat] = slices.Clone(picks)
		for i, pick := range picks {
			if agent, model := cfg.SplitModel(pick.Agent); agent != "" {
				split[seat][i].Agent, split[seat][i].Model = agent, cmp.Or(model, pick.Model)
			}
		}
	}
	return split
}

// AgentNames lists the agents that picks name.
func AgentNames(picks []engine.Pick) (names []string) {
	for _, pick := range picks {
		if pick.Agent != "" {
			names = append(names, pick.Agent)
		}
	}
	return names
}

// PresetFits reports whether a preset can fill a mode in.
func PresetFits(preset *engine.Preset, mode *engine.Mode) bool {
	for name := range preset.Seats() {
		if !slices.ContainsFunc(mode.Seats(), func(seat engine.Seat) bool { return seat.Name == name }) {
			return false
		}
	}
	return preset.ModePath() == "" || preset.ModePath() == mode.Path()
}

// IsConversation tells a mode that starts from what is typed, and is not stored, from one that works on its own.
func IsConversation(mode *engine.Mode) bool { return !mode.Checkpoint() && mode.StartsWithText() }

// AddHints tells, in each *engine.MissingError that err joins, how the caller's user gives what is missing.
func AddHints(err error, hint func(*engine.MissingError) string) error {
	switch e := err.(type) { //nolint:errorlint // each of the joined errors is visited
	case *engine.MissingError:
		e.Message += "; " + hint(e)
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			_ = AddHints(inner, hint)
		}
	}
	return err
}
