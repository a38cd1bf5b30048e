// Package text handles text that comes from outside: files as people save them,
// output that must not drive a terminal, and mistyped names.
package text

import (
	"bytes"
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary reports bytes that are not text in any supported encoding.
var ErrBinary = errors.New("it holds NUL bytes, so it is not text")

// Decode returns the text of a file as UTF-8 with LF line ends and no byte order mark.
// It reads UTF-8, UTF-16 of either byte order, and Windows-1252.
func Decode(data []byte) (string, error) {
	if enc := encodingOf(data); enc != nil {
		var err error
		if data, err = enc.NewDecoder().Bytes(data); err != nil {
			return "", err
		}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", ErrBinary
	}
	return lineEnds(strings.TrimLeft(string(data), "\ufeff")), nil
}

// DecodeVerbatim is Decode for a text in which every character counts, such as a patch: CRs and NULs stay.
// It reads UTF-16 and UTF-8. A byte that is neither becomes U+FFFD, and changes nothing around it.
func DecodeVerbatim(data []byte) string {
	decoded, _ := cmp.Or(utf16Of(data), unicode.UTF8).NewDecoder().Bytes(data) // these replace what they cannot read
	return strings.TrimPrefix(string(decoded), "\ufeff")
}

// encodingOf returns nil for UTF-8.
func encodingOf(data []byte) encoding.Encoding {
	if enc := utf16Of(data); enc != nil || utf8.Valid(data) {
		return enc
	}
	return charmap.Windows1252
}

func utf16Of(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), looksUTF16(data, 1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}), looksUTF16(data, 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// looksUTF16 recognises UTF-16 without a byte order mark: mostly printable ASCII,
// with the zero byte of each pair at offset high.
func looksUTF16(data []byte, high int) bool {
	if len(data) < 4 || len(data)%2 != 0 {
		return false
	}
	sample, ascii := data[:min(len(data), 512)], 0
	for i := 0; i < len(sample); i += 2 {
		if sample[i+high] != 0 {
			continue
		}
		if low := sample[i+1-high]; low < ' ' && low != '\t' && low != '\n' && low != '\r' {
			return false
		}
		ascii++
	}
	return ascii*2 > len(sample)*3/4
}

func lineEnds(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
