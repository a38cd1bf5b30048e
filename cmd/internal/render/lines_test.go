package render

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestLinesEndAtLFAndCRAndBoth(t *testing.T) {
	const input = "one\ntwo\r\nthree\rfour\r\rfive"
	for _, in := range []io.Reader{strings.NewReader(input), iotest.OneByteReader(strings.NewReader(input))} {
		var got []string
		lines := NewLines(in)
		for line, err := lines.next(); err == nil; line, err = lines.next() {
			got = append(got, line)
		}
		if want := strings.Fields(input); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
