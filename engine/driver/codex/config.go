package codex

import (
	"palabre/engine/driver/internal/batch"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/internal/bans"
)

// sandbox uses --sandbox only where that loses no ban, since it replaces the user's permission profile.
func (d *dialect) sandbox(banned bans.Codex) batch.Option {
	if grant.Unconfined(d.Call, d.Sandbox) {
		return batch.Essential("--sandbox", "danger-full-access")
	}
	if banned.Profile == nil {
		return batch.Essential("--sandbox", "read-only")
	}
	return batch.Essential(append([]string{"-c", "sandbox_mode=read-only"}, banned.Profile...)...)
}

// rules keeps a command that a rule allows from running outside the sandbox.
// A release that lacks the flag is safe only while there are no rules.
func rules(banned bans.Codex) batch.Option {
	const flag = "--ignore-rules"
	switch {
	case banned.KeepRules:
		return batch.Essential()
	case banned.HasRules:
		return batch.Essential(flag)
	}
	return batch.Optional(flag)
}
