package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"palabre/engine/text"
)

const maxInputBytes = 16 << 20

// NamesStdin reports whether a path on the command line means stdin.
func NamesStdin(path string) bool {
	return slices.Contains([]string{"-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"}, path)
}

// ReadFile returns the bytes of a file, or of stdin when the path names that.
func (t Terminal) ReadFile(ctx context.Context, path string) ([]byte, error) {
	data, err := ReadUntilCancelled(ctx, func() ([]byte, error) {
		from := t.In
		if !NamesStdin(path) {
			file, err := os.Open(path)
			if err != nil {
				return nil, err
			}
			defer file.Close()
			from = file
		}
		return io.ReadAll(io.LimitReader(from, maxInputBytes+1))
	})
	if len(data) > maxInputBytes {
		return nil, fmt.Errorf("cannot read %q: it is larger than %d MiB", path, maxInputBytes>>20)
	}
	return data, err
}

// ReadText is ReadFile for a text, however it was saved.
func (t Terminal) ReadText(ctx context.Context, path string) (string, error) {
	data, err := t.ReadFile(ctx, path)
	if err != nil {
		return "", err
	}
	content, err := text.Decode(data)
	if err != nil {
		return "", fmt.Errorf("cannot read %q: %w", path, err)
	}
	return content, nil
}

// ReadUntilCancelled gives up on a read once ctx is done. A pipe or a terminal can block for ever, and Ctrl+C must still work.
func ReadUntilCancelled(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, errors.New("cancelled")
	case err := <-done:
		return data, err
	}
}

// HasUnreadInput reports whether stdin is a pipe or a file that holds data now. It reads nothing, and never waits.
func (t Terminal) HasUnreadInput() bool {
	file, ok := t.In.(*os.File)
	if !ok {
		return false
	}
	switch info, err := file.Stat(); {
	case err != nil:
		return false
	case info.Mode().IsRegular():
		offset, err := file.Seek(0, io.SeekCurrent)
		return err == nil && offset < info.Size()
	default:
		return info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 && pipeHasData(file)
	}
}
