package runner

import (
	"fmt"
	"slices"
	"strings"

	"palabre/engine"
	"palabre/engine/journal"
)

// asContext gives the files that a stored run had, then one that tells what was said in it. A nil run gives none.
func (s *Stored) asContext() []engine.File {
	if s == nil {
		return nil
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
	return append(slices.Clone(s.Plan.Setup().Files), engine.File{Path: "run " + s.ID, Size: account.Len(), Content: account.String()})
}
