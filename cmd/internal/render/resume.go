package render

import (
	"palabre/engine"
	"palabre/engine/journal"
)

// ResumeCommand is the command that carries a run on after its done event and its last error, or "" when none can.
// asksAtGate says that a resumed run will ask for its gate's command itself.
func ResumeCommand(done, failure engine.Event, asksAtGate bool) string {
	command := "palabre resume " + done.SessionID + " --yes"
	switch {
	case !done.Resumable:
		return ""
	case done.Uncertain:
		return command + " --uncertain <retry|fail>"
	case done.Status == journal.Suspended && !asksAtGate:
		return command + " --command <command>"
	case failure.Budget != "":
		return command + " --max-" + failure.Budget + " <more>"
	}
	return command
}

// ResumeCommandOf is ResumeCommand for a run's report.
func ResumeCommandOf(report *engine.Report) string {
	done := engine.Event{SessionID: report.Plan.Setup().Session.ID, Status: report.Status, Resumable: report.Resumable, Uncertain: report.Uncertain}
	return ResumeCommand(done, engine.Event{}, true)
}
