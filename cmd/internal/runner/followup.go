package runner

import (
	"fmt"
	"slices"
	"strings"

	"palabre/engine"
	"palabre/engine/journal"
)

// asContext gives the files that a stored run had, unless they are given anew, then an account of the run, then those given. s may be nil.
func (s *Stored) asContext(given []engine.File) []engine.File {
	if s == nil {
		return given
	}
	var account strings.Builder
	section := func(heading, body string) {
		if strings.TrimSpace(body) != "" {
			fmt.Fprintf(&account, "\n## %s\n\n%s\n", heading, strings.TrimSpace(body))
		}
	}
	standing := "ended as " + s.Outcome
	if s.Status != journal.Completed {
		standing = "has not finished, and stands at " + s.Outcome
	}
	fmt.Fprintf(&account, "# An earlier run of the mode %s, which %s\n", s.Plan.Mode().Name(), standing)
	section("Subject", s.Topic)
	for _, m := range s.Transcript {
		section(fmt.Sprintf("%s (%s), in phase %s", m.Agent, m.Role, m.Phase), m.Text)
	}
	answer, _ := s.Format("text") // a run that has not finished has none
	section("Its answer", answer)
	section("Notes", strings.Join(s.Notes, "\n"))
	if s.Work != nil {
		section("Its changes, on the git branch "+s.Work.Ref, s.Work.Diff)
	}
	earlier := slices.DeleteFunc(s.Plan.Setup().Files, func(file engine.File) bool {
		return file.Path != "stdin" && slices.ContainsFunc(given, func(other engine.File) bool { return other.Path == file.Path })
	})
	return slices.Concat(earlier, []engine.File{{Path: "run " + s.ID, Size: account.Len(), Content: account.String()}}, given)
}
