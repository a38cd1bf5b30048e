package reasoning

import "strings"

// maxLineBytes bounds what a Filter buffers. A longer line is read in parts, which affects only the preview.
const maxLineBytes = 64 << 10

// A Filter is Strip for a reply that comes in pieces. It cannot take back
// what it passed on before a closing tag that nothing had opened.
type Filter struct {
	scanner scanner
	// line is the line under way, of which sent bytes have been passed on.
	line    strings.Builder
	sent    int
	started bool
}

// Inside reports whether the model is reasoning.
func (f *Filter) Inside() bool { return f.scanner.inside }

// Next returns the text that is now known to be the answer.
func (f *Filter) Next(piece string) string {
	var out strings.Builder
	for part := range strings.Lines(piece) {
		f.line.WriteString(part)
		if strings.HasSuffix(part, "\n") || f.line.Len() > maxLineBytes {
			out.WriteString(f.endLine())
		} else if !f.scanner.inside {
			out.WriteString(f.untilTag())
		}
	}
	visible := out.String()
	if !f.started {
		visible = strings.TrimLeft(visible, " \t\n")
		f.started = visible != ""
	}
	return visible
}

func (f *Filter) endLine() string {
	visible, restart := f.scanner.line(f.line.String())
	if !restart {
		visible = visible[f.sent:]
	}
	f.line.Reset()
	f.sent = 0
	return visible
}

// untilTag returns the line up to a possible tag. The rest waits, since a tag can be judged only with its whole line.
func (f *Filter) untilTag() string {
	rest := f.line.String()[f.sent:]
	if at, _ := search(rest, true); at >= 0 {
		rest = rest[:at]
	}
	f.sent += len(rest)
	return rest
}
