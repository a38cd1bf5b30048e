package check_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"palabre/engine/internal/bound"
	"palabre/engine/internal/check"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
	"palabre/modes"
)

// alone gives a mode the prelude and no other file.
type alone struct{}

var errAlone = errors.New("there is no other file")

func (alone) Read(string, string) (string, error) { return "", errAlone }
func (alone) Find(string) (string, error)         { return "", errAlone }
func (alone) Prelude() *source.File               { return source.NewFile("prelude", modes.Prelude) }

// judge runs every check that a mode gets before a run, and verifies that each finding points at a real place.
func judge(t *testing.T, content string) {
	content, err := text.Decode([]byte(content))
	if err != nil {
		return
	}
	report := &source.Report{}
	mode := (&spec.Loader{Files: alone{}, Report: report}).Mode("mode.yaml", content)
	if mode != nil {
		check.Mode(mode, report)
	}
	if report.Errors() == 0 {
		bound.Most(mode, eval.NewEnv(mode.Library, "en"), bound.Calls)
	}
	spec.ParsePreset(source.NewFile("preset.yaml", content), report)
	for _, f := range report.Findings() {
		if f.Pos.Line < 1 || f.Pos.Column < 1 || f.Pos.Column > utf8.RuneCountInString(content)+2 ||
			strings.Contains(f.Message, "%!") && !strings.ContainsAny(content, `%\`) {
			t.Errorf("%s: %s", f.Pos, f.Message)
		}
	}
}

func FuzzMode(f *testing.F) {
	for _, path := range append(yamlFiles(f, "testdata/correct"), yamlFiles(f, "testdata/mistakes")...) {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content))
	}
	f.Fuzz(judge)
}

func FuzzTemplate(f *testing.F) {
	for _, tc := range guards {
		f.Add("{{ if " + tc.guard + " }}a{{ else }}{{ for i, x in files }}{{ x.path }}{{ end }}{{ end }}")
	}
	f.Fuzz(func(t *testing.T, template string) {
		judge(t, withGuard("usage.partial")+"export: |2\n  "+strings.ReplaceAll(template, "\n", "\n  "))
	})
}

func FuzzGuard(f *testing.F) {
	for _, tc := range guards {
		f.Add(tc.guard)
	}
	f.Fuzz(func(t *testing.T, guard string) { judge(t, withGuard(guard)) })
}
