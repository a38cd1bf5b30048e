package render

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"palabre/engine"
)

// A Fact is one of the lines that end a run.
type Fact struct {
	Label, Text string
	// IsNextStep marks the command that the user is most likely to type now.
	IsNextStep bool
}

// WorkFacts say, from a done event, where the work of a run is and how to get it. A run without a workspace has none.
func WorkFacts(done engine.Event, french bool) (facts []Fact) {
	work := done.Work
	if work == nil {
		return nil
	}
	say := func(english, inFrench string) string { return inLanguage(french, english, inFrench) }
	if len(work.Files) == 0 {
		facts = []Fact{{Label: say("Changed: ", "Modifié : "), Text: say("no file", "aucun fichier")}}
	} else {
		facts = []Fact{
			{Label: say("Branch: ", "Branche : "), Text: work.Ref},
			{Label: say("Changed: ", "Modifié : "), Text: changedFiles(*work)},
			{Label: say("Read: ", "Lire : "), Text: "palabre show " + done.SessionID + " --format diff"},
			{Label: say("Apply: ", "Appliquer : "), Text: "palabre apply " + done.SessionID, IsNextStep: done.ExitCode == 0},
		}
	}
	const mostOthers = 8
	for _, other := range work.Others[:min(len(work.Others), mostOthers)] {
		what := say("an edit that was undone", "une modification annulée")
		if other.Commit != "" {
			what = fmt.Sprintf(say("%d file(s)", "%d fichier(s)"), len(other.Files))
		}
		command := fmt.Sprintf("palabre apply %s --from %s", done.SessionID, path.Base(other.Ref))
		facts = append(facts, Fact{Label: fmt.Sprintf(say("Kept apart, %s: ", "Conservé à part, %s : "), what), Text: command})
	}
	if len(work.Others) > mostOthers {
		facts = append(facts, Fact{Label: say("All that is kept: ", "Tout ce qui est conservé : "), Text: "git for-each-ref refs/" + work.Ref})
	}
	return facts
}

// changedFiles names the first files of some work, with + before a new one and - before one that is removed.
func changedFiles(work engine.Work) string {
	const most = 12
	var names []string
	for _, file := range work.Files[:min(len(work.Files), most)] {
		mark := ""
		if slices.Contains(work.Added, file) {
			mark = "+"
		} else if slices.Contains(work.Removed, file) {
			mark = "-"
		}
		names = append(names, mark+FileName(file))
	}
	if len(work.Files) > most {
		names = append(names, fmt.Sprintf("… (%d)", len(work.Files)))
	}
	return strings.Join(names, ", ")
}

// FileName quotes a name that holds what a terminal would hide or act on.
func FileName(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(name)
	}
	return name
}
