package cmdline

import (
	"fmt"
	"slices"
	"strings"

	"palabre/cmd/internal/terminal"
	"palabre/engine"
)

// StdinReaders names the flags of a run's line that read stdin, each once.
func (l *Line) StdinReaders() (names []string) {
	for _, given := range l.Flags {
		if given.Flag == nil || slices.Contains(names, "--"+given.Name) {
			continue
		}
		takesPath := given.Name == "files" || slices.Contains(l.fileFlags(), given.Name)
		if takesPath && slices.ContainsFunc(given.Values, terminal.NamesStdin) || given.Name == engine.Subject && slices.Contains(given.Values, "-") {
			names = append(names, "--"+given.Name)
		}
	}
	return names
}

// StdinHint says how a run of the line's mode can be given stdin. Its first input that reads a file is taken for its main one.
func (l *Line) StdinHint() string {
	if own := l.fileFlags(); own != nil {
		return "--" + own[0] + " -, or as mere context with --files -"
	}
	return "--files -"
}

// fileFlags names the mode's own flags that read a file.
func (l *Line) fileFlags() (names []string) {
	for _, in := range l.Mode.Inputs() {
		if in.FromFile && in.Flags != nil {
			names = append(names, in.Flags[0])
		}
	}
	return names
}

// checkStdin goes before any flag has read it.
func (l *Line) checkStdin() {
	if readers := l.StdinReaders(); len(readers) > 1 {
		l.fail(fmt.Errorf("%s would each read stdin, and only one can; give the other a file", strings.Join(readers, " and ")))
	}
}
