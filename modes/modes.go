// Package modes bundles the built-in modes, their tests, and the prelude that every mode can use.
package modes

import (
	"embed"
	"io/fs"
	"strings"
)

// FS holds <name>.yaml and <name>.test.yaml for each built-in mode.
//
//go:embed *.yaml
var FS embed.FS

// Prelude is the YAML of the parts and messages that every mode can use.
//
//go:embed _prelude.yaml
var Prelude string

// Names lists the built-in modes in alphabetical order.
func Names() []string {
	files, _ := fs.Glob(FS, "[a-z]*.yaml") // only a malformed pattern fails
	var names []string
	for _, file := range files {
		if name := strings.TrimSuffix(file, ".yaml"); !strings.HasSuffix(name, ".test") {
			names = append(names, name)
		}
	}
	return names
}
