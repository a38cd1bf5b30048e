package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"palabre/engine/internal/spec"
	"palabre/engine/text"
	"palabre/presets"
)

// roles holds the instruction of each role by its name.
type roles map[string]string

// outerRoles are those that do not come from a mode.
type outerRoles struct {
	Config roles `json:"config,omitempty"`
	Preset roles `json:"preset,omitempty"`
}

var builtinRoles = sync.OnceValue(func() roles {
	all := roles{}
	for _, role := range presets.Roles() {
		all[role.Name] = role.Instruction
	}
	return all
})

// with returns r under the roles of more. It changes neither.
func (r roles) with(more roles) roles {
	if len(more) == 0 {
		return r
	}
	merged := roles{}
	maps.Copy(merged, r)
	maps.Copy(merged, more)
	return merged
}

// in returns the roles of a mode at work: the preset's, over the mode's, over those around it.
// Around the run's own mode, for which caller is nil, are the config's and the built-in ones.
func (o outerRoles) in(m *spec.Mode, caller roles) roles {
	if caller == nil {
		caller = builtinRoles().with(o.Config)
	}
	return caller.with(m.Roles).with(o.Preset)
}

// find returns a role's name as it is declared. It may be written in another case.
func (r roles) find(written string) (string, error) {
	written = strings.TrimSpace(written)
	if _, known := r[written]; known || written == "" {
		return written, nil
	}
	names := presets.RoleNames()
	for _, name := range slices.Sorted(maps.Keys(r)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, written) }); at >= 0 {
		return names[at], nil
	}
	return "", fmt.Errorf("there is no role %q; %s", written, text.Hint(written, names))
}

// Roles names the roles that the mode declares.
func (m *Mode) Roles() []string { return slices.Sorted(maps.Keys(m.spec.Roles)) }

func (p *Plan) roles() roles { return p.header.Roles.in(p.mode.spec, nil) }
