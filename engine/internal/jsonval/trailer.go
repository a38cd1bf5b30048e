package jsonval

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	fence = "```"
	// maxTrailerBytes bounds how much text a stream holds back.
	maxTrailerBytes = 16 << 10
)

// CutTrailer splits a reply into its prose and the JSON object that closes it. The object is
// nil when it is missing or does not fit. One that shares no field with the schema is left in
// the prose, since it is then an example and not a botched trailer.
func CutTrailer(reply string, schema *Schema) (prose string, trailer any) {
	body, fenced := strings.CutSuffix(trimEnd(reply), fence)
	body = trimEnd(body)
	start := closingObject(body)
	if start < 0 {
		return reply, nil
	}
	value, err := Decode([]byte(body[start:]))
	prose = body[:start]
	if err != nil || insideAnother(prose) || !setApart(prose) {
		return reply, nil
	}
	if schema.Check(value) == nil {
		trailer = value
	} else if !schema.sharesField(value) {
		return reply, nil
	}
	prose = trimEnd(prose)
	if opening := strings.LastIndex(prose, fence); fenced && opening >= 0 && opensJSON(prose[opening:]) {
		prose = trimEnd(prose[:opening])
	} else if fenced {
		prose += "\n" + fence
	}
	return prose, trailer
}

// setApart reports whether an object that follows this text is no part of a sentence or a quotation:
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
	return opensJSON(line) || unicode.Is(unicode.Sentence_Terminal, last)
}

// closingObject returns where the JSON object that ends s starts, or -1.
func closingObject(s string) int {
	if !strings.HasSuffix(s, "}") {
		return -1
	}
	for start := len(s); start > max(0, len(s)-maxTrailerBytes); {
		if start = strings.LastIndexByte(s[:start], '{'); start < 0 {
			break
		}
		if length, state := scan(s[start:]); state == complete && start+length == len(s) {
			return start
		}
	}
	return -1
}

func (s *Schema) sharesField(value any) bool {
	fields, _ := value.(map[string]any)
	for name := range fields {
		if s.compiled.Properties[name] != nil {
			return true
		}
	}
	return false
}

// opensJSON reports whether a line is the opening of a JSON code fence, or the start of one.
func opensJSON(line string) bool {
	const opening = fence + "json"
	return len(line) <= len(opening) && strings.EqualFold(line, opening[:len(line)])
}

func trimEnd(s string) string { return strings.TrimRightFunc(s, unicode.IsSpace) }

// A TrailerFilter passes streamed text on, but holds back whatever may yet prove to be the trailer.
type TrailerFilter struct{ held string }

// Next returns the text that is now known to be prose.
func (f *TrailerFilter) Next(piece string) string {
	s := f.held + piece
	cut := len(s)
	for i := max(0, len(s)-maxTrailerBytes); i < len(s); i++ {
		if (s[i] == '{' || s[i] == '`') && mayClose(s[i:]) {
			cut = i
			break
		}
	}
	prose := trimEnd(s[:cut])
	f.held = s[len(prose):]
	return prose
}

// mayClose reports whether s could grow into a trailer with nothing after it.
func mayClose(s string) bool {
	opening, _, hasObject := strings.Cut(s, "{")
	if !opensJSON(trimEnd(opening)) || !hasObject {
		return opensJSON(trimEnd(opening))
	}
	length, state := scan(s[len(opening):])
	return state == unfinished || state == complete && strings.HasPrefix(fence, strings.TrimSpace(s[len(opening)+length:]))
}
