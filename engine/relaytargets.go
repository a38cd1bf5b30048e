package engine

import (
	"palabre/engine/internal/bound"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
)

// Relays lists the relay phases that the run can reach and whose target is known already, so that a host can
// check them before any agent is paid. Each holds only the fields that the run cannot change, and no message.
func (p *Plan) Relays() (known []RelayRequest) {
	mode, env := p.mode.spec, p.settledEnv()
	for _, ph := range bound.Reachable(mode, env) {
		if ph.Action != spec.ActionRelay {
			continue
		}
		fields := map[string]any{}
		for _, field := range ph.Relay {
			if bound.Settled(mode, field.Value) {
				fields[field.Name], _ = env.Value(field.Value) // the run reports one that fails
			}
		}
		if fields["to"] != nil {
			known = append(known, RelayRequest{
				Key: Key{Phase: ph.Name}, From: eval.Text(fields["from"]), To: eval.Text(fields["to"]), Subject: eval.Text(fields["subject"]),
				Task: eval.Text(fields["task"]), PR: eval.Text(fields["pr"]), Open: fields["open"] == true,
			})
		}
	}
	return known
}
