package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"palabre/cmd/internal/cmdline"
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
	Start  missionStartCmd  `cmd:"" strict:"config,trust-config" help:"Store a new mission."`
	Step   missionStepCmd   `cmd:"" strict:"" help:"Send one message."`
	Status missionStatusCmd `cmd:"" strict:"" help:"Print where a mission stands."`
	Stop   missionStopCmd   `cmd:"" strict:"" help:"End a mission for good."`
}

func (missionCmd) usage() string { return missionHelp }

func (missionCmd) refuse(a *app, line *cmdline.Line, err error) error {
	action := ""
	if len(line.Command.Children) == 0 {
		action = line.Command.Name
	}
	return a.printMission(action, mission.Mission{}, 0, mission.AsError(err, mission.InvalidArguments))
}

type missionStepCmd struct {
	Words   []string `arg:"" optional:""`
	Task    string   `placeholder:"TASK" help:"consult or review."`
	PR      string   `name:"pr" placeholder:"URL" help:"The pull request to review."`
	Timeout string   `placeholder:"SECONDS" help:"From 10 to 3600."`
}

func (c missionStepCmd) Run(ctx context.Context, a *app) error {
	m, err := a.findMission(ctx, "step", c.Words, "ID", `"message"`)
	code := 0
	if err == nil {
		code, err = c.step(ctx, a, &m)
	}
	return a.printMission("step", m, code, err)
}

func (c missionStepCmd) step(ctx context.Context, a *app, m *mission.Mission) (int, error) {
	seconds, err := wholeNumber("timeout", c.Timeout, minRelayTimeout, maxRelayTimeout)
	if err != nil {
		return 0, mission.AsError(err, mission.InvalidArguments)
	}
	fields := map[string]any{"task": c.Task, "pr": c.PR, "timeout": seconds}
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == "" || value == 0 })
	fields["message"] = c.Words[1]
	outcome, err := a.StepMission(ctx, m, fields)
	// A cancellation shows in Relay's own result.
	if failure := outcome.Failure; failure != nil && (outcome.Relay == nil || failure.Kind != driver.KindCancelled) {
		fmt.Fprintln(a.Err, "Error:", text.Clean(failure.Message))
		if outcome.Relay != nil && failure.Kind == engine.KindStorageError {
			fmt.Fprintln(a.Err, text.Clean(outcome.Relay.Reply)) // it may be nowhere else
		}
		return exitStepCutShort, err
	}
	if outcome.Relay != nil {
		return outcome.Relay.ExitCode, err
	}
	return 0, err
}

type missionStatusCmd struct {
	Words []string `arg:"" optional:""`
}

func (c missionStatusCmd) Run(ctx context.Context, a *app) error {
	m, err := a.findMission(ctx, "status", c.Words, "ID")
	return a.printMission("status", m, 0, err)
}

type missionStopCmd struct {
	Words  []string `arg:"" optional:""`
	Reason string   `placeholder:"TEXT" help:"Why it is stopped."`
}

func (c missionStopCmd) Run(ctx context.Context, a *app) error {
	const maxReason = 4096
	reason := cmp.Or(c.Reason, mission.DefaultStopReason)
	m, err := a.findMission(ctx, "stop", c.Words, "ID")
	switch {
	case err != nil:
	case strings.TrimSpace(reason) == "" || len(reason) > maxReason:
		err = mission.AsError(fmt.Errorf("--reason takes a text of at most %d bytes", maxReason), mission.InvalidArguments)
	default:
		err = m.Stop(reason)
	}
	return a.printMission("stop", m, 0, err)
}

// findMission opens the mission that the first word names, once the words are those that the action takes.
func (a *app) findMission(ctx context.Context, action string, words []string, wanted ...string) (mission.Mission, error) {
	if err := checkMissionWords(action, words, wanted...); err != nil {
		return mission.Mission{}, mission.AsError(err, mission.InvalidArguments)
	}
	return a.Missions().Find(ctx, words[0])
}

func checkMissionWords(action string, words []string, wanted ...string) error {
	if len(words) != len(wanted) {
		return fmt.Errorf("write `palabre mission %s %s`", action, strings.Join(wanted, " "))
	}
	return nil
}
