package contextfiles

import (
	"context"
	"io"
	"io/fs"
	"os"

	"palabre/cmd/internal/terminal"
)

// addNamed takes an entry of --files: a file or, where pipes are allowed, stdin or another pipe.
func (l *loader) addNamed(ctx context.Context, name string) *Skip {
	p := l.locate(name)
	if l.stdin == nil {
		return l.addFile(p)
	}
	if terminal.NamesStdin(name) {
		return l.addPipe(ctx, "stdin", place{real: "-"}, func(limit int64) ([]byte, error) { return io.ReadAll(io.LimitReader(l.stdin, limit)) })
	}
	if info, err := os.Stat(p.path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return l.addFile(p)
	}
	return l.addPipe(ctx, name, p, func(limit int64) ([]byte, error) { return readAtMost(p.path, limit) })
}

// addPipe refuses an empty one, which mostly means that the command before it has failed.
func (l *loader) addPipe(ctx context.Context, name string, p place, read func(limit int64) ([]byte, error)) *Skip {
	if l.seen[p.real] {
		return nil
	}
	l.seen[p.real] = true
	data, err := terminal.ReadUntilCancelled(ctx, func() ([]byte, error) { return read(l.limits.MaxFileBytes + 1) })
	switch {
	case err != nil:
		return l.failure(p, err)
	case len(data) == 0:
		return l.skip(p, emptyPipe)
	}
	file, skip := l.decode(p, data)
	if skip == nil {
		file.Path = name
		l.keep(file)
	}
	return skip
}
