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

	seated map[string][]string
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

// Reachable lists, in the order of the files, the phases and branches that what is known does not rule out.
func Reachable(m *spec.Mode, env *eval.Env) []Place {
	return reachable(sizer{mode: m, env: env}, "", map[callee]bool{})
}

func reachable(s sizer, prefix string, seen map[callee]bool) (places []Place) {
	w := &walk{sizer: s, next: map[*spec.Phase][]*spec.Phase{}}
	w.link(s.mode.Phase(s.mode.Start.Name))
	var add func(ph *spec.Phase, path string)
	add = func(ph *spec.Phase, path string) {
		places = append(places, Place{ph, path, s.mode, s.env, s.seated})
		for _, branch := range ph.Branches {
			add(branch, path+"/"+branch.Name)
		}
		if ph.Call == nil {
			return
		}
		if key, inner := w.callee(ph); !seen[key] {
			seen[key] = true
			places = append(places, reachable(inner, path+"/", seen)...)
		}
	}
	for _, ph := range s.mode.Phases {
		if _, reached := w.next[ph]; reached {
			add(ph, prefix+ph.Name)
		}
	}
	return places
}
