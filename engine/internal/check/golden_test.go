package check_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"palabre/engine"
	"palabre/modes"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func yamlFiles(tb testing.TB, folder string) []string {
	tb.Helper()
	paths, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if len(paths) == 0 {
		tb.Fatalf("%s has no YAML file", folder)
	}
	return paths
}

// shortPaths makes the paths in a text start from testdata/mistakes, with slashes.
func shortPaths(text string) string {
	return regexp.MustCompile(`testdata[\\/][\w\\/.-]+`).ReplaceAllStringFunc(text, func(path string) string {
		return strings.TrimPrefix(filepath.ToSlash(path), "testdata/mistakes/")
	})
}

// Each file in testdata/mistakes gives the findings in the .out file beside it.
func TestMistakesAreReportedWhereTheyAre(t *testing.T) {
	loader := engine.Loader{Modes: func() (paths []string) {
		for _, name := range modes.Names() {
			paths = append(paths, engine.BuiltinPrefix+name+".yaml")
		}
		return paths
	}}
	for _, path := range append(yamlFiles(t, "testdata/mistakes"), yamlFiles(t, "testdata/mistakes/presets")...) {
		t.Run(shortPaths(path), func(t *testing.T) {
			var findings engine.Diagnostics
			if filepath.Base(filepath.Dir(path)) == "presets" {
				_, findings = loader.Preset(path)
			} else {
				_, findings = loader.Mode(path)
			}
			if findings == nil {
				t.Fatal("no finding")
			}
			got, golden := shortPaths(findings.String())+"\n", strings.TrimSuffix(path, ".yaml")+".out"
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), got); diff != "" || err != nil {
				t.Errorf("%v (-want +got; -update rewrites it):\n%s", err, diff)
			}
		})
	}
}

func TestCorrectModesHaveNoFinding(t *testing.T) {
	for _, path := range yamlFiles(t, "testdata/correct") {
		if mode, findings := (engine.Loader{}).Mode(path); mode == nil || findings != nil {
			t.Errorf("\n%s", findings)
		}
	}
}

func TestCaretStandsUnderTheCharacter(t *testing.T) {
	for _, tc := range []struct {
		source string
		column int
		want   string
	}{
		{"a: é x", 6, "a: é x\n      |      ^"},
		{"日本 x", 4, "日本 x\n      |      ^"},
		{"e\u0301\tx", 4, "e\u0301\tx\n      |  \t^"},
		{"\x1b[31mred x", 10, "red x\n      |     ^"},
		{"ab", 9, "ab\n      |   ^"},
	} {
		d := engine.Diagnostic{File: "f", Line: 1, Column: tc.column, Source: tc.source}
		if _, got, _ := strings.Cut(d.String(), "    1 | "); got != tc.want {
			t.Errorf("%q at %d shows as\n%q, want\n%q", tc.source, tc.column, got, tc.want)
		}
	}
}
