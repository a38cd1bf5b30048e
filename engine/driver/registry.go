package driver

import (
	"fmt"
	"maps"
	"slices"

	"palabre/engine/text"
)

// A Factory makes the driver of one agent. It does no I/O, and refuses a Config that cannot work.
type Factory func(Config) (Driver, error)

// A Registry maps an agent's type to its Factory.
type Registry map[string]Factory

// Open makes the driver for cfg.
func (r Registry) Open(cfg Config) (Driver, error) {
	factory, ok := r[cfg.Type]
	if !ok {
		return nil, fmt.Errorf("agent %q has the unknown type %q; %s",
			cfg.Name, cfg.Type, text.Hint(cfg.Type, slices.Sorted(maps.Keys(r))))
	}
	return factory(cfg)
}
