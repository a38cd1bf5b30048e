// Package lines splits what a program or a server sends, as it arrives.
package lines

import "bytes"

// A Writer hands each line, without its end, to a function.
type Writer struct {
	Each    func(line []byte) error
	pending []byte
}

func (w *Writer) Write(p []byte) (int, error) {
	for rest := p; ; {
		line, after, complete := bytes.Cut(rest, []byte("\n"))
		w.pending = append(w.pending, line...)
		rest = after
		if !complete {
			return len(p), nil
		}
		if err := w.Flush(); err != nil {
			return 0, err
		}
	}
}

// Flush hands over a last line that has no end. Blank lines are skipped.
func (w *Writer) Flush() error {
	line := bytes.TrimSpace(w.pending)
	w.pending = w.pending[:0]
	if len(line) == 0 {
		return nil
	}
	return w.Each(line)
}
