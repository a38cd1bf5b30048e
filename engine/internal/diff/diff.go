// Package diff reads a unified diff for agents. Every change in it ends up in a numbered hunk, in a file whose Kind says why it has none, or in an error.
package diff

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"palabre/engine/internal/lazy"
)

// A Kind says what a diff shows of a file. Only one of KindText has hunks.
type Kind string

// The kinds.
const (
	KindText      Kind = "text"
	KindBinary    Kind = "binary"
	KindSubmodule Kind = "submodule"
	KindLFS       Kind = "lfs"
	KindUnmerged  Kind = "unmerged"
	// KindUnshown is a file that the diff only names.
	KindUnshown Kind = "unshown"
)

// Kinds and Statuses list the values of those fields.
var (
	Kinds    = []string{string(KindText), string(KindBinary), string(KindSubmodule), string(KindLFS), string(KindUnmerged), string(KindUnshown)}
	Statuses = []string{statusAdded, statusModified, statusRemoved, statusRenamed, statusCopied}
)

const (
	statusAdded    = "added"
	statusModified = "modified"
	statusRemoved  = "removed"
	statusRenamed  = "renamed"
	statusCopied   = "copied"
)

// A File is the change of one file.
type File struct {
	// OldPath differs from Path only after a rename or a copy. Both are empty for changed lines that came without any header.
	Path, OldPath, Status string
	Kind                  Kind
	// Heading is the path and what has become of the file, on one line.
	Heading string
	// Garbled says that its path or its lines hold U+FFFD, which stands for bytes that were not UTF-8. Masked says that a private key was taken out.
	Garbled, Masked bool
	// Miscounted says that a hunk has more or fewer lines than its header states, so the diff may be cut short.
	Miscounted bool
	// Hunks has one without lines for a change that has none, such as a rename.
	Hunks []Hunk
}

// Parse returns the files of a diff. A blank one has none.
func Parse(text string) ([]File, error) {
	// An editor that trims lines leaves an unchanged empty line of a CRLF file as its line end alone.
	text = bareCRLF().ReplaceAllLiteralString(withoutSavedCRLF(text), "")
	lines := slices.Collect(strings.Lines(text))
	if isFragment(lines) {
		return readFragment(lines)
	}
	files, err := read(text, &scanner{lines: lines})
	if err != nil {
		recounted, wrong := recount(lines)
		files, err = read(recounted, &scanner{lines: lines, miscounted: wrong})
	}
	if err == nil && files == nil && strings.TrimSpace(text) != "" {
		err = errors.New("it holds no unified diff")
	}
	return files, err
}

func read(text string, s *scanner) ([]File, error) {
	// The library misses a marker or a header that ends the text without a line break.
	parsed, _, err := gitdiff.Parse(strings.NewReader(strings.TrimSuffix(text, "\n") + "\n"))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "gitdiff: "))
	}
	for _, file := range parsed {
		if err := s.readFile(file); err != nil {
			return nil, err
		}
	}
	if err := s.readGap(); err != nil {
		return nil, err
	}
	return s.files, nil
}

var bareCRLF = lazy.Regexp(`(?m)^\r$`)

// withoutSavedCRLF undoes the conversion of a whole diff to CRLF, which shows in its headers. Any other CR is part of the change.
func withoutSavedCRLF(text string) string {
	for line := range strings.Lines(text) {
		isHeader := strings.HasPrefix(line, hunkHeader) || strings.HasPrefix(line, gitHeader)
		if isHeader && strings.HasSuffix(line, "\n") && !strings.HasSuffix(line, "\r\n") {
			return text
		}
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

const (
	modeSubmodule fs.FileMode = 0o160000
	modeSymlink   fs.FileMode = 0o120000
	modeRegular   fs.FileMode = 0o100644
)

// newFile describes a parsed file. header holds the raw lines that open it.
func newFile(parsed *gitdiff.File, header []string) File {
	f := File{Status: statusModified, Kind: KindText}
	f.OldPath, f.Path = pathsOf(parsed, header)
	f.Garbled = strings.ContainsRune(f.Path, unicode.ReplacementChar)
	switch {
	case parsed.IsNew:
		f.Status = statusAdded
	case parsed.IsDelete:
		f.Status = statusRemoved
	case parsed.IsRename:
		f.Status = statusRenamed
	case parsed.IsCopy:
		f.Status = statusCopied
	}
	switch {
	case parsed.OldMode == modeSubmodule || parsed.NewMode == modeSubmodule || isDirtySubmodule(parsed):
		f.Kind = KindSubmodule
	case parsed.IsBinary || looksBinary(parsed.TextFragments):
		f.Kind = KindBinary
	case isLFSPointer(parsed.TextFragments):
		f.Kind = KindLFS
	}
	f.Heading = heading(f, parsed.OldMode, parsed.NewMode)
	return f
}

// namedFile is a file that the diff names without a header.
func namedFile(path string, kind Kind) File {
	path = strings.ToValidUTF8(path, "\uFFFD")
	f := File{Path: path, OldPath: path, Status: statusModified, Kind: kind}
	f.Heading = heading(f, 0, 0)
	return f
}

// pathsOf corrects the library, which always takes a folder off the names in git's headers, and never off any others.
func pathsOf(parsed *gitdiff.File, header []string) (before, after string) {
	before, after = parsed.OldName, parsed.NewName
	if before == "" || after == "" {
		before += after
		after = before
	}
	switch names, isGit := strings.CutPrefix(strings.TrimSuffix(header[0], "\n"), gitHeader); {
	case !isGit:
		before = strings.TrimRight(before, " ")
		if hasPrefixedName(header[0], "--- ", "a/") && hasPrefixedName(header[1], "+++ ", "b/") && len(before) > 2 {
			before = before[2:]
		}
		after = before
	case names == names[:len(names)/2]+" "+names[:len(names)/2]: // git diff --no-prefix
		before = unquoted(names[:len(names)/2])
		after = before
	}
	return strings.ToValidUTF8(before, "\uFFFD"), strings.ToValidUTF8(after, "\uFFFD")
}

func hasPrefixedName(line, mark, prefix string) bool {
	name := strings.TrimPrefix(strings.TrimPrefix(line, mark), `"`)
	return strings.HasPrefix(name, prefix) || strings.HasPrefix(name, "/dev/null")
}

// unquoted reads a name that git may have put in quotes.
func unquoted(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}

func heading(f File, oldMode, newMode fs.FileMode) string {
	facts := f.Status
	if f.OldPath != f.Path {
		facts += " from " + quoted(f.OldPath)
	}
	switch {
	case newMode == modeSymlink || newMode == 0 && oldMode == modeSymlink:
		facts += ", symbolic link"
	case oldMode != 0 && newMode != 0:
		facts += fmt.Sprintf(", mode %o to %o", uint32(oldMode), uint32(newMode))
	case newMode != 0 && newMode != modeRegular:
		facts += fmt.Sprintf(", mode %o", uint32(newMode))
	}
	return quoted(f.Path) + " (" + facts + ")"
}

func quoted(path string) string {
	if strings.ContainsFunc(path, isInvisible) {
		return strconv.Quote(path)
	}
	return path
}

// looksBinary judges what `git diff --text` has printed. One NUL is enough for git, and would let a source file hide.
func looksBinary(fragments []*gitdiff.TextFragment) bool {
	var size, controls int
	hasNUL := false
	for _, fragment := range fragments {
		for _, line := range fragment.Lines {
			size += len(line.Line)
			for _, b := range []byte(line.Line) {
				hasNUL = hasNUL || b == 0
				if b < ' ' && !strings.ContainsRune("\t\n\f\r\x1b", rune(b)) {
					controls++
				}
			}
		}
	}
	// Compressed data has about 8% of them.
	return hasNUL && controls > 16 && controls*100 > size*4
}

// isDirtySubmodule knows one whose commit has not moved, for which git prints no mode.
func isDirtySubmodule(parsed *gitdiff.File) bool {
	if parsed.OldMode != 0 || parsed.NewMode != 0 || len(parsed.TextFragments) != 1 {
		return false
	}
	return !slices.ContainsFunc(parsed.TextFragments[0].Lines, func(line gitdiff.Line) bool { return !strings.HasPrefix(line.Line, "Subproject commit ") })
}

func isLFSPointer(fragments []*gitdiff.TextFragment) bool {
	if len(fragments) != 1 || !strings.HasPrefix(fragments[0].Lines[0].Line, "version https://git-lfs.github.com/spec/") {
		return false
	}
	for _, line := range fragments[0].Lines {
		if words := strings.Fields(line.Line); len(words) != 2 || words[0] != "version" && words[0] != "oid" && words[0] != "size" {
			return false
		}
	}
	return true
}
