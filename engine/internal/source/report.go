// Package source reads YAML into a tree in which every scalar knows its place in the file,
// and collects the diagnostics that point there.
package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A File is the decoded text of one source file.
type File struct {
	Path  string
	Text  string
	lines []string
}

// NewFile indexes text, whose lines end in LF.
func NewFile(path, text string) *File {
	return &File{Path: path, Text: text, lines: strings.Split(text, "\n")}
}

// Line returns line n, counted from 1, or "" when there is none.
func (f *File) Line(n int) string {
	if n < 1 || n > len(f.lines) {
		return ""
	}
	return f.lines[n-1]
}

// Start is the position of the file's first character.
func (f *File) Start() Pos { return Pos{File: f, Line: 1, Column: 1} }

// A Pos is a place in a file. Lines and columns count characters from 1.
type Pos struct {
	File         *File
	Line, Column int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File.Path, p.Line, p.Column) }

// rest returns the text of the line from p on.
func (p Pos) rest() string {
	column := 1
	line := p.File.Line(p.Line)
	for i := range line {
		if column == p.Column {
			return line[i:]
		}
		column++
	}
	return ""
}

// A Finding is one diagnostic.
type Finding struct {
	Pos     Pos
	Warning bool
	Rule    Rule
	Message string
}

// A Report collects findings, each once. A nil Report discards them.
type Report struct {
	findings []Finding
	seen     map[findingKey]bool
	errors   int
}

type findingKey struct {
	pos     Pos
	message string
}

// Errorf records a mistake.
func (r *Report) Errorf(pos Pos, rule Rule, format string, args ...any) {
	r.add(Finding{Pos: pos, Rule: rule, Message: fmt.Sprintf(format, args...)})
}

// Warnf records what may be a mistake.
func (r *Report) Warnf(pos Pos, rule Rule, format string, args ...any) {
	r.add(Finding{Pos: pos, Warning: true, Rule: rule, Message: fmt.Sprintf(format, args...)})
}

func (r *Report) add(f Finding) {
	if r == nil {
		return
	}
	if !f.Warning {
		r.errors++
	}
	if key := (findingKey{f.Pos, f.Message}); !r.seen[key] {
		if r.seen == nil {
			r.seen = map[findingKey]bool{}
		}
		r.seen[key] = true
		r.findings = append(r.findings, f)
	}
}

// Errors counts the calls of Errorf so far.
func (r *Report) Errors() int {
	if r == nil {
		return 0
	}
	return r.errors
}

// Findings returns the findings in the order of their places.
func (r *Report) Findings() []Finding {
	slices.SortStableFunc(r.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Pos.File.Path, b.Pos.File.Path), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column)
	})
	return r.findings
}
