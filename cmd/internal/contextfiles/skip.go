package contextfiles

import (
	"fmt"
	"strings"
)

// A Reason says in a few words why something was left out of the context.
type Reason string

const (
	notFound       Reason = "not found"
	isFolder       Reason = "a folder"
	notRegular     Reason = "not a regular file"
	emptyPipe      Reason = "empty"
	notText        Reason = "not text"
	unreadable     Reason = "unreadable"
	linkLoop       Reason = "symbolic link loop"
	overFileLimit  Reason = "over the file size limit"
	overTotalLimit Reason = "over the total size limit"
	likelySecret   Reason = "likely a secret"
	allIgnored     Reason = "all it holds is ignored"
)

// A Skip is a path that was left out.
type Skip struct {
	Path   string
	Reason Reason
	detail string
}

func (s Skip) String() string { return fmt.Sprintf("Context ignored (%s): %s", s.brief(), s.Path) }

func (s Skip) brief() string {
	if s.detail == "" {
		return string(s.Reason)
	}
	return string(s.Reason) + "; " + s.detail
}

// explain gives the way out too.
func (s Skip) explain(limits Limits) string {
	switch s.Reason {
	case isFolder:
		return "this is a folder; use --context for folders"
	case emptyPipe:
		return "it is empty; check the command that writes to it"
	case notText:
		return "it holds NUL bytes, so it is not text; convert it or leave it out"
	case overFileLimit:
		return fmt.Sprintf("too large: the limit is %d bytes a file; give an excerpt, or raise context.maxFileBytes in the config", limits.MaxFileBytes)
	case overTotalLimit:
		return fmt.Sprintf("too large: the limit is %d bytes in total; give fewer files, or raise context.maxTotalBytes in the config", limits.MaxTotalBytes)
	}
	return s.brief()
}

// Warnings has one line for each skipped path, for programs.
func (c Context) Warnings() []string {
	warnings := make([]string, len(c.Skipped))
	for i, skip := range c.Skipped {
		warnings[i] = skip.String()
	}
	return warnings
}

// TerminalWarnings is Warnings while they are few, and otherwise one line that counts them by reason.
func (c Context) TerminalWarnings() []string {
	const few = 10
	if len(c.Skipped) <= few {
		return c.Warnings()
	}
	var firsts []Skip
	counts := map[Reason]int{}
	for _, skip := range c.Skipped {
		counts[skip.Reason]++
		if counts[skip.Reason] == 1 {
			firsts = append(firsts, skip)
		}
	}
	parts := make([]string, len(firsts))
	for i, first := range firsts {
		example := first.Path
		if counts[first.Reason] > 1 {
			example += ", ..."
		}
		parts[i] = fmt.Sprintf("%d %s (%s)", counts[first.Reason], first.Reason, example)
	}
	return []string{fmt.Sprintf("Context ignored %d paths: %s. `palabre context scan --json` lists them.",
		len(c.Skipped), strings.Join(parts, ", "))}
}
