// Package ide answers an editor's questions about modes, presets, and test and eval files: what can be written
// at a place, what a name means, and where else it stands. It knows no protocol, and runs nothing.
//
// Each answer is worked out from the text as it is then. Nothing is cached, since a whole mode is checked in milliseconds.
package ide

import (
	"strings"

	"palabre/engine"
	"palabre/engine/internal/paths"
)

// The formats that have names of their own to follow. Any other gets only what its bundled schema says.
const (
	formatMode   = "mode"
	formatPreset = "preset"
	formatTest   = "test"
	formatEval   = "eval"
)

// A Project is the files around those that an editor has open.
type Project struct {
	// Loader returns the loader for a file. Its Overlay, Find and Modes must be set.
	Loader func(path string) engine.Loader
	// Format names the bundled schema of a file, such as "mode". It is empty for any other file.
	Format func(path string) string
	// Files lists the files that may refer to the one at path.
	Files func(path string) []string
}

// A Cursor is a place in a file.
type Cursor struct {
	Path string
	Position
	// Entry is the file that gives this one its meaning: the mode, for a prompt in a file of its own, and otherwise Path.
	Entry string
}

// IsBuiltin reports whether a path is that of a file in the binary.
func IsBuiltin(path string) bool { return strings.HasPrefix(path, engine.BuiltinPrefix) }

// RealPath gives the same path for all the spellings of a file, which need not exist.
func RealPath(path string) string {
	if IsBuiltin(path) {
		return path
	}
	return paths.Real(path)
}

// RealPaths is a cache of RealPath.
type RealPaths map[string]string

// Of returns the real path of a file.
func (r RealPaths) Of(path string) string {
	if r[path] == "" {
		r[path] = RealPath(path)
	}
	return r[path]
}
