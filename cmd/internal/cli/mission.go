package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"palabre/cmd/internal/mission"
	"palabre/engine"
	"palabre/engine/driver"
	"palabre/engine/text"
)

const missionHelp = `Usage: palabre mission start "objective" --from AGENT:UUID --to AGENT:UUID --criteria TEXT [flags]
       palabre mission step ID "message" [--task review --pr URL] [--timeout SECONDS]
       palabre mission status ID
       palabre mission stop ID [--reason TEXT]

Keep an objective and a budget around messages to a closed conversation.
Only "step" sends anything: one message, never twice. "stop" is final, and cancels a step under way.

Flags of start:
  --criteria TEXT         How to tell that the objective is met.
  --tasks LIST            What a step may ask for: consult, review (default consult).
  --max-steps N           From 1 to 100 (default 10).
  --max-duration SECONDS  From 10 to 86400 (default 3600).
  --timeout SECONDS       For one step, from 10 to 3600 (default 600).
  --config FILE           Config file for the steps. It must be trusted by then.
  --mode FILE             Your own variation of the mission mode.
  --trust-config          With --mode: trust that file as it is now.

Flags of every action:
  --json                  Print one mission-result object, whatever happens.
  --language LANG         Language of the export, such as en or fr.
`

// The exit codes of a mission's own. A step otherwise has Relay's.
const (
	exitMissionBusy    = 3
	exitMissionRefused = 8
	exitStepCutShort   = 9
)

type missionCmd struct {
	Args []string `arg:"" optional:""`
}

type missionResult struct {
	V          int            `json:"v"`
	Type       string         `json:"type"`
	Action     *string        `json:"action"`
	ExitCode   int            `json:"exitCode"`
	Mission    *mission.State `json:"mission"`
	ExportPath *string        `json:"exportPath"`
	Error      *mission.Error `json:"error"`
}

func (missionResult) SchemaName() string { return "mission-result" }

// A missionAction is the syntax of one action.
type missionAction struct {
	words             []string
	options, switches []string
}

func missionActions() map[string]missionAction {
	return map[string]missionAction{
		"start": {
			[]string{`"objective"`},
			[]string{"from", "to", "criteria", "tasks", "max-steps", "max-duration", "timeout", "config", "mode"},
			[]string{"trust-config"},
		},
		"step":   {words: []string{"ID", `"message"`}, options: []string{"task", "pr", "timeout"}},
		"status": {words: []string{"ID"}},
		"stop":   {words: []string{"ID"}, options: []string{"reason"}},
	}
}

// parseMission returns the action, which is empty if there is no such one, and the arguments that follow it.
func parseMission(raw []string) (string, strictArgs, error) {
	actions := missionActions()
	var options, switches []string
	for _, action := range actions {
		options, switches = append(options, action.options...), append(switches, action.switches...)
	}
	args, _ := parseStrict(raw, options, switches) // only to find the action, whose own flags are checked below
	if len(args.words) == 0 {
		return "", args, errors.New("give an action: start, step, status or stop")
	}
	name := args.words[0]
	action, known := actions[name]
	if !known {
		return "", args, fmt.Errorf("there is no action %q; %s", name, text.Hint(name, slices.Sorted(maps.Keys(actions))))
	}
	args, err := parseStrict(raw, action.options, action.switches)
	args.words = args.words[1:]
	if err == nil && len(args.words) != len(action.words) {
		err = fmt.Errorf("write `palabre mission %s %s`", name, strings.Join(action.words, " "))
	}
	return name, args, err
}

func (c missionCmd) Run(ctx context.Context, a *app) error {
	action, args, err := parseMission(c.Args)
	args.apply(a.flags)
	if args.has("help") {
		_, err := io.WriteString(a.stdout, missionHelp)
		return err
	}
	result := missionResult{V: 1, Type: "mission-result"}
	if action != "" {
		result.Action = &action
	}
	var m mission.Mission
	var state mission.State
	if err != nil {
		err = mission.AsError(err, mission.InvalidArguments)
	} else if m, result.ExitCode, err = a.actOnMission(ctx, action, args); err == nil {
		state, err = m.State()
	}
	if err == nil {
		result.Mission, result.ExportPath = &state, new(m.ExportPath())
	} else if result.Error, result.ExitCode = mission.AsError(err, mission.StorageError), exitMissionRefused; result.Error.Kind == mission.Busy {
		result.ExitCode = exitMissionBusy
	}

	switch {
	case a.flags.JSON:
		if err := a.printJSON(result); err != nil {
			return err
		}
	case result.Error != nil:
		fmt.Fprintf(a.stderr, "Error: %s (%s)\n", text.Clean(result.Error.Message), text.Clean(result.Error.Kind))
	default:
		fmt.Fprint(a.stdout, text.Clean(describeMission(m, state, a.now())))
	}
	return exitCode(result.ExitCode)
}

func (a *app) actOnMission(ctx context.Context, action string, args strictArgs) (m mission.Mission, code int, err error) {
	store := mission.Store{Dir: a.dir, Now: a.now}
	if action == "start" {
		m, err = a.startMission(ctx, store, args)
	} else if m, err = store.Find(ctx, args.words[0]); err == nil && action == "step" {
		code, err = a.stepMission(ctx, m, args)
	} else if err == nil && action == "stop" {
		err = stopMission(m, cmp.Or(args.flags["reason"], mission.DefaultStopReason))
	}
	if err == nil && action != "status" {
		if err := m.Save(); err != nil {
			fmt.Fprintln(a.stderr, "Warning: the mission is stored, but its state.json and export are out of date:", text.Clean(err.Error()))
		}
	}
	return m, code, err
}

func stopMission(m mission.Mission, reason string) error {
	const maxReason = 4096
	if strings.TrimSpace(reason) == "" || len(reason) > maxReason {
		return mission.AsError(fmt.Errorf("--reason takes a text of at most %d bytes", maxReason), mission.InvalidArguments)
	}
	return m.Stop(reason)
}

func (a *app) stepMission(ctx context.Context, m mission.Mission, args strictArgs) (int, error) {
	fields := map[string]any{"message": args.words[1]}
	for _, name := range []string{"task", "pr"} {
		if args.has(name) {
			fields[name] = args.flags[name]
		}
	}
	if seconds, err := args.number("timeout", minRelayTimeout, maxRelayTimeout); err != nil {
		return 0, mission.AsError(err, mission.InvalidArguments)
	} else if seconds > 0 {
		fields["timeout"] = seconds
	}
	outcome, err := m.Step(ctx, fields, func(plan *engine.Plan) (engine.Host, error) { return a.missionHost(ctx, m, plan) })
	// A cancellation shows in Relay's own result.
	if failure := outcome.Failure; failure != nil && (outcome.Relay == nil || failure.Kind != driver.KindCancelled) {
		fmt.Fprintln(a.stderr, "Error:", text.Clean(failure.Message))
		if outcome.Relay != nil && failure.Kind == engine.KindStorageError {
			fmt.Fprintln(a.stderr, text.Clean(outcome.Relay.Reply)) // it may be nowhere else
		}
		return exitStepCutShort, err
	}
	if outcome.Relay != nil {
		return outcome.Relay.ExitCode, err
	}
	return 0, err
}

func describeMission(m mission.Mission, s mission.State, now time.Time) string {
	status := s.Status
	if s.StopReason != nil {
		status += " (" + *s.StopReason + ")"
	}
	var last mission.Step
	if len(s.Steps) > 0 {
		last = s.Steps[len(s.Steps)-1]
	}
	var b strings.Builder
	left := max(0, time.UnixMilli(s.Deadline).Sub(now)).Round(time.Second)
	fmt.Fprintf(&b, "Mission: %s\nStatus: %s\nBudget: %d of %d steps used, %v left\nExport: %s\n", s.ID, status, len(s.Steps), s.MaxSteps, left, m.ExportPath())
	switch {
	case len(s.Steps) == 0 && s.StopReason == nil:
		fmt.Fprintf(&b, "\nSend the first message with: palabre mission step %s \"message\"\n", s.ID)
	case last.Result != nil:
		fmt.Fprintf(&b, "\nStep %d\n%s", last.Number, relayOutcome(*last.Result))
		if last.Result.Reply != "" {
			fmt.Fprintf(&b, "\n%s\n", strings.TrimRight(last.Result.Reply, "\n"))
		}
	case len(s.Steps) > 0 && !m.Live():
		fmt.Fprintf(&b, "\nStep %d was cut short. Its message may have arrived, and is never sent again.\n", last.Number)
	}
	return b.String()
}
