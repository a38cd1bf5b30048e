// Package builtin gathers the drivers that come with palabre.
package builtin

import (
	"palabre/engine/driver"
	"palabre/engine/driver/cli"
	"palabre/engine/driver/ollama"
	"palabre/engine/driver/script"
)

// Registry returns a new registry of the built-in drivers, to which a program may add its own.
func Registry() driver.Registry {
	return driver.Registry{
		"cli":     cli.New,
		"cli-pty": cli.NewTerminal,
		"ollama":  ollama.New,
		"script":  script.New,
	}
}
