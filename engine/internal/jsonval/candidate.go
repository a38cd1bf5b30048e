package jsonval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A candidate is an object or a list in a text, or an attempt at one.
type candidate struct {
	start, end int

	value    any
	problems Problems
	rank     int

	// err is why an attempt is not valid JSON, and errorAt is where. placeholder is set when the error is at a placeholder such as "...".
	err         error
	errorAt     int
	placeholder bool
}

// How much a value looks like the answer.
const (
	unrelated = iota
	inSentence
	standsAlone
)

// candidates yields the outermost ones. It never goes back, so it takes linear time.
func (s search) candidates(yield func(*candidate) bool) {
	for start := 0; ; {
		skip := strings.IndexAny(s.text[start:], "{[")
		if skip < 0 {
			return
		}
		start += skip
		length, err := scan(s.text[start:])
		c := &candidate{start: start, end: start + length, err: err, errorAt: start + length}
		if err == nil {
			c.value, c.err = Decode([]byte(s.text[start:c.end]))
		}
		switch rest := s.text[c.errorAt:]; {
		case c.err == nil && !insideAnother(s.text[:start]):
			s.rank(c)
		case c.err == nil && s.strict && (s.schema.sharesField(c.value) || s.schema.fields[keyBefore(s.text[:start])]):
			c.err = errors.New("it follows a key or a bracket of some JSON that has no start")
		case c.err != nil && s.looksLikeAnswer(start):
			c.placeholder = strings.HasPrefix(rest, "...") || strings.HasPrefix(rest, "…") || strings.HasPrefix(rest, "<")
			c.end = start + extent(s.text[start:])
		default:
			start = c.end
			continue
		}
		if !yield(c) {
			return
		}
		start = c.end
	}
}

func (s search) rank(c *candidate) {
	c.problems = s.schema.Check(c.value)
	switch {
	case c.problems != nil && !s.schema.sharesField(c.value):
		c.rank = unrelated
	case startsLine(s.text[:c.start]):
		c.rank = standsAlone
	default:
		c.rank = inSentence
	}
}

// looksLikeAnswer reports whether the bracket at start was meant to open the answer, and is not part of prose or code.
func (s search) looksLikeAnswer(start int) bool {
	inside := strings.TrimLeftFunc(s.text[start+1:], unicode.IsSpace)
	switch {
	case inside == "":
		return s.strict
	case s.text[start] == '[':
		opensStringOrObject := inside[0] == '"' || inside[0] == '{'
		opensOtherItem := strings.ContainsRune("-0123456789['", rune(inside[0]))
		return s.schema.list && (opensStringOrObject || startsLine(s.text[:start]) && opensOtherItem)
	case inside[0] == '"' && s.strict:
		return true
	}
	// Other quotes, none at all, or a comment may come before the first key.
	if next := strings.IndexByte(inside, '{'); next >= 0 {
		inside = inside[:next]
	}
	beforeColon, _, hasKey := strings.Cut(inside, ":")
	words := strings.FieldsFunc(beforeColon, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Quotation_Mark, r) || r == '\\' })
	return hasKey && len(words) > 0 && !strings.Contains(beforeColon, "}") && s.schema.fields[words[len(words)-1]]
}

// extent returns the length of the broken value that s starts with: up to its closing bracket, or else all of s.
func extent(s string) int {
	depth, quoted := 0, false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '\n':
			quoted = false // a stray quote must not hide the lines that follow
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth == 0 {
			return i + 1
		}
	}
	return len(s)
}

// describe says what is wrong with a broken candidate, and where.
func (s search) describe(c *candidate) string {
	if _, syntax := errors.AsType[*json.SyntaxError](c.err); syntax {
		const reach = 30
		near := strings.ToValidUTF8(s.text[max(c.start, c.errorAt-reach):min(len(s.text), c.errorAt+reach)], "")
		return fmt.Sprintf("the JSON is not valid at %s: %v, near `%s`", s.place(c.errorAt), c.err, strings.Join(strings.Fields(near), " "))
	}
	if errors.Is(c.err, io.ErrUnexpectedEOF) {
		return fmt.Sprintf("the JSON that starts at %s is unfinished: it ends at %s with a string or a bracket still open", s.place(c.start), s.place(len(s.text)))
	}
	return fmt.Sprintf("the JSON that starts at %s cannot be used: %v", s.place(c.start), c.err)
}

func (s search) place(offset int) string {
	before := s.text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", strings.Count(before, "\n")+1, utf8.RuneCountInString(line)+1)
}

// startsLine and insideAnother judge a value by the text before it.
func startsLine(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\r")
}

func insideAnother(before string) bool {
	before = trimEnd(before)
	return strings.HasSuffix(before, `":`) || strings.HasSuffix(before, "[")
}

// keyBefore returns the key that a text ends with, or "".
func keyBefore(before string) string {
	before, isKey := strings.CutSuffix(trimEnd(before), `":`)
	if !isKey {
		return ""
	}
	return before[strings.LastIndexByte(before, '"')+1:]
}

// scan reads the JSON value that s starts with, and returns how far it got.
// The error is a *json.SyntaxError, or io.ErrUnexpectedEOF when s ends first.
func scan(s string) (length int, err error) {
	var raw json.RawMessage
	if err = json.NewDecoder(strings.NewReader(s)).Decode(&raw); err == nil {
		return len(raw), nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return max(1, int(syntax.Offset)-1), err
	}
	return len(s), io.ErrUnexpectedEOF
}

// repeatedKey refuses valid JSON in which an object has a key twice, since decoding would keep only the last.
func repeatedKey(source string) Problems {
	decoder := json.NewDecoder(strings.NewReader(source))
	decoder.UseNumber()
	var readValue func() Problems
	readValue = func() Problems {
		opening, _ := decoder.Token() // the source has been decoded before
		if _, nests := opening.(json.Delim); !nests {
			return nil
		}
		for seen := map[json.Token]bool{}; decoder.More(); {
			if opening == json.Delim('{') {
				key, _ := decoder.Token()
				if seen[key] {
					return Problems{{Message: fmt.Sprintf("an object has the key %.80q twice", key)}}
				}
				seen[key] = true
			}
			if problems := readValue(); problems != nil {
				return problems
			}
		}
		_, _ = decoder.Token()
		return nil
	}
	return readValue()
}
