package proc

import (
	"strings"
	"testing"
)

// A shim is started without cmd.exe, so one that also does something else must not pass for a shim.
func FuzzShim(f *testing.F) {
	const script = `"%dp0%\node_modules\tool\cli.js"`
	for _, seed := range []string{npmShim("node", script), npmShim("", script), pnpmBody(`"%~dp0\..\tool\cli.js"`)} {
		f.Add(seed, uint(1))
	}
	f.Fuzz(func(t *testing.T, shim string, at uint) {
		if parsed, ok := parseShim(shim); ok && strings.ContainsAny(strings.Join(parsed.words, ""), "\r\n") {
			t.Errorf("%q has the words %q", shim, parsed.words)
		}
		lines := strings.SplitAfter(shim, "\n")
		at %= uint(len(lines))
		lines[at] = "call other.cmd\n" + lines[at]
		if _, ok := parseShim(strings.Join(lines, "")); ok {
			t.Errorf("%q passes for a shim", lines)
		}
	})
}
