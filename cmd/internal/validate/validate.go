// Package validate finds the modes, presets, test and eval files and configs under some paths, checks them
// without running anything, and writes the findings for people and for CI systems.
package validate

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/config"
	"palabre/cmd/internal/fsutil"
	"palabre/engine"
	"palabre/engine/modetest"
	"palabre/engine/text"
)

// A Request says what to check.
type Request struct {
	// Paths are files, folders, or names of modes and presets. Without any, the project is checked.
	Paths []string
	// Config is a config to check whatever its name. It replaces the project's own.
	Config  string
	Catalog catalog.Catalog
	// Strict makes every warning an error.
	Strict bool
}

// A Result holds each finding once, in the order of files and lines.
type Result struct {
	Diagnostics engine.Diagnostics
	// Checked counts the files of each kind.
	Checked map[Kind]int
}

// Run checks the files in parallel.
func Run(req Request) Result {
	found := find(req)
	loader := loaderFor(req.Catalog)
	findings := make([]engine.Diagnostics, len(found.files))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range found.files {
		group.Go(func() error {
			f := &found.files[i]
			if f.kind == unknown {
				f.kind = kindOf(loader, f.path, f.named)
			}
			findings[i] = check(*f, loader)
			return nil
		})
	}
	_ = group.Wait() // findings are not errors

	result := Result{Checked: map[Kind]int{}}
	for _, f := range found.files {
		if f.kind != unknown {
			result.Checked[f.kind]++
		}
	}
	findings = append(findings, found.problems)
	if len(result.Checked) == 0 && found.problems == nil {
		findings = append(findings, engine.Diagnostics{nothingIn(req.Paths)})
	}
	result.Diagnostics = found.merge(slices.Concat(findings...))
	if req.Strict {
		for i := range result.Diagnostics {
			result.Diagnostics[i].Severity = engine.SeverityError
		}
	}
	return result
}

func check(f file, loader engine.Loader) (findings engine.Diagnostics) {
	switch f.kind {
	case Mode:
		_, findings = loader.Mode(f.path)
	case Preset:
		_, findings = loader.Preset(f.path)
	case Test:
		_, findings = modetest.Load(loader, f.path)
	case Eval:
		_, findings = loader.Evaluation(f.path)
	case Config:
		findings = checkConfig(f.path)
	}
	return findings
}

func checkConfig(path string) (findings engine.Diagnostics) {
	file, err := config.Find(path, "", "")
	if err != nil {
		return engine.Diagnostics{aboutFile(path, engine.SeverityError, err.Error())}
	}
	content, _ := text.Decode(file.Data) // Check reports what is not text
	lines := strings.Split(content, "\n")
	for _, p := range file.Check() {
		findings = append(findings, engine.Diagnostic{
			File: path, Line: p.Line, Column: p.Column, Source: lines[min(p.Line, len(lines))-1],
			Severity: engine.Severity(p.Severity), Rule: p.Rule, Message: p.Message + "; " + p.Fix,
		})
	}
	return findings
}

func aboutFile(path string, severity engine.Severity, message string) engine.Diagnostic {
	return engine.Diagnostic{File: path, Line: 1, Column: 1, Severity: severity, Rule: "file", Message: message}
}

// nothingIn is a warning, so that a CI job with --strict cannot pass by looking in the wrong place.
func nothingIn(paths []string) engine.Diagnostic {
	place := projectFolder
	if len(paths) > 0 {
		place = paths[0]
	}
	return aboutFile(place, engine.SeverityWarning,
		"there is no mode, preset, test file or config to check here; name one, or start a mode with `palabre modes new <name>`")
}

// loaderFor lists the catalog once, however many calls and presets name a mode.
func loaderFor(c catalog.Catalog) engine.Loader {
	modes := sync.OnceValue(c.Modes)
	loader := c.Loader()
	loader.Modes = func() []string { return catalog.Paths(modes()) }
	loader.Find = func(name string) (string, error) {
		if entry, ok := lookUp(modes(), name); ok {
			return c.Shorten(entry.Path), nil
		}
		return c.ModePath(name)
	}
	return loader
}

func lookUp(entries []catalog.Entry, name string) (catalog.Entry, bool) {
	if i := slices.IndexFunc(entries, func(e catalog.Entry) bool { return e.Name == name }); i >= 0 {
		return entries[i], true
	}
	return catalog.Entry{}, false
}

// merge gives each file one spelling, and drops what was found again through a preset, a test or a call.
func (f *finder) merge(all engine.Diagnostics) engine.Diagnostics {
	spellings := map[string]string{}
	for i, d := range all {
		if _, known := spellings[d.File]; !known {
			spellings[d.File] = cmp.Or(f.spellings[fsutil.RealPath(d.File)], d.File)
		}
		all[i].File = spellings[d.File]
	}
	slices.SortStableFunc(all, func(a, b engine.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	seen := map[engine.Diagnostic]bool{}
	return slices.DeleteFunc(all, func(d engine.Diagnostic) bool {
		again := seen[d]
		seen[d] = true
		return again
	})
}
