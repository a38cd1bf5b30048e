// Package guard keeps agent CLIs to reading and to their grants, and lifts none of the user's bans: see package bans.
// It holds what their own drivers and the acp and cli drivers share.
package guard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/bans"
)

// A Setting is where and how to start an agent.
type Setting struct {
	Args, Env []string
	Dir       string
	// Preface goes before the prompt.
	Preface string
	// Parting is how long it may need to exit after its reply, when that is longer than usual.
	Parting time.Duration
	// stopReason reads why the model stopped, for a CLI that writes it only to a file.
	stopReason func() string
}

// StopReason must be called after the agent has exited. It returns "" when the reason that the agent reported should be used.
func (s Setting) StopReason() string {
	if s.stopReason == nil {
		return ""
	}
	return s.stopReason()
}

// Known names the CLI that an agent starts, itself or through a launcher such as npx, or is "".
func Known(cfg driver.Config) string {
	stem := func(path, separator string) string {
		name, _, _ := strings.Cut(strings.ToLower(filepath.Base(path)), separator)
		return name
	}
	for program, npmPackage := range map[string]string{"claude": "claude-code", "codex": "codex", "opencode": "opencode-ai", "gemini": "gemini-cli"} {
		launched := slices.ContainsFunc(cfg.Args, func(arg string) bool {
			return stem(arg, "@") == npmPackage && (npmPackage != program || strings.HasPrefix(arg, "@"))
		})
		if launched || stem(cfg.Command, ".") == program {
			return program
		}
	}
	return ""
}

// AsText keeps an agent from running a prompt as one of its own commands, such as /cost.
func AsText(prompt string) string {
	if start := strings.TrimSpace(prompt); strings.HasPrefix(start, "/") || strings.HasPrefix(start, "$") {
		return "Message:\n" + prompt
	}
	return prompt
}

// NotUsed warns that the server or account set in a project's file is ignored.
func NotUsed(c *call.Call, path, hint string) string {
	return c.Sentence("does not use the server or the login that %s sets, so the prompt goes to your own account; %s", path, hint)
}

// WithheldTools warns of each ban that takes tools away from the agent.
func WithheldTools(c *call.Call, all []bans.Withheld, hint string) (warnings []string) {
	for _, w := range all {
		if len(w.Tools) > 0 {
			warnings = append(warnings, c.Sentence("runs without %s, since %s guards them in a way that palabre does not run; %s",
				strings.Join(w.Tools, ", "), w.File, hint))
		}
	}
	return warnings
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}
