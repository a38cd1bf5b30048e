// Package builtin gathers the drivers that come with palabre.
package builtin

import (
	"palabre/engine/driver"
	"palabre/engine/driver/acp"
	"palabre/engine/driver/claude"
	"palabre/engine/driver/cli"
	"palabre/engine/driver/codex"
	"palabre/engine/driver/gemini"
	"palabre/engine/driver/ollama"
	"palabre/engine/driver/openai"
	"palabre/engine/driver/opencode"
	"palabre/engine/driver/script"
)

// Registry returns a new registry of the built-in drivers, to which a program may add its own.
func Registry() driver.Registry {
	return driver.Registry{
		"cli":      cli.New,
		"cli-pty":  cli.NewTerminal,
		"ollama":   ollama.New,
		"script":   script.New,
		"claude":   claude.New,
		"codex":    codex.New,
		"opencode": opencode.New,
		"gemini":   gemini.New,
		"openai":   openai.New,
		"acp":      acp.New,
	}
}
