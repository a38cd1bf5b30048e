package text

import "strings"

// CostlyMarkdown reports whether parsing source as Markdown would take far too much time or memory.
// Time is quadratic in the number of marks on a line, and each line or mark takes hundreds of bytes.
func CostlyMarkdown(source string) bool {
	const maxPerLine, maxTotal = 2000, 100_000
	total := 0
	for line := range strings.Lines(source) {
		marks := 0
		for _, mark := range "[]<>*_~-+`.)" {
			marks += strings.Count(line, string(mark))
		}
		total += 1 + marks + strings.Count(line, "|")
		if marks > maxPerLine || total > maxTotal {
			return true
		}
	}
	return false
}
