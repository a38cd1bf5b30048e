package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"palabre/engine/internal/lazy"
)

const (
	gitHeader  = "diff --git "
	hunkHeader = "@@ -"
)

// A scanner follows the parser through the raw lines. The parser skips in silence what it does not know, and that may be a change.
type scanner struct {
	lines []string
	at    int
	files []File
	// miscounted holds the indexes of the hunk headers that the parser got corrected.
	miscounted map[int]bool
	// uncounted is the number of characters that no hunk's Size holds yet.
	uncounted int
	// announced is a file that svn or bzr has named, and whose header has not come.
	announced string
}

func (s *scanner) peek(ahead int) string {
	if s.at+ahead >= len(s.lines) {
		return ""
	}
	return s.lines[s.at+ahead]
}

func (s *scanner) next() string {
	line := s.peek(0)
	s.at++
	s.uncounted += utf8.RuneCountInString(line)
	return line
}

func (s *scanner) has(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.peek(0), prefix) })
}

func startsFile(lines []string) bool {
	return strings.HasPrefix(lines[0], gitHeader) ||
		len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") && hunkRange().MatchString(lines[2])
}

var hunkRange = lazy.Regexp(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// readFile goes to the end of the next file, which the parser has read as parsed.
func (s *scanner) readFile(parsed *gitdiff.File) error {
	if err := s.readGap(); err != nil {
		return err
	}
	s.announced = ""
	file := newFile(parsed, []string{s.peek(0), s.peek(1)})
	s.next()
	for s.has("--- ", "+++ ", "index ", "old ", "new ", "deleted ", "copy ", "rename ", "similarity ", "dissimilarity ") {
		s.next()
	}
	if parsed.IsBinary {
		s.next()
	}
	hunks := hunkWriter{file: &file}
	for _, fragment := range parsed.TextFragments {
		if !s.has(hunkHeader) {
			return fmt.Errorf("line %d: a hunk header is expected here", s.at+1)
		}
		file.Miscounted = file.Miscounted || s.miscounted[s.at]
		s.next()
		hunks.add(fragment, s.takeSize(), s.skipRows(len(fragment.Lines)))
	}
	if parsed.TextFragments == nil {
		hunks.addEmpty(s.takeSize())
	}
	s.files = append(s.files, file)
	return nil
}

func (s *scanner) takeSize() int {
	size := s.uncounted
	s.uncounted = 0
	return size
}

// skipRows passes the lines of a hunk and returns their sizes. "\ No newline" counts with the line before it.
func (s *scanner) skipRows(count int) []int {
	sizes := make([]int, count)
	for i := range sizes {
		for s.next(); s.has(`\ `); {
			s.next()
		}
		sizes[i] = s.takeSize()
	}
	return sizes
}

// These lines name a file whose change is not shown. One group of each holds its path.
var mentions = []struct {
	pattern func() *regexp.Regexp
	kind    Kind
}{
	{lazy.Regexp(`^(?:Binary files|Files) (?:(?:a/)?(.+) and /dev/null|.+ and (?:b/)?(.+)) differ$`), KindBinary},
	{lazy.Regexp(`^Binary file (.+) has changed$`), KindBinary},
	{lazy.Regexp(`^Submodule (.+?) (?:[0-9a-f]+\.\.|contains ).*$`), KindSubmodule},
	{lazy.Regexp(`^\* Unmerged path (.+)$`), KindUnmerged},
	{lazy.Regexp(`^Only in (.+)$`), KindUnshown},
	{lazy.Regexp(`^(?:Symbolic links .+ and (.+) differ|File .+ while file (.+) is a .+|Property changes on: (.+))$`), KindUnshown},
}

var (
	announcement = lazy.Regexp(`^(?:Index: (.+)|=== \w+ (?:file|symlink) (?:'.+' => )?'(.+)'.*)$`)
	// A commit's message and svn's properties may hold any line, until the next file.
	freeText = lazy.Regexp(`^(?:From \S+ .*\d{4}$|commit [0-9a-f]{7,}|# HG changeset patch|Property changes on: )`)
	// otherFormat marks the changes of a merge, of a context diff, and of diff without -u.
	otherFormat = lazy.Regexp(`^(?:diff --cc |diff --combined |@@|\*{15}$|\d+(?:,\d+)?[acd]\d+(?:,\d+)?$)`)
)

// readGap goes to the start of the next file, or to the end.
func (s *scanner) readGap() error {
	inFreeText := false
	for s.at < len(s.lines) && !startsFile(s.lines[s.at:]) {
		line := strings.TrimRight(s.next(), "\r\n")
		switch {
		case otherFormat().MatchString(line) && (!inFreeText || strings.HasPrefix(line, "diff ")):
			return fmt.Errorf("line %d: `%.40s` is no part of a unified diff", s.at, visible(line))
		case s.files != nil && !inFreeText && isChangedLine(line):
			return fmt.Errorf("line %d is a changed line outside any hunk", s.at)
		}
		s.readMention(line)
		inFreeText = inFreeText || freeText().MatchString(line)
	}
	if s.at >= len(s.lines) {
		s.addAnnounced()
	}
	return nil
}

// isChangedLine knows the line that starts a mail's signature, and the header of a file without hunks.
func isChangedLine(line string) bool {
	isMark := line == "-- " || line == "--" || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")
	return !isMark && (strings.HasPrefix(line, "+") || strings.HasPrefix(line, "-"))
}

func (s *scanner) readMention(line string) {
	if path := pathIn(announcement(), line); path != "" {
		s.addAnnounced()
		s.announced = path
	}
	for _, mention := range mentions {
		if path := pathIn(mention.pattern(), line); path != "" {
			if strings.HasPrefix(line, "Only in ") {
				path = strings.Replace(path, ": ", "/", 1)
			}
			if s.announced != path {
				s.addAnnounced()
			}
			s.files, s.announced = append(s.files, namedFile(unquoted(path), mention.kind)), ""
		}
	}
}

func (s *scanner) addAnnounced() {
	if s.announced != "" {
		s.files = append(s.files, namedFile(s.announced, KindUnshown))
	}
	s.announced = ""
}

func pathIn(pattern *regexp.Regexp, line string) string {
	if groups := pattern.FindStringSubmatch(line); groups != nil {
		return strings.Join(groups[1:], "")
	}
	return ""
}
