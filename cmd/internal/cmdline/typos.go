package cmdline

import (
	"fmt"
	"os"
	"strings"

	"github.com/agnivade/levenshtein"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
	"palabre/engine/text"
)

// This file keeps a slip on the command line from becoming the subject of a paid run.

func (r Reader) refuseCommandTypo(word string) error {
	if len(word) < 3 || len(word) > 40 || strings.ContainsAny(word, " \t\n") {
		return nil
	}
	names := append(catalog.Names(r.Project.Catalog().Modes()), "help")
	for _, command := range r.Model.Children {
		names = append(append(names, command.Name), command.Aliases...)
	}
	meant, distance := "", 3
	for _, name := range names {
		d := levenshtein.ComputeDistance(strings.ToLower(word), name)
		// A command that came after the first release takes fewer of the words that subjects began with: "return" is no slip for "rerun".
		isLater := findCommand(r.Model.Node, name) != nil && !catalog.IsReleased(name)
		if name[0] == word[0] && d < distance && (d <= 1 || !isLater) {
			meant, distance = name, d
		}
	}
	if meant == "" {
		return nil
	}
	return fmt.Errorf("there is no command %q; did you mean %q? To use it as a subject, put it after --%s", word, meant, engine.Subject)
}

// CheckSubject refuses a run whose subject is probably a mistake. presets are the names that a preset could have.
func (l *Line) CheckSubject(presets []string) error {
	bySubjectFlag := l.Given(engine.Subject)
	if len(l.Words) == 0 {
		if bySubjectFlag {
			return nil
		}
		return l.refuseSwallowedSubject()
	}
	first := l.Words[0]
	if l.Preset != nil || strings.ContainsAny(first, " \t\n") {
		return nil
	}
	// A mistyped preset is one word that stands before a whole subject, or is spelt like a pair.
	beforeSubject := bySubjectFlag || len(l.Words) == 2 && strings.Contains(l.Words[1], " ")
	near, paired := text.Closest(first, presets) != "", strings.Contains(first, "-")
	if beforeSubject && (near || paired) || near && paired {
		return fmt.Errorf("there is no preset %q; %s", first, text.Hint(first, presets))
	}
	if l.Word == "" && l.Value("mode") == "" && len(l.Words) == 1 && !bySubjectFlag {
		return fmt.Errorf("%q is no command, mode or preset; to use one word as the subject, write: palabre run %[1]s", first)
	}
	return nil
}

// SubjectError explains `palabre triage issues.json`, for a mode that has no subject and takes its file by a flag.
func SubjectError(mode *engine.Mode, subject string) error {
	var flags []string
	for _, in := range mode.Inputs() {
		if in.Flags != nil {
			flags = append(flags, "--"+in.Flags[0])
		}
	}
	advice := "leave it out"
	if flags != nil {
		advice = "give its inputs with " + strings.Join(flags, ", ")
	}
	return fmt.Errorf("mode %q takes no subject, so %.60q has no place; %s", mode.Name(), subject, advice)
}

// refuseSwallowedSubject explains `--files a.go "Is this right?"`, where the list takes the subject too.
func (l *Line) refuseSwallowedSubject() error {
	for _, flag := range l.Flags {
		if flag.Flag == nil || arityOf(flag.Flag) != takesAll || len(flag.Values) == 0 {
			continue
		}
		if last := flag.Values[len(flag.Values)-1]; strings.Contains(last, " ") {
			if _, err := os.Stat(last); err != nil {
				return fmt.Errorf("%q was read as part of the list before it; put the subject first, or after --subject", last)
			}
		}
	}
	return nil
}

// StrayWord returns the word of a line such as `palabre teamdebate "a subject"`, which may have been meant as a mode, or "".
// Scripts may write a subject that way, so it is not refused.
func (l *Line) StrayWord() string {
	namesRun := l.Word != "" || l.Preset != nil || l.Value("mode") != ""
	if namesRun || len(l.Words) != 2 || strings.Contains(l.Words[0], " ") || !strings.Contains(l.Words[1], " ") {
		return ""
	}
	return l.Words[0]
}
