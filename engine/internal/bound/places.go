package bound

import (
	"slices"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/spec"
)

// A Place is a phase that a run can reach, in its own mode or in one that it calls.
type Place struct {
	*spec.Phase
	// Path is the phase's name after those of the calls that lead to it.
	Path string
	Mode *spec.Mode
	// Env holds what is known there before the run.
	Env *eval.Env
}

// Settled reports whether e is there and reads nothing that the run can change.
func (p Place) Settled(e *eval.Expr) bool {
	return e != nil && (&sizer{mode: p.Mode, env: p.Env}).settled(e.Tree)
}

// SettledTags is Settled for the body of a template.
func (p Place) SettledTags(tags []eval.Tag) bool {
	return !slices.ContainsFunc(tags, func(tag eval.Tag) bool {
		switch tag := tag.(type) {
		case eval.Literal:
			return false
		case eval.Insert:
			return !p.Settled(tag.Value)
		case eval.If:
			return !p.Settled(tag.Cond) || !p.SettledTags(tag.Then) || !p.SettledTags(tag.Else)
		}
		return true
	})
}

// Reachable lists, in the order of the files, the phases that what is known does not rule out.
func Reachable(m *spec.Mode, env *eval.Env) []Place { return reachable(m, env, "", map[callee]bool{}) }

func reachable(m *spec.Mode, env *eval.Env, prefix string, seen map[callee]bool) (places []Place) {
	w := &walk{sizer: sizer{mode: m, env: env}, next: map[*spec.Phase][]*spec.Phase{}}
	w.link(m.Phase(m.Start.Name))
	for _, ph := range m.Phases {
		if _, reached := w.next[ph]; !reached {
			continue
		}
		places = append(places, Place{ph, prefix + ph.Name, m, env})
		if ph.Call == nil {
			continue
		}
		if key, env := w.callee(ph.Call); !seen[key] {
			seen[key] = true
			places = append(places, reachable(key.mode, env, prefix+ph.Name+"/", seen)...)
		}
	}
	return places
}

// A callee is a called mode, with those of its inputs that are known before the run, as JSON.
type callee struct {
	mode   *spec.Mode
	inputs string
}

func (s *sizer) callee(call *spec.Call) (callee, *eval.Env) {
	inputs := map[string]any{}
	for _, in := range call.Mode.Inputs {
		inputs[in.Name] = in.Default
	}
	for _, given := range call.With {
		// A name that is a seat too may be meant for either.
		if value, known := s.constant(given.Value); known && call.Mode.Seat(given.Name) == nil {
			inputs[given.Name] = value
		} else {
			delete(inputs, given.Name)
		}
	}
	env := eval.NewEnv(call.Mode.Library, "en")
	env.Set("inputs", inputs)
	return callee{call.Mode, eval.Text(inputs)}, env
}
