// Package mdlimit keeps costly Markdown from the parser.
package mdlimit

import "strings"

// TooIntricate spots a model that has run amok: parsing Markdown takes time by the square of a line's marks.
func TooIntricate(source string) bool {
	const mostMarks = 2000
	for line := range strings.Lines(source) {
		marks := 0
		for _, mark := range "[]<>*_~-+`.)" {
			marks += strings.Count(line, string(mark))
		}
		if marks > mostMarks {
			return true
		}
	}
	return false
}
