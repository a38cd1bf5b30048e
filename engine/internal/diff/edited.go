package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file reads patches that were edited or cut out by hand.

// recount gives each hunk's header the number of lines that follow it, as `git apply --recount` does.
// It also returns the indexes of the headers that were wrong.
func recount(lines []string) (text string, wrong map[int]bool) {
	lines, wrong = slices.Clone(lines), map[int]bool{}
	for at, line := range lines {
		header := hunkRange().FindStringSubmatch(line)
		if header == nil {
			continue
		}
		fits := func(before, after int) bool {
			return cmp.Or(header[2], "1") == fmt.Sprint(before) && cmp.Or(header[4], "1") == fmt.Sprint(after)
		}
		if before, after := countRows(lines[at+1:], fits); !fits(before, after) {
			lines[at] = fmt.Sprintf("@@ -%s,%d +%s,%d @@%s", header[1], before, header[3], after, line[len(header[0]):])
			wrong[at] = true
		}
	}
	return strings.Join(lines, ""), wrong
}

// countRows counts the old and the new lines of the hunk that lines start with. Blank lines at its end count only if that fits.
func countRows(lines []string, fits func(before, after int) bool) (before, after int) {
	blanks := 0
	for i, line := range lines {
		if !strings.ContainsAny(line[:1], " +-\\\n") || startsFile(lines[i:]) || line == "-- \n" && fits(before, after) {
			break
		}
		if line == "\n" {
			blanks++
			continue
		}
		before, after, blanks = before+blanks, after+blanks, 0
		if line[0] == ' ' || line[0] == '-' {
			before++
		}
		if line[0] == ' ' || line[0] == '+' {
			after++
		}
	}
	for n := range blanks + 1 {
		if fits(before+n, after+n) {
			return before + n, after + n
		}
	}
	return before, after
}

// isFragment knows changed lines that were copied without the header of their file.
func isFragment(lines []string) bool {
	return slices.ContainsFunc(lines, isChangedLine) && !slices.ContainsFunc(lines, func(line string) bool {
		return strings.HasPrefix(line, "+++ ") || !strings.ContainsAny(line[:1], " +-\\\n") && !hunkRange().MatchString(line)
	})
}

// readFragment gives a fragment the headers that it lacks, and reads it as a file without a name.
func readFragment(lines []string) ([]File, error) {
	headers := []string{"--- x\n", "+++ x\n"}
	if !hunkRange().MatchString(lines[0]) {
		headers = append(headers, "@@ -1 +1 @@\n")
	}
	lines = slices.Concat(headers, lines)
	text, _ := recount(lines)
	files, err := read(text, &scanner{lines: lines, uncounted: -len(strings.Join(headers, ""))})
	for i := range files {
		files[i].Path, files[i].OldPath, files[i].Heading = "", "", "(a file without a name)"
	}
	return files, err
}
