package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/text"
	"palabre/modes"
	"palabre/presets"
)

// sources is the text of a mode and of all that it uses. It fills up from the disk while the mode
// loads, and goes into the journal's header, so that editing or moving a file never breaks a resume.
type sources struct {
	Entry       string            `json:"entry"`
	Texts       map[string]string `json:"files"`
	Named       map[string]string `json:"modes,omitempty"`
	PreludeText string            `json:"prelude"`
	// origin is nil for sources that come from a journal.
	origin *Loader
}

const preludePath = BuiltinPrefix + "_prelude.yaml"

func newSources(entry string, origin *Loader) *sources {
	return &sources{Entry: entry, Texts: map[string]string{}, Named: map[string]string{}, PreludeText: modes.Prelude, origin: origin}
}

func (s *sources) equal(other *sources) bool {
	return s.Entry == other.Entry && s.PreludeText == other.PreludeText && maps.Equal(s.Texts, other.Texts) && maps.Equal(s.Named, other.Named)
}

func (s *sources) Prelude() *source.File {
	return source.NewFile(preludePath, s.PreludeText)
}

func (s *sources) Read(path, within string) (string, error) {
	return s.remember(s.Texts, path, func() (string, error) { return s.origin.read(path, within) })
}

func (s *sources) Find(name string) (string, error) {
	return s.remember(s.Named, name, func() (string, error) { return s.origin.findMode(name) })
}

func (s *sources) remember(known map[string]string, key string, fetch func() (string, error)) (string, error) {
	if value, ok := known[key]; ok {
		return value, nil
	}
	if s.origin == nil {
		return "", fmt.Errorf("the journal does not hold %s", key)
	}
	value, err := fetch()
	if err == nil {
		known[key] = value
	}
	return value, err
}

func (l Loader) findMode(name string) (string, error) {
	if l.Find != nil {
		return l.Find(name)
	}
	return spec.FindBuiltin(name)
}

// ReadSource returns the text of a mode, preset or test file, however it was saved. The path may be a built-in one.
func ReadSource(path string) (string, error) { return Loader{}.ReadSource(path) }

func (l Loader) read(path, within string) (string, error) {
	return l.readUpTo(path, within, source.MaxFileBytes)
}

func (l Loader) readUpTo(path, within string, maxBytes int) (string, error) {
	if name, builtin := strings.CutPrefix(path, BuiltinPrefix); builtin {
		data, err := modes.FS.ReadFile(name)
		if err != nil {
			data, err = presets.FS.ReadFile(name)
		}
		return string(data), err
	}
	data, err := l.readFile(path, within, maxBytes)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = noSuchFile{}
		}
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	content, err := text.Decode(data)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	return content, nil
}

func (l Loader) readFile(path, within string, maxBytes int) ([]byte, error) {
	unsaved, overlaid := "", false
	if l.Overlay != nil {
		unsaved, overlaid = l.Overlay(path)
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && !overlaid:
		return nil, err
	case err == nil && !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case len(unsaved) > maxBytes, !overlaid && info.Size() > int64(maxBytes):
		return nil, fmt.Errorf("it is larger than %d MiB", maxBytes>>20)
	case err == nil && within != "" && !isInside(path, within):
		return nil, errors.New("it links to a file outside the mode's folder")
	case overlaid:
		return []byte(unsaved), nil
	}
	return os.ReadFile(path)
}

func isInside(path, folder string) bool {
	resolve := func(path string) string {
		path, _ = filepath.Abs(path) // a failure leaves "", which lies nowhere
		path, _ = filepath.EvalSymlinks(path)
		return path
	}
	inside, err := filepath.Rel(resolve(folder), resolve(path))
	return err == nil && filepath.IsLocal(inside)
}

// noSuchFile words a missing file alike on every system. Windows has two sentences for it, which fit into no other.
type noSuchFile struct{}

func (noSuchFile) Error() string { return "no such file or directory" }
func (noSuchFile) Unwrap() error { return fs.ErrNotExist }
