// Package reasoning takes a model's thinking out of its reply. Models that have no channel
// for it write it between tags, and a chat template may have opened the first tag for them.
package reasoning

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Strip returns the reply without its reasoning. unfinished is true when the reply ends inside some.
// A reply that has none is returned as it is.
func Strip(reply string) (answer string, unfinished bool) {
	if at, _ := nextTag(reply); at < 0 {
		return reply, false
	}
	var s scanner
	var kept strings.Builder
	for line := range strings.Lines(reply) {
		visible, restart := s.line(line)
		if restart {
			kept.Reset()
		}
		kept.WriteString(visible)
	}
	if kept.Len() == len(reply) {
		return reply, false
	}
	return strings.TrimSpace(kept.String()), s.inside
}

// A scanner reads a reply line by line.
type scanner struct {
	// begun is set once the answer has some text.
	begun  bool
	inside bool
	// fence opened the code block that is under way.
	fence string
}

// line returns what belongs to the answer. restart means that all earlier lines have turned out to be reasoning.
func (s *scanner) line(line string) (visible string, restart bool) {
	if !s.inside && s.inCode(line) {
		s.begun = true
		return line, false
	}
	var kept strings.Builder
	var quoting quotes
	// start is where the text since the last block begins. mentioned counts the opening tags in it.
	start, read, mentioned := 0, 0, 0
	for {
		at, tag := nextTag(line[read:])
		if at < 0 {
			break
		}
		at += read
		quoting.read(line[read:at])
		read = at + len(tag.text)
		before, after := line[start:at], line[read:]
		switch {
		case s.inside:
			if tag.opens || strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`") {
				continue
			}
			s.inside = false
		case quoting.open():
			continue
		case tag.opens && s.opens(before, after):
			kept.WriteString(before)
			s.inside = true
		case tag.opens:
			mentioned++
			continue
		case mentioned > 0:
			mentioned--
			continue
		case closes(before, after):
			kept.Reset()
			restart, s.begun = true, false
		default:
			continue
		}
		start, quoting, mentioned = read, quotes{}, 0
	}
	if !s.inside {
		kept.WriteString(line[start:])
		if start > 0 {
			s.fence = fenceOf(line[start:])
		}
	}
	s.begun = s.begun || !isBlank(kept.String())
	return kept.String(), restart
}

// inCode follows code fences, and reports whether the line is code or a quotation.
func (s *scanner) inCode(line string) bool {
	trimmed := strings.TrimSpace(line)
	if s.fence == "" {
		s.fence = fenceOf(line)
		indented := strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")
		return s.fence != "" || s.begun && indented || strings.HasPrefix(trimmed, ">")
	}
	rest := strings.TrimSpace(strings.TrimLeft(trimmed, s.fence[:1]))
	if at, _ := nextTag(rest); strings.HasPrefix(trimmed, s.fence) && (rest == "" || at == 0) {
		s.fence = ""
		return false
	}
	return true
}

// fenceOf returns the code fence that a line opens, or "".
func fenceOf(line string) string {
	line = strings.TrimLeft(line, " \t-*+.0123456789") // a list item can start with one
	for _, mark := range []string{"`", "~"} {
		info := strings.TrimLeft(line, mark)
		if length := len(line) - len(info); length >= 3 && !strings.Contains(info, "`") {
			return line[:length]
		}
	}
	return ""
}

// opens reports whether an opening tag starts reasoning, and is not just mentioned in a sentence.
func (s *scanner) opens(before, after string) bool {
	if !s.begun && isBlank(before) {
		return true
	}
	isSubject := strings.HasPrefix(after, " ") && !isBlank(after)
	return !isSubject && (isBlank(before) || endsStatement(before))
}

// closes does the same for a closing tag that nothing has opened.
func closes(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	glued := unicode.IsLetter(last) || unicode.IsDigit(last)
	return isBlank(before) || endsStatement(before) || glued || strings.HasPrefix(after, "{") || strings.HasPrefix(after, "[")
}

// endsStatement reports whether text ends with a sentence, a JSON value or a code block.
func endsStatement(text string) bool {
	text = strings.TrimRight(text, " \t")
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.Is(unicode.Sentence_Terminal, last) || last == '}' || last == ']' || strings.HasSuffix(text, "```")
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

// quotes follows the code spans and the double quotes of a line. The latter cover JSON strings.
type quotes struct {
	// backticks is the length of the run that opened a code span.
	backticks int
	double    bool
}

func (q *quotes) open() bool { return q.backticks > 0 || q.double }

func (q *quotes) read(text string) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && q.double:
			i++
		case c == '"' && q.backticks == 0:
			q.double = !q.double
		case c == '`' && !q.double:
			run := len(text[i:]) - len(strings.TrimLeft(text[i:], "`"))
			i += run - 1
			if q.backticks == run {
				q.backticks = 0
			} else if q.backticks == 0 && run < 3 {
				q.backticks = run
			}
		}
	}
}
