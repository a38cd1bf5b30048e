package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean removes escape sequences and control characters other than tab and newline,
// and turns CR and CRLF into LF. The result is safe to print on a terminal.
func Clean(s string) string {
	if !strings.ContainsFunc(s, needsCleaning) {
		return s // most text, and a long reply is not copied
	}
	var c Cleaner
	return c.Next(s)
}

func needsCleaning(r rune) bool {
	return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t'
}

// A Cleaner does what Clean does to text that arrives in pieces, which may cut
// an escape sequence or a character in two. The zero value is ready to use.
type Cleaner struct {
	state   cleanState
	afterCR bool
	partial string
}

type cleanState int

const (
	inText   cleanState = iota
	inEscape            // after ESC
	inCSI               // after ESC [, until a final byte
	inString            // after ESC ] or a similar opener, until BEL or ESC \
)

const (
	bell   = '\a'
	escape = '\x1b'
)

// Next returns the clean text of the next piece.
func (c *Cleaner) Next(piece string) string {
	s := c.partial + piece
	c.partial = ""
	var out strings.Builder
	out.Grow(len(s))
	for i, r := range s {
		if r == utf8.RuneError && !utf8.FullRuneInString(s[i:]) {
			c.partial = s[i:]
			break
		}
		afterCR := c.afterCR
		c.afterCR = r == '\r'
		switch {
		case r == escape:
			c.state = inEscape
		case r == '\r' || r == '\n':
			// A sequence that is never closed must not swallow the rest of a reply.
			c.state = inText
			if r == '\r' || !afterCR {
				out.WriteByte('\n')
			}
		case c.state != inText:
			c.state = c.state.after(r)
		case r == '\t' || !unicode.IsControl(r):
			out.WriteRune(r)
		}
	}
	return out.String()
}

func (s cleanState) after(r rune) cleanState {
	switch {
	case s == inEscape && r == '[':
		return inCSI
	case s == inEscape && strings.ContainsRune("]PX^_", r):
		return inString
	case s == inEscape && r >= ' ' && r <= '/',
		s == inCSI && r >= ' ' && r <= '?',
		s == inString && r != bell:
		return s
	}
	return inText
}
