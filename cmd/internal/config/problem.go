package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Severity says whether a Problem stops something from working.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Problem is a fault in a config file.
type Problem struct {
	File string
	// Line and Column count from 1, in characters.
	Line, Column int
	Severity     Severity
	Rule         string
	Message      string
	// Fix says how to fix it.
	Fix string

	path []string
}

func (p Problem) Error() string { return fmt.Sprintf("%s: %s; %s", p.Where(), p.Message, p.Fix) }

// Where is "file:line:column".
func (p Problem) Where() string {
	if p.File == "" {
		return "the detected config"
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Breaks reports whether p is an error in the value at path, or in one inside it.
func (p Problem) Breaks(path ...string) bool {
	return p.Severity == Error && len(p.path) >= len(path) && slices.Equal(p.path[:len(path)], path)
}

// broken reports whether an error has been found in the value at path.
func (c *Config) broken(path ...string) bool {
	return slices.ContainsFunc(c.problems, func(p Problem) bool { return p.Breaks(path...) })
}

// problem points at the value under path or, when it is missing, at the object that lacks it.
func (c *Config) problem(severity Severity, rule string, path []string, message, fix string) Problem {
	present := path
	for len(present) > 0 && c.root.at(present...).raw == nil {
		present = present[:len(present)-1]
	}
	p := c.problemAt(c.root.at(present...).offset, rule, message, fix)
	p.Severity, p.path = severity, path
	return p
}

func (c *Config) problemAt(offset int, rule, message, fix string) Problem {
	before := c.source[:offset]
	return Problem{
		File:     c.Path,
		Line:     strings.Count(before, "\n") + 1,
		Column:   utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Severity: Error, Rule: rule, Message: message, Fix: fix,
	}
}
