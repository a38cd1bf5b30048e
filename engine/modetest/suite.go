// Package modetest runs the test files of modes: the real interpreter, against a host that answers
// from a script. It calls no agent and starts no program. docs/testing.md describes the format.
//
//	suite, diagnostics := modetest.Load(engine.Loader{}, "refine.test.yaml")
//	results := suite.Run(ctx)
//	routes := modetest.Coverage(results)
package modetest

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/modes"
)

// IsTestFile reports whether a path is named as a test file is: <mode>.test.yaml.
func IsTestFile(path string) bool {
	path = strings.ToLower(path)
	return strings.HasSuffix(path, ".test.yaml") || strings.HasSuffix(path, ".test.yml")
}

// FileOf returns the path of the test file beside a mode, and whether there is one.
func FileOf(modePath string) (path string, found bool) {
	stem := strings.TrimSuffix(modePath, filepath.Ext(modePath))
	for _, path := range []string{stem + ".test.yaml", stem + ".test.yml"} {
		if _, err := engine.ReadSource(path); !errors.Is(err, fs.ErrNotExist) {
			return path, true
		}
	}
	return stem + ".test.yaml", false
}

// A Suite is a test file that fits its mode.
type Suite struct {
	mode  *engine.Mode
	tests []*test
}

// Load reads a test file and checks it against its mode. It runs nothing.
// The diagnostics include the mode's, and the suite is nil when one of them is an error.
func Load(loader engine.Loader, path string) (*Suite, engine.Diagnostics) {
	return LoadAgainst(loader, path, "")
}

// LoadAgainst is Load with the mode at modePath, unless that is empty, in place of the one that the file names.
func LoadAgainst(loader engine.Loader, path, modePath string) (*Suite, engine.Diagnostics) {
	content, err := loader.ReadSource(path)
	if err != nil {
		report := &source.Report{}
		report.Errorf(source.NewFile(path, "").Start(), source.RuleFile, "%v", err)
		return nil, diagnosticsOf(report)
	}
	return load(loader, source.NewFile(path, content), modePath)
}

func load(loader engine.Loader, file *source.File, modePath string) (*Suite, engine.Diagnostics) {
	const what = "a test file"
	p := &parser{Report: &source.Report{}}
	root := source.Parse(file, p.Report)
	root.DropAnchors()
	if !p.knownVersion(root.Get("version")) || !p.Fields(root, what, "version", "mode", "tests") {
		return nil, diagnosticsOf(p.Report)
	}
	diagnostics := p.loadMode(loader, p.Required(root, what, "mode"), modePath)
	suite, list := &Suite{mode: p.mode}, p.Required(root, what, "tests")
	if list != nil && len(p.List(list)) == 0 {
		p.Errorf(list.Pos, source.RuleBadValue, "tests is empty; add one, with a name, replies and what to expect")
	}
	for _, n := range p.List(list) {
		t := p.test(n)
		if t == nil {
			continue
		}
		if i := slices.IndexFunc(suite.tests, func(other *test) bool { return other.name == t.name }); i >= 0 && t.name != "" {
			p.Errorf(t.pos, source.RuleDuplicateKey, "the test on line %d has this name too; rename one of them", suite.tests[i].pos.Line)
		}
		suite.tests = append(suite.tests, t)
	}
	diagnostics = append(diagnostics, diagnosticsOf(p.Report)...)
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	return suite, diagnostics
}

// A parser reads one test file. Without a mode, it checks only the file's own structure.
type parser struct {
	*source.Report
	mode *engine.Mode
	spec *spec.Mode
	// phases holds the phases and branches of the mode and of those it calls, named as in engine.Key.
	phases map[string]*spec.Phase
}

func (p *parser) knownVersion(n *source.Node) bool {
	if n == nil || n.Value == spec.Version {
		return true
	}
	p.Errorf(n.Pos, source.RuleVersion, "this palabre reads test files of version %d, written without quotes; for a later one, upgrade palabre", spec.Version)
	number, _ := n.Value.(int)
	return number < spec.Version
}

// loadMode returns the findings in the mode's own files.
func (p *parser) loadMode(loader engine.Loader, n *source.Node, instead string) engine.Diagnostics {
	ref := p.String(n, "mode")
	if ref == "" {
		return nil
	}
	files, from := modeFiles{find: loader.Find}, n.Pos.File.Path
	path, err := spec.Resolve(files, from, ref)
	if strings.HasPrefix(from, engine.BuiltinPrefix) {
		path = engine.BuiltinPrefix + filepath.Base(ref)
	}
	if instead != "" {
		path, err = instead, nil
	}
	var content string
	if err == nil {
		content, err = loader.ReadSource(path)
	}
	if err != nil {
		p.Errorf(n.Pos, source.RuleBadTest, "%s; mode is a path from this file, such as refine.yaml, or a name", source.HintOf(err))
		return nil
	}
	var diagnostics engine.Diagnostics
	p.mode, diagnostics = loader.Mode(path)
	if p.mode != nil {
		// An engine.Mode does not expose its tree, so the text that was just checked is parsed again.
		files.texts = p.mode.Sources()
		p.spec = (&spec.Loader{Files: files}).Mode(path, content)
		p.phases = map[string]*spec.Phase{}
		p.index("", p.spec.Phases)
	}
	return diagnostics
}

func (p *parser) index(prefix string, phases []*spec.Phase) {
	for _, ph := range phases {
		p.phases[prefix+ph.Name] = ph
		p.index(prefix+ph.Name+"/", ph.Branches)
		if ph.Call != nil {
			p.index(prefix+ph.Name+"/", ph.Call.Mode.Phases)
		}
	}
}

// modeFiles implements spec.Files over the texts of a loaded mode.
type modeFiles struct {
	find  func(name string) (string, error)
	texts map[string]string
}

func (f modeFiles) Read(path, _ string) (string, error) { return f.texts[path], nil }

func (f modeFiles) Prelude() *source.File {
	return source.NewFile(engine.BuiltinPrefix+"_prelude.yaml", modes.Prelude)
}

func (f modeFiles) Find(name string) (string, error) {
	if f.find != nil {
		return f.find(name)
	}
	return spec.FindBuiltin(name)
}

func diagnosticsOf(report *source.Report) (all engine.Diagnostics) {
	report.DropGuessed()
	for _, f := range report.Findings() {
		severity := engine.SeverityError
		if f.Warning {
			severity = engine.SeverityWarning
		}
		all = append(all, engine.Diagnostic{
			File: f.Pos.File.Path, Line: f.Pos.Line, Column: f.Pos.Column, Source: f.Pos.File.Line(f.Pos.Line),
			Severity: severity, Rule: string(f.Rule), Message: f.Message, Fix: engine.Fix(f.Fix),
		})
	}
	return all
}
