package engine

import (
	"fmt"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
)

// This file holds what follows the action of a phase: record, set, emit, and the way out.

func (f *frame) evaluate(assignments []spec.Assignment) (map[string]any, error) {
	fields := make(map[string]any, len(assignments))
	for _, assignment := range assignments {
		var err error
		if fields[assignment.Name], err = f.env.Value(assignment.Value); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (f *frame) record() error {
	if f.phase.Record == nil {
		return nil
	}
	fields, err := f.evaluate(f.phase.Record)
	if err == nil {
		f.replies++
		f.transcribe(Message{
			Phase: f.key.Phase, Branch: f.name, Agent: eval.Text(fields["agent"]), Role: eval.Text(fields["role"]), Text: eval.Text(fields["text"]), CreatedAt: f.now,
		})
		f.refresh(f.now)
	}
	return err
}

// transcribe adds a message to the transcript of this frame and of its callers, as far as the branch goes.
func (f *frame) transcribe(m Message) {
	f.messages = append(f.messages, m)
	value := f.withBranch(m.value(), m.Branch)
	for in := f; in != nil && in.branch == f.branch; in = in.caller {
		in.transcript = append(in.transcript, value)
	}
}

// withBranch says in an entry which branch it was joined from.
func (f *frame) withBranch(entry map[string]any, from string) map[string]any {
	if from != f.name {
		entry["branch"] = from
	}
	return entry
}

func (f *frame) assign() error {
	for _, assignment := range f.phase.Set {
		declared := f.mode.Var(assignment.Name)
		if declared == nil {
			return assignment.Value.Errorf("there is no variable %s", assignment.Name)
		}
		value, added, err := f.env.Reassign(assignment.Value, f.vars[declared.Name], f.varSizes[declared.Name])
		if err != nil {
			return err
		}
		if problems := declared.Schema.Compiled.CheckChanged(value, added); problems != nil {
			return assignment.Value.Errorf("variable %s: %v", assignment.Name, doesNotFit(value, problems))
		}
		f.vars[assignment.Name] = value
		f.env.Set("vars", f.vars)
	}
	return nil
}

func (f *frame) emitAll() error {
	if f.replaying {
		return nil
	}
	for _, event := range f.phase.Emit {
		holds, err := f.env.Bool(event.When)
		if holds {
			err = f.emit(f.key, event, map[string]any{"phase": f.key.Phase, "createdAt": text.Timestamp(f.now)})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *frame) route() (spec.Edge, error) {
	for i, route := range f.phase.Next {
		holds, err := f.env.Bool(route.When)
		if err != nil {
			return spec.Edge{}, err
		}
		edge := f.phase.NextEdge(i)
		if route.When != nil && f.host.Trace != nil {
			f.traceLive(Step{
				Kind: GuardTested, Text: oneLine(route.When), Edge: edge.Label, To: edge.To.Name, Holds: holds, Reads: f.env.Explain(route.When),
			})
		}
		if holds {
			return edge, nil
		}
	}
	if f.phase.End == nil {
		return spec.Edge{}, &eval.Error{Pos: f.phase.Pos, Message: "no route leads on from this phase"}
	}
	return spec.Edge{}, nil
}

func (f *frame) leave(edge spec.Edge) error {
	if f.reuse.takeEdge(edgeRecord{Key: f.key, To: edge.To.Name}) {
		return nil
	}
	stored, left := f.past.edges[f.key]
	if left && stored != edge.To.Name {
		return &eval.Error{Pos: edge.To.Pos, Message: fmt.Sprintf(
			"the stored run went from %q to %q, and its replay goes to %q; a guard reads something that has changed, such as a seat",
			f.key.Phase, stored, edge.To.Name)}
	}
	if left {
		return nil
	}
	f.traceLive(Step{Kind: EdgeTaken, Edge: edge.Label, To: edge.To.Name})
	return f.append(typeEdge, edgeRecord{Key: f.key, To: edge.To.Name})
}
