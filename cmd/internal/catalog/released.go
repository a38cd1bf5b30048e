package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine"
)

// The built-in names of the first release are frozen. A later command, mode or preset gives
// way to a user's own of that name, and stays reachable with the prefix "builtin:".
var (
	releasedModes = []string{"ask", "chat", "council", "debate", "mission", "review"}
	// The released presets are the pairs of two different agents among these.
	releasedPairAgents = []string{"antigravity", "claude", "codex", "ollama", "opencode", "vibe"}
)

func isReleasedPreset(name string) bool {
	a, b, _ := strings.Cut(name, "-")
	return a != b && slices.Contains(releasedPairAgents, a) && slices.Contains(releasedPairAgents, b)
}

// IsReleased reports whether a name is that of a command or a mode of the first release, or one that no mode can have.
func IsReleased(name string) bool {
	return engine.CheckName(name) != nil || slices.Contains(releasedModes, name)
}

// ReplacesBuiltin reports whether path is a project's file that hides a mode or a preset of the first release.
// One that hides a later built-in may be older than it, so it needs no approval for that.
func (c Catalog) ReplacesBuiltin(path string) bool {
	name, _ := EntryName(filepath.Base(path))
	among := func(kind string) bool {
		return slices.ContainsFunc(c.Folders(), func(folder string) bool { return c.isInside(path, filepath.Join(folder, ".palabre", kind)) })
	}
	hidesMode := slices.Contains(releasedModes, name) && among("modes")
	hidesPreset := isReleasedPreset(name) && among("presets")
	return (hidesMode || hidesPreset) && c.ScopeOf(path) == Project
}

// A Kind is what a word on the command line names.
type Kind int

// The kinds.
const (
	Nothing Kind = iota
	Command
	Mode
	Preset
)

// KindOf decides what the first word of a command line means. isCommand says that palabre has a command of that name.
func (c Catalog) KindOf(word string, isCommand bool) Kind {
	name, builtin := strings.CutPrefix(word, engine.BuiltinPrefix)
	if builtin {
		c = Catalog{}
	}
	frozen := IsReleased(name)
	if isCommand && frozen {
		return Command
	}
	mode, preset := find(c.Modes(), name), find(c.Presets(), name)
	switch {
	case mode.isUsers():
		return Mode
	case preset.isUsers() && !frozen:
		return Preset
	case isCommand:
		return Command
	case mode.Name != "":
		return Mode
	case preset.Name != "":
		return Preset
	}
	return Nothing
}

func (e Entry) isUsers() bool { return e.Name != "" && e.Scope != Builtin }

func find(entries []Entry, name string) Entry {
	if at := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == name }); at >= 0 {
		return entries[at]
	}
	return Entry{}
}
