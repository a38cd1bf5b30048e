package render

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"palabre/engine"
	"palabre/engine/text"
)

const maxLineBytes = 16 << 20

// Lines answers gates from a stream, a command a line. It reads only when a gate asks.
type Lines struct {
	in      io.Reader
	scanner *bufio.Scanner
}

// NewLines reads commands from in.
func NewLines(in io.Reader) *Lines { return &Lines{in: in} }

// Wait implements Console. Blank lines are passed over.
func (l *Lines) Wait(ctx context.Context, gate *engine.Gate) (engine.Command, error) {
	type result struct {
		line string
		err  error
	}
	read := make(chan result, 1)
	go func() {
		line, err := l.next()
		read <- result{line, err}
	}()
	select {
	case <-ctx.Done():
		return engine.Command{}, ctx.Err()
	case r := <-read:
		if r.err != nil {
			return engine.Command{}, r.err
		}
		return gate.Parse(r.line)
	}
}

func (l *Lines) next() (string, error) {
	if l.scanner == nil {
		l.scanner = bufio.NewScanner(asUTF8(bufio.NewReader(l.in)))
		l.scanner.Buffer(nil, maxLineBytes)
		l.scanner.Split(atAnyLineEnd)
	}
	for l.scanner.Scan() {
		line, err := text.Decode(l.scanner.Bytes())
		if err != nil {
			return "", &engine.Refusal{Kind: "invalid-arguments", Message: "a line was not sent: " + err.Error()}
		}
		if strings.TrimSpace(line) != "" {
			return line, nil
		}
	}
	if err := l.scanner.Err(); err != nil {
		return "", fmt.Errorf("cannot read the next command (a line may take %d MiB): %w", maxLineBytes>>20, err)
	}
	return "", io.EOF
}

// atAnyLineEnd ends a line at CR too. CRLF then leaves a blank line, which is passed over.
func atAnyLineEnd(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if before, _, found := bytes.Cut(data, []byte("\r")); found && !bytes.Contains(before, []byte("\n")) {
		return len(before) + 1, before, nil
	}
	return bufio.ScanLines(data, atEOF)
}

// asUTF8 converts UTF-16, as Windows PowerShell pipes it, before the stream is cut into lines.
func asUTF8(in *bufio.Reader) io.Reader {
	start, _ := in.Peek(2) // a shorter stream is not UTF-16
	order := unicode.LittleEndian
	switch zero := bytes.IndexByte(start, 0); {
	case string(start) == "\xfe\xff", zero == 0:
		order = unicode.BigEndian
	case string(start) != "\xff\xfe" && zero != 1:
		return in
	}
	return transform.NewReader(in, unicode.UTF16(order, unicode.UseBOM).NewDecoder())
}
