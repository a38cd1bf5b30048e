package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"slices"
)

const (
	chunkSize = 256 << 10
	// maxLine bounds memory. Longer lines hold images or tool output, never a relayed message, and are skipped.
	maxLine = 16 << 20
	// wholeFile is the limit of a scan that reads the whole file.
	wholeFile = math.MaxInt64
)

// forward gives visit each line that starts in the first limit bytes of a file, until it returns false.
// A line is valid only during the call.
func forward(path string, limit int64, visit func(line []byte) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 32<<10)
	var line []byte
	for start, read := int64(0), int64(0); start < limit; {
		piece, err := reader.ReadSlice('\n')
		read += int64(len(piece))
		if read-start <= maxLine {
			line = append(line, piece...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err != nil && !errors.Is(err, io.EOF):
			return err
		case read-start <= maxLine && len(line) > 0 && !visit(line), err != nil:
			return nil
		}
		start = read
		line = line[:0]
	}
	return nil
}

// backward is forward from the other end. What a relay looks for was written last,
// so it is found at once however long the history is.
func backward(path string, limit int64, visit func(line []byte) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	buffer := make([]byte, min(size, chunkSize))
	var long []byte // for a line that is not inside one chunk
	lineEnd := size
	for chunkEnd := size; chunkEnd > 0 && size-chunkEnd < limit; {
		chunkStart := max(0, chunkEnd-chunkSize)
		chunk := buffer[:chunkEnd-chunkStart]
		if _, err := file.ReadAt(chunk, chunkStart); err != nil {
			return err
		}
		for rest := chunk; lineEnd >= 0; {
			newline := bytes.LastIndexByte(rest, '\n')
			if newline < 0 && chunkStart > 0 {
				break
			}
			line, lineStart := rest[newline+1:], chunkStart+int64(newline)+1
			if length := lineEnd - lineStart; length > maxLine {
				line = nil
			} else if lineEnd > chunkEnd {
				long = slices.Grow(long[:0], int(length))[:length]
				if _, err := file.ReadAt(long, lineStart); err != nil {
					return err
				}
				line = long
			}
			if len(line) > 0 && !visit(line) {
				return nil
			}
			rest = rest[:max(newline, 0)]
			lineEnd = lineStart - 1
		}
		chunkEnd = chunkStart
	}
	return nil
}

// A scan is forward or backward.
type scan func(path string, limit int64, visit func(line []byte) bool) error

// search returns the first record that match accepts, or nil. Only lines that hold
// needle are decoded, which is what makes a long history cheap to search.
func search[T any](direction scan, path string, limit int64, needle string, match func(*T) bool) (found *T, err error) {
	mark := []byte(needle)
	err = direction(path, limit, func(line []byte) bool {
		if bytes.Contains(line, mark) {
			if record := new(T); json.Unmarshal(line, record) == nil && match(record) {
				found = record
			}
		}
		return found == nil
	})
	return found, err
}
