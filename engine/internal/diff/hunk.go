package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"palabre/engine/internal/lazy"
	"palabre/engine/text"
)

// A Hunk is a stretch of changed lines with their context.
type Hunk struct {
	// Start and End are the lines that it shows of the new file, or of the old one if that is removed.
	Start, End int
	// Size is the number of characters that it takes in the diff, with the headers before it.
	Size int
	// Text has a row for each line: its number, its sign and its content.
	Text string
}

// maxHunkSize lets a long hunk, and a long line, be shared among prompts.
const maxHunkSize = 4000

// A hunkWriter adds hunks to a file.
type hunkWriter struct {
	file *File
	// open is the hunk under way, whose text is in rows.
	open Hunk
	rows strings.Builder
}

func (w *hunkWriter) addEmpty(size int) {
	if w.file.Kind == KindText {
		w.file.Hunks = append(w.file.Hunks, Hunk{Start: 1, End: 1, Size: size})
	}
}

func (w *hunkWriter) add(fragment *gitdiff.TextFragment, headerSize int, sizes []int) {
	if w.file.Kind != KindText {
		return
	}
	number, unnumbered := int(fragment.NewPosition), gitdiff.OpDelete
	if w.file.Status == statusRemoved {
		number, unnumbered = int(fragment.OldPosition), gitdiff.OpAdd
	}
	number = max(number, 1)
	w.open.Size = headerSize
	// git takes any earlier line that starts with a letter for the name of a function, a line of a key too.
	function := base64Line().ReplaceAllLiteralString(fragment.Comment, "")
	w.rows.WriteString(strings.TrimSpace("@@ "+visible(function)) + "\n")
	for i, content := range w.contents(fragment) {
		line, label := fragment.Lines[i], strconv.Itoa(number)
		if line.Op == unnumbered {
			label = strings.Repeat(" ", len(label))
		}
		w.addLine(number, label+line.Op.String(), content, sizes[i])
		if line.NoEOL() {
			w.rows.WriteString("\\ No newline at end of file\n")
		}
		if line.Op != unnumbered {
			w.open.End = number
			number++
		}
	}
	w.close()
}

var base64Line = lazy.Regexp(`^[A-Za-z0-9+/=]{16,}$`)

// contents returns the lines of a fragment without their line breaks, and without any private key.
func (w *hunkWriter) contents(fragment *gitdiff.TextFragment) []string {
	lines := make([]string, len(fragment.Lines))
	for i, line := range fragment.Lines {
		lines[i] = strings.TrimSuffix(line.Line, "\n")
	}
	joined, opening := strings.Join(lines, "\n"), ""
	// A hunk from the middle of a PEM file does not show what it is a part of.
	if strings.HasSuffix(w.file.Path, ".pem") && !strings.Contains(joined, "-----") {
		opening = "-----BEGIN PRIVATE KEY-----\n"
	}
	joined, masked := text.MaskPrivateKeys(opening + joined)
	joined = joined[len(opening):]
	w.file.Masked = w.file.Masked || masked
	w.file.Garbled = w.file.Garbled || strings.ContainsRune(joined, unicode.ReplacementChar)
	return strings.Split(joined, "\n")
}

// addLine writes one row or, for a long line, several.
func (w *hunkWriter) addLine(number int, label, content string, size int) {
	if len(content) <= maxHunkSize {
		w.addRow(number, label+visible(content), size)
		return
	}
	characters, continued := []rune(content), label[:len(label)-1]+"…"
	size -= len(characters)
	for part := range slices.Chunk(characters, maxHunkSize) {
		w.addRow(number, label+visible(string(part)), size+len(part))
		label, size = continued, 0
	}
}

func (w *hunkWriter) addRow(number int, row string, size int) {
	if w.open.Start > 0 && w.open.Size+size > maxHunkSize {
		w.close()
	}
	if w.open.Start == 0 {
		w.open.Start, w.open.End = number, number
	}
	w.open.Size += size
	w.rows.WriteString(row)
	w.rows.WriteByte('\n')
}

func (w *hunkWriter) close() {
	w.open.Text = w.rows.String()
	w.file.Hunks = append(w.file.Hunks, w.open)
	w.open = Hunk{}
	w.rows.Reset()
}

// isInvisible spares the joiners, which emoji and several scripts need.
func isInvisible(r rune) bool {
	if r <= unicode.MaxASCII {
		return r != '\t' && unicode.IsControl(r)
	}
	return r != '\u200c' && r != '\u200d' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

// visible spells out the characters that a reader would miss, or that could pass for the end of a row.
func visible(s string) string {
	if !strings.ContainsFunc(s, isInvisible) {
		return s
	}
	const controlPictures = '␀'
	var out strings.Builder
	for _, r := range s {
		switch {
		case !isInvisible(r):
			out.WriteRune(r)
		case r < ' ':
			out.WriteRune(controlPictures + r)
		default:
			fmt.Fprintf(&out, "<%U>", r)
		}
	}
	return out.String()
}
