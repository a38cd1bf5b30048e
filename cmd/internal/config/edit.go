package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"palabre/cmd/internal/fsutil"
	"palabre/engine/atomicfile"
)

// A Change sets or removes one value of a config.
type Change struct {
	path  []string
	value json.RawMessage
}

// Set puts value, which is plain data, under a path of keys such as ("defaults", "turns").
func Set(value any, path ...string) Change { return Change{path, encode(value)} }

// Remove deletes the key at path, if it is there.
func Remove(path ...string) Change { return Change{path: path} }

func (n node) apply(changes ...Change) node {
	for _, change := range changes {
		n = n.with(change.path, change.value)
	}
	return n
}

// Reread returns the config's file as it is on disk now.
func (c *Config) Reread() (File, error) {
	if c.Detected() {
		return File{}, ErrNotFound
	}
	file, err := read(c.Path, nil)
	file.InProject = c.InProject
	return file, err
}

// Edit rewrites the file and returns the new config. Key order and unknown keys survive.
func (f File) Edit(changes ...Change) (*Config, error) {
	current, err := f.parseObject()
	if err != nil {
		return nil, err
	}
	f.Data = current.root.apply(changes...).indented()
	edited, err := f.Parse()
	if err != nil {
		return nil, err
	}
	if err := overwrite(f); err != nil {
		return nil, fmt.Errorf("cannot write the config: %w", err)
	}
	return edited, nil
}

func overwrite(file File) error {
	// A rename would go through a read-only file's protection.
	old, err := os.OpenFile(file.Path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	info, err := old.Stat()
	if err := errors.Join(err, old.Close()); err != nil {
		return err
	}
	// A config that is a symbolic link stays one.
	return atomicfile.Replace(fsutil.RealPath(file.Path), file.Data, info.Mode().Perm())
}

// Create writes a detected config to the absolute path.
// It replaces nothing: the error then wraps fs.ErrExist.
func (c *Config) Create(path string) (*Config, error) {
	file := File{Path: path, Data: c.root.indented()}
	if err := create(file); err != nil {
		return nil, fmt.Errorf("cannot write the config: %w", err)
	}
	return file.Parse()
}

func create(file File) error {
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o700); err != nil {
		return err
	}
	return atomicfile.Create(file.Path, file.Data, 0o644)
}
