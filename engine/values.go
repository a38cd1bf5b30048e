package engine

import (
	"slices"
	"time"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
)

// This file turns the engine's types into the values that expressions read.
// Package check declares the same shapes as types.

// values is an object of the mode language. Decoding it keeps whole numbers whole.
type values map[string]any

func (v *values) UnmarshalJSON(data []byte) error {
	decoded, err := jsonval.Decode(data)
	*v, _ = decoded.(map[string]any)
	return err
}

func (p *Plan) setGlobals(env *eval.Env, m *spec.Mode, inputs values, seats seating, known roles) {
	files := make([]any, len(p.header.Files))
	for i, file := range p.header.Files {
		files[i] = map[string]any{"path": file.Path, "size": file.Size, "content": file.Content}
	}
	env.Set("inputs", map[string]any(inputs))
	env.Set("seats", known.seatValues(m, seats))
	env.Set("agents", known.agentValues(p.header.Agents))
	env.Set("files", files)
	env.Set(eval.PreludeGrants, []any{})
	env.Set(eval.PreludeWorkspace, nil)
	env.Set(eval.PreludeResult, "")
}

func (r roles) agentValue(a Agent) map[string]any {
	return map[string]any{"name": a.Name, "role": a.Role, "type": a.Type, "model": a.Model, "instruction": r[a.Role]}
}

// agentOf reports false for a value that is not an agent.
func agentOf(value any) (Agent, bool) {
	fields, _ := value.(map[string]any)
	_, isAgent := fields["instruction"]
	if !isAgent {
		return Agent{}, false
	}
	return Agent{Name: eval.Text(fields["name"]), Role: eval.Text(fields["role"]), Type: eval.Text(fields["type"]), Model: eval.Text(fields["model"])}, true
}

func (r roles) agentValues(agents []Agent) []any {
	all := make([]any, len(agents))
	for i, agent := range agents {
		all[i] = r.agentValue(agent)
	}
	return all
}

func (r roles) seatValues(m *spec.Mode, s seating) map[string]any {
	seats := map[string]any{}
	for _, seat := range m.Seats {
		agents := s.Seats[seat.Name]
		if slices.Contains(s.Idle, seat.Name) {
			agents = nil
		}
		seats[seat.Name] = nil
		if seat.List {
			seats[seat.Name] = r.agentValues(agents)
		} else if len(agents) > 0 {
			seats[seat.Name] = r.agentValue(agents[0])
		}
	}
	return seats
}

func (m Message) value() map[string]any {
	return map[string]any{"agent": m.Agent, "role": m.Role, "text": m.Text, "phase": m.Phase, "createdAt": text.Timestamp(m.CreatedAt)}
}

func (f *Failure) value() map[string]any {
	written := f.Text
	if f.Kind == KindInvalidOutput && f.Details.Raw != nil {
		written = *f.Details.Raw
	}
	return map[string]any{
		"phase": f.Phase, "agent": f.Agent, "role": f.Role, "turn": f.Turn, "kind": string(f.Kind), "message": f.Message, "text": written,
	}
}

func (u Usage) value() map[string]any {
	return map[string]any{
		"calls": u.Calls, "inputTokens": u.InputTokens, "cachedTokens": u.CachedTokens, "outputTokens": u.OutputTokens,
		"costUsd": u.CostUSD, "partial": u.Partial, "costPartial": u.CostPartial,
	}
}

func (s Session) value(mode string) map[string]any {
	return map[string]any{
		"id": s.ID, "mode": mode, "topic": "", "language": s.Language, "languageName": s.LanguageName,
		"startedAt": text.Timestamp(s.StartedAt), "startedMs": int(s.StartedAt.UnixMilli()),
		"localDate": s.StartedAt.Format(time.DateOnly), "timeZone": s.TimeZone, "cwd": s.Dir,
		"version": s.Version, "client": s.Client, "clientVersion": s.ClientVersion, "pullModels": s.PullModels,
		"outcome": "", "success": false, "result": nil, "error": nil, "stop": nil,
	}
}
