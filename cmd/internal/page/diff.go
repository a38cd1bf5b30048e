package page

import (
	"strings"

	"palabre/engine/text"
)

// A fileDiff is the part of a diff that is about one file.
type fileDiff struct {
	Path           string
	Added, Removed int
	Lines          []diffLine
}

type diffLine struct{ Class, Text string }

// fileDiffs splits what git prints. Of a file's header it keeps what the path does not say, such as a new mode.
func fileDiffs(diff string) (files []*fileDiff) {
	file, inHunk := &fileDiff{}, false
	for line := range strings.Lines(diff) {
		line, class := text.Clean(strings.TrimSuffix(line, "\n")), ""
		switch paths, opens := strings.CutPrefix(line, "diff --git "); {
		case opens:
			file, inHunk = &fileDiff{Path: pathIn(paths)}, false
			files = append(files, file)
			continue
		case strings.HasPrefix(line, "@@"):
			class, inHunk = "hunk", true
		case !inHunk && (strings.HasPrefix(line, "index ") || strings.HasPrefix(line, "--- ") || strings.HasPrefix(line, "+++ ")):
			continue
		case !inHunk:
			class = "hunk"
		case strings.HasPrefix(line, "+"):
			class = "added"
			file.Added++
		case strings.HasPrefix(line, "-"):
			class = "removed"
			file.Removed++
		}
		file.Lines = append(file.Lines, diffLine{class, line})
	}
	return files
}

// pathIn shortens "a/x b/x" to "x", and leaves the two names of a rename as they are.
func pathIn(paths string) string {
	path := strings.TrimPrefix(paths[:len(paths)/2], "a/")
	if paths == "a/"+path+" b/"+path {
		return path
	}
	return paths
}
