//go:build e2e

package relay

import (
	"strings"
	"testing"

	"palabre/cmd/internal/mission"
	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/engine/relay"
)

type missionResult struct {
	Mission mission.State
	Error   mission.Error
}

func TestKilledStepIsNeverSentAgain(t *testing.T) {
	eachCLI(t, func(t *testing.T, s *scene) {
		s.converse()
		s.relay(relay.Replied, relay.DeliveryReplied, "This trusts the config.")
		act := func(args ...string) (result missionResult) {
			s.palabre(&result, append([]string{"mission"}, args...)...)
			return result
		}
		id := act("start", "Name the bird", "--from", sender, "--to", s.ref, "--criteria", "A name").Mission.ID
		if state := act("step", id, "Is it grey?").Mission; state.Status != "ready" || state.Steps[0].Result.Known.Reply != firstReply {
			t.Fatalf("got %+v", state)
		}

		s.Model.SetScript(func(modelserver.Request) modelserver.Reply {
			return modelserver.Reply{Text: "Scripted: never finished.", Hold: make(chan struct{})}
		})
		step := s.Command("palabre", "mission", "step", id, "Which bird?")
		if err := step.Start(); err != nil {
			t.Fatal(err)
		}
		s.await("the message to reach the model", func() bool { return strings.Contains(s.lastRequest().Prompt, "Which bird?") })
		calls := len(s.Model.Requests())
		if err := step.Process.Kill(); err != nil || step.Wait() == nil {
			t.Fatal("the step was not killed", err)
		}

		s.await("the CLI to end with palabre", func() bool { return s.listed().Open == relay.No })
		if status := act("status", id).Mission.Status; status != "running" {
			t.Errorf("the status is %q", status)
		}
		if kind := act("step", id, "Which bird?").Error.Kind; kind != mission.Uncertain || len(s.Model.Requests()) != calls {
			t.Errorf("a second step gave %q", kind)
		}
		if status := act("stop", id).Mission.Status; status != "stopped" {
			t.Errorf("the status is %q", status)
		}
	})
}
