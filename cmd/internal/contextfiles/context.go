// Package contextfiles reads the files that --files and --context give to agents.
package contextfiles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"palabre/engine/text"
)

// The default size limits, in bytes on disk.
const (
	DefaultMaxFileBytes  = 64 << 10
	DefaultMaxTotalBytes = 192 << 10
)

// Limits bound the context. A value that is not positive means the default.
// A config.Context converts to it.
type Limits struct {
	MaxFileBytes  int64
	MaxTotalBytes int64
}

// A File is one file of the context.
type File struct {
	// Path is relative to the current directory, with slashes.
	Path         string
	AbsolutePath string
	// Size is in bytes on disk.
	Size int64
	// Text is UTF-8 with LF line ends.
	Text string
}

// A Context is the files that agents are given, and those that were left out.
type Context struct {
	Files   []File
	Skipped []Skip
}

// Load reads files, where any fault is an error, then paths, where folders are walked
// and a fault only leaves the file out. Relative names start from dir.
func Load(ctx context.Context, dir string, files, paths []string, limits Limits) (Context, error) {
	return LoadWithPipes(ctx, dir, files, paths, limits, nil)
}

// LoadWithPipes also takes pipes among the files, and "-" for stdin. With a nil stdin it is Load.
func LoadWithPipes(ctx context.Context, dir string, files, paths []string, limits Limits, stdin io.Reader) (Context, error) {
	if limits.MaxFileBytes <= 0 {
		limits.MaxFileBytes = DefaultMaxFileBytes
	}
	if limits.MaxTotalBytes <= 0 {
		limits.MaxTotalBytes = DefaultMaxTotalBytes
	}
	l := loader{dir: dir, limits: limits, stdin: stdin, seen: map[string]bool{}}
	for _, name := range files {
		if skip := l.addNamed(ctx, name); skip != nil {
			return Context{}, fmt.Errorf("--files %s: %s", name, skip.explain(limits))
		}
	}
	for _, name := range paths {
		if name == "-" && stdin != nil {
			return Context{}, errors.New("--context takes files and folders; give stdin with --files -")
		}
		if err := l.addPath(ctx, l.locate(name)); err != nil {
			return Context{}, err
		}
	}
	return l.Context, nil
}

type loader struct {
	Context
	dir    string
	limits Limits
	stdin  io.Reader
	total  int64
	// seen holds real paths, so that a file is counted once whatever it is called.
	seen map[string]bool
}

// A place is a path as the user knows it, and the same with symbolic links resolved. Both are absolute.
type place struct{ path, real string }

func (p place) child(name string) place {
	return place{filepath.Join(p.path, name), filepath.Join(p.real, name)}
}

func (l *loader) locate(name string) place {
	path := filepath.Clean(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.dir, path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		resolved = path
	}
	return place{path, resolved}
}

func (l *loader) relative(p place) string {
	if rel, err := filepath.Rel(l.dir, p.path); err == nil {
		return filepath.ToSlash(rel)
	}
	return filepath.ToSlash(p.path)
}

// addFile takes a file that the user asked for by name, secret or not.
func (l *loader) addFile(p place) *Skip {
	if l.seen[p.real] {
		return nil
	}
	l.seen[p.real] = true
	file, skip := l.read(p)
	if skip == nil {
		l.keep(file)
	}
	return skip
}

// offerFile takes a file if it can, and otherwise notes why not.
func (l *loader) offerFile(p place) {
	if l.seen[p.real] {
		return
	}
	l.seen[p.real] = true
	switch file, skip := l.read(p); {
	case skip != nil:
		l.Skipped = append(l.Skipped, *skip)
	case text.IsSecretFile(p.real) || text.IsSecretFile(p.path) || holdsPrivateKey(file.Text):
		l.Skipped = append(l.Skipped, Skip{Path: file.Path, Reason: likelySecret, detail: "--files would send it"})
	default:
		l.keep(file)
	}
}

func (l *loader) keep(file File) {
	l.Files = append(l.Files, file)
	l.total += file.Size
}

// read opens nothing that is too big, so that a large tree costs one stat a file.
func (l *loader) read(p place) (File, *Skip) {
	info, err := os.Stat(p.path)
	switch {
	case err != nil:
		return File{}, l.failure(p, err)
	case info.IsDir():
		return File{}, l.skip(p, isFolder)
	case !info.Mode().IsRegular():
		return File{}, l.skip(p, notRegular)
	}
	if skip := l.oversized(p, info.Size()); skip != nil {
		return File{}, skip
	}
	data, err := readAtMost(p.path, l.limits.MaxFileBytes+1)
	if err != nil {
		return File{}, l.failure(p, err)
	}
	return l.decode(p, data)
}

// decode checks the size again, since a file may have grown and a pipe has none.
func (l *loader) decode(p place, data []byte) (File, *Skip) {
	if skip := l.oversized(p, int64(len(data))); skip != nil {
		return File{}, skip
	}
	content, err := text.Decode(data)
	if err != nil {
		return File{}, l.skip(p, notText)
	}
	return File{Path: l.relative(p), AbsolutePath: p.path, Size: int64(len(data)), Text: content}, nil
}

func (l *loader) oversized(p place, size int64) *Skip {
	switch {
	case size > l.limits.MaxFileBytes:
		return l.skip(p, overFileLimit)
	case l.total+size > l.limits.MaxTotalBytes:
		return l.skip(p, overTotalLimit)
	}
	return nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func (l *loader) skip(p place, reason Reason) *Skip {
	return &Skip{Path: l.relative(p), Reason: reason}
}

func (l *loader) failure(p place, err error) *Skip {
	if errors.Is(err, fs.ErrNotExist) {
		skip := l.skip(p, notFound)
		if near := nearestPath(p.path); near != "" {
			skip.detail = fmt.Sprintf("did you mean %q?", l.relative(place{path: near}))
		}
		return skip
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	skip := l.skip(p, unreadable)
	skip.detail = err.Error()
	return skip
}

// nearestPath returns the existing path that path is most likely a typo of, or "".
func nearestPath(path string) string {
	if _, err := os.Stat(path); err == nil {
		return path
	}
	parent := filepath.Dir(path)
	if parent == path {
		return ""
	}
	parent = nearestPath(parent)
	if parent == "" {
		return ""
	}
	entries, _ := os.ReadDir(parent) // with no entries there is no suggestion
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if name := text.Closest(filepath.Base(path), names); name != "" && filepath.Join(parent, name) != path {
		return filepath.Join(parent, name)
	}
	return ""
}

func holdsPrivateKey(content string) bool {
	_, found := text.MaskPrivateKeys(content)
	return found
}
