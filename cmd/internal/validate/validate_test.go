package validate

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"palabre/engine"
)

func write(tb testing.TB, path, content string) {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
}

func TestKindOf(t *testing.T) {
	const head = "version: 1\nname: x\n"
	t.Chdir(t.TempDir())
	for _, tc := range []struct {
		path, content   string
		inFolder, named Kind
	}{
		{"a.yaml", head + "start: a\nphases: {}", Mode, Mode},
		{"indented.yml", "# note\n---\n  version: 1\n  name: x\n  phases:\n    mode: {}", Mode, Mode},
		{"flow.yaml", "{version: 1, start: a, phases: {}}", Mode, Mode},
		{"lost-phases.yaml", head + "inputs:\n  n: {type: integer}\nseats:\n  a: {role: critic}\n  b:", Mode, Mode},
		{"misspelt.yaml", head + "seats: {a: {}}\nstrat: a\nphase: {}", Mode, Mode},
		{"seat-with-agent.yaml", head + "seats: {a: {agent: x}}\nphases: {}", Mode, Mode},
		{"not-yaml.yaml", head + "seats:\n  a: {flags: {agent: a}\nstat: [", Mode, Mode},
		{"with-mode.yaml", head + "mode: debate", Preset, Preset},
		{"agents.yaml", head + "seats:\n  a: claude", Preset, Preset},
		{"picks.yaml", head + "seats:\n  a: {model: opus}", Preset, Preset},
		{"broken-preset.yaml", head + "seats:\n  a: {agent: claude", Preset, Preset},
		{"values.yaml", head + "inputs: {turns: 2}", unknown, Preset},
		{".palabre/presets/bare.yaml", head, Preset, Preset},
		{".palabre/modes/empty.yaml", "", Mode, Mode},
		{".palabre/modes/verdict.yaml", "type: object\nproperties: {}", unknown, Mode},
		{".palabre/modes/data.v2.yaml", "a: 1", unknown, Mode},
		{".palabre/modes/a.test.yaml", "", Test, Test},
		{"a.test.yaml", "mode: a.yaml\ntests: []", Test, Test},
		{"cases.yaml", "mode: a.yaml\ntests: []", Test, Test},
		{"helm.test.yaml", "suite: a\ntests: []", unknown, Test},
		{"ci.yml", "name: CI\non: push\njobs: {}", unknown, Mode},
		{"buildspec.yml", "version: 0.2\nphases:\n  build: {}", unknown, Mode},
		{"compose.yaml", head + "services: {}", unknown, Mode},
		{"other.json", "{\"agents\": {},}", Config, Config},
		{"mode.json", `{"version": 1, "start": "a", "phases": {}}`, Mode, Mode},
	} {
		write(t, tc.path, tc.content)
		if inFolder, named := kindOf(engine.Loader{}, tc.path, false), kindOf(engine.Loader{}, tc.path, true); inFolder != tc.inFolder || named != tc.named {
			t.Errorf("%s is %q in a folder and %q when named; want %q and %q", tc.path, inFolder, named, tc.inFolder, tc.named)
		}
	}
}

func TestGitHubAnnotationsStayOnOneLine(t *testing.T) {
	var out strings.Builder
	result := Result{Diagnostics: engine.Diagnostics{
		{File: "./x/a,b:c.yaml", Line: 2, Column: 3, Severity: engine.SeverityWarning, Rule: "not-run", Message: "100%\n::error::x"},
	}}
	const want = "::warning file=x/a%2Cb%3Ac.yaml,line=2,col=3,title=not-run::100%25%0A::error::x\n"
	if err := result.WriteGitHub(&out); err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
}

func TestSARIFPathsAreURIs(t *testing.T) {
	for path, want := range map[string]string{"./modes/été #1.yaml": "modes/%C3%A9t%C3%A9%20%231.yaml", "a:b.yaml": "./a:b.yaml"} {
		if got := uriOf(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

// Each mode has a schema of its own, as different modes would.
func BenchmarkThousandModes(b *testing.B) {
	mode, err := os.ReadFile("../../../engine/internal/check/testdata/correct/refine.yaml")
	if err != nil {
		b.Fatal(err)
	}
	folder := b.TempDir()
	for i := range 1000 {
		write(b, filepath.Join(folder, fmt.Sprintf("m%d.yaml", i)), strings.ReplaceAll(string(mode), "fix", fmt.Sprintf("fix%d", i)))
	}
	for b.Loop() {
		if result := Run(Request{Paths: []string{folder}}); result.Checked[Mode] != 1000 || len(result.Diagnostics) > 0 {
			b.Fatal(result)
		}
	}
}
