package text

import "strings"

// CostlyMarkdown reports whether parsing source as Markdown would take far too much time or memory.
// Time grows by the square of the marks on a line, and each line or mark takes hundreds of bytes.
func CostlyMarkdown(source string) bool {
	const mostInLine, mostInAll = 2000, 100_000
	total := 0
	for line := range strings.Lines(source) {
		marks := 0
		for _, mark := range "[]<>*_~-+`.)" {
			marks += strings.Count(line, string(mark))
		}
		total += 1 + marks + strings.Count(line, "|")
		if marks > mostInLine || total > mostInAll {
			return true
		}
	}
	return false
}
