package cli

import (
	"fmt"
	"strings"
	"time"

	"palabre/cmd/internal/mission"
	"palabre/engine/text"
)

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

// printMission ends an action: it brings the mission's files up to date, prints the mission or err, and returns the exit code.
func (a *app) printMission(action string, m mission.Mission, code int, err error) error {
	result := missionResult{V: 1, Type: "mission-result", ExitCode: code}
	if action != "" {
		result.Action = &action
	}
	if err == nil && action != "status" {
		if err := m.Save(); err != nil {
			a.Warnf("the mission is stored, but its state.json and export are out of date: %v", err)
		}
	}
	var state mission.State
	if err == nil {
		state, err = m.State()
	}
	if err == nil {
		result.Mission, result.ExportPath = &state, new(m.ExportPath())
	} else {
		result.Error, result.ExitCode = mission.AsError(err, mission.StorageError), exitMissionRefused
		if result.Error.Kind == mission.Busy {
			result.ExitCode = exitMissionBusy
		}
	}
	switch {
	case a.JSON:
		if err := a.PrintJSON(result); err != nil {
			return err
		}
	case result.Error != nil:
		fmt.Fprintf(a.Err, "Error: %s (%s)\n", text.Clean(result.Error.Message), text.Clean(result.Error.Kind))
	default:
		fmt.Fprint(a.Out, text.Clean(describeMission(m, state, a.Now())))
	}
	return exitCode(result.ExitCode)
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
		fmt.Fprintf(&b, "\nStep %d\n%s", last.Number, relayOutcome(last.Result.Known))
		if last.Result.Known.Reply != "" {
			fmt.Fprintf(&b, "\n%s\n", strings.TrimRight(last.Result.Known.Reply, "\n"))
		}
	case len(s.Steps) > 0 && !m.Live():
		fmt.Fprintf(&b, "\nStep %d was cut short. Its message may have arrived, and is never sent again.\n", last.Number)
	}
	return b.String()
}
