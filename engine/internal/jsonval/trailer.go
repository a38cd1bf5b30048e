package jsonval

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"palabre/engine/internal/lazy"
)

const (
	fence = "```"
	// maxTrailerBytes bounds how much text a stream holds back.
	maxTrailerBytes = 16 << 10
	// A trailer may be wrapped in at most this many marks, such as ** or a tag.
	maxWrappers = 4
)

// The patterns of the marks around a trailer.
const (
	openingMark = "`{3,8}(?i:json)?|``?|\\*{1,3}|_{1,3}|<[\\w-]{1,32}>"
	closingMark = "`{1,8}|\\*{1,3}|_{1,3}|</[\\w-]{1,32}>|\\."
)

var (
	lastOpening = lazy.Regexp(`(?:` + openingMark + `)$`)
	lastClosing = lazy.Regexp(`(?:` + closingMark + `)$`)
	// These two are for marks that have only begun to arrive.
	begunOpening = lazy.Regexp(`(?:<[\w-]{0,32}|` + "`{3,8}" + `(?i:j|js|jso))$`)
	begunClosing = lazy.Regexp(`</?[\w-]{0,32}$`)
)

// CutTrailer splits a reply into its prose and the JSON object that closes it. The object is
// nil when it is missing or does not fit. One that shares no field with the schema is left in
// the prose, since it is then an example and not an invalid trailer.
func CutTrailer(reply string, schema *Schema) (prose string, trailer any) {
	body, closings := cutClosings(reply)
	start := closingObject(body)
	if start < 0 || slices.ContainsFunc(closings, marksQuotation) {
		return reply, nil
	}
	value, err := Decode([]byte(body[start:]))
	prose, unmatched := cutOpenings(body[:start], closings)
	if err != nil || insideAnother(prose) || !setApart(prose) {
		return reply, nil
	}
	if endsSentence := slices.Contains(closings, "."); endsSentence && !startsLine(prose) {
		return reply, nil
	}
	if schema.Check(value) == nil && repeatedKey(body[start:]) == nil {
		trailer = value
	} else if !schema.sharesField(value) {
		return reply, nil
	}
	return trimEnd(prose) + unmatched, trailer
}

// cutClosings takes the marks off the end of a reply, and returns them with the innermost first.
func cutClosings(reply string) (body string, closings []string) {
	body = trimEnd(reply)
	for range maxWrappers {
		mark := lastMark(lastClosing(), body)
		if mark == "" {
			break
		}
		body = trimEnd(strings.TrimSuffix(body, mark))
		closings = slices.Insert(closings, 0, mark)
	}
	return body, closings
}

// cutOpenings removes the opening mark that matches each closing one. unmatched holds the closing marks that were opened earlier in the text.
func cutOpenings(before string, closings []string) (prose, unmatched string) {
	for _, closing := range closings {
		trimmed := trimEnd(before)
		opening := lastMark(lastOpening(), trimmed)
		switch {
		case closing == ".":
		case unmatched == "" && strings.TrimSuffix(strings.ToLower(opening), "json") == strings.ToLower(strings.Replace(closing, "/", "", 1)):
			before = strings.TrimSuffix(trimmed, opening)
		case strings.HasPrefix(closing, fence):
			unmatched += "\n" + closing
		default:
			unmatched += closing
		}
	}
	return before, unmatched
}

func lastMark(pattern *regexp.Regexp, s string) string {
	const longest = 40
	return pattern.FindString(s[max(0, len(s)-longest):])
}

func marksQuotation(closing string) bool {
	return slices.Contains([]string{"</blockquote>", "</q>", "</quote>", "</example>", "</del>", "</s>"}, strings.ToLower(closing))
}

// setApart reports whether an object that follows this text is not part of a sentence or a quotation:
// it starts a line, or follows a finished sentence or a label such as "Verdict:".
func setApart(before string) bool {
	line := strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:])
	plain := strings.TrimRight(line, "*_ ")
	switch {
	case strings.HasPrefix(line, ">"):
		return false
	case strings.HasSuffix(plain, ":"):
		return len(strings.Fields(plain)) <= 2
	}
	last, _ := utf8.DecodeLastRuneInString(plain)
	return line == "" || lastMark(lastOpening(), line) == line && line[0] == '`' || unicode.Is(unicode.Sentence_Terminal, last)
}

// closingObject returns where the JSON object that ends s starts, or -1.
func closingObject(s string) int {
	if !strings.HasSuffix(s, "}") {
		return -1
	}
	for start := len(s); start > max(0, len(s)-maxTrailerBytes); {
		start = strings.LastIndexByte(s[:start], '{')
		if start < 0 {
			break
		}
		if length, err := scan(s[start:]); err == nil && start+length == len(s) {
			return start
		}
	}
	return -1
}

func trimEnd(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) }

// A TrailerFilter passes streamed text on, but holds back whatever may yet prove to be the trailer.
type TrailerFilter struct{ held string }

// Next returns the text that is now known to be prose.
func (f *TrailerFilter) Next(piece string) string {
	s := f.held + piece
	prose := strings.TrimSuffix(s, lastMark(begunOpening(), s))
	for i := max(0, len(s)-maxTrailerBytes); i < len(s); i++ {
		if s[i] == '{' && mayClose(s[i:]) {
			prose = s[:i]
			break
		}
	}
	prose = trimEnd(prose)
	for range maxWrappers {
		mark := lastMark(lastOpening(), prose)
		if mark == "" {
			break
		}
		prose = trimEnd(strings.TrimSuffix(prose, mark))
	}
	f.held = s[len(prose):]
	return prose
}

// mayClose reports whether s, which starts with a brace, could grow into a trailer with nothing after it.
func mayClose(s string) bool {
	length, err := scan(s)
	if err != nil {
		return errors.Is(err, io.ErrUnexpectedEOF)
	}
	rest, _ := cutClosings(strings.TrimSuffix(s[length:], lastMark(begunClosing(), s[length:])))
	return rest == ""
}
