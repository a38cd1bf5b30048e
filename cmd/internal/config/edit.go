package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// Edit rewrites c's file and returns the new config. Key order and unknown keys survive.
// A file that was trusted stays so; one that somebody else has changed does not become so.
func (c *Config) Edit(store TrustStore, changes ...Change) (*Config, error) {
	if c.Detected() {
		return nil, ErrNotFound
	}
	// Without a lock the store is read-only or absent, which need not stop the edit.
	if unlock, err := store.lock(); err == nil {
		defer unlock()
	}
	file, err := read(c.Path, nil)
	if err != nil {
		return nil, err
	}
	file.InProject = c.InProject
	trusted := store.Trusted(file.Path, file.Data)
	if file.InProject && !trusted && !bytes.Equal(file.Data, c.Data) {
		return nil, &UntrustedError{Path: file.Path, Changed: true}
	}
	current, err := file.parseObject()
	if err != nil {
		return nil, err
	}
	file.Data = current.root.apply(changes...).indented()
	edited, err := file.Parse()
	if err != nil {
		return nil, err
	}
	if err := overwrite(file); err != nil {
		return nil, fmt.Errorf("cannot write the config: %w", err)
	}
	if trusted {
		return edited, store.record(file.Path, file.Data)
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
	return replaceFile(file.Path, file.Data, info.Mode().Perm())
}

// Create writes a detected config to the absolute path and trusts it.
// It replaces nothing: the error then wraps fs.ErrExist.
func (c *Config) Create(store TrustStore, path string) (*Config, error) {
	file := File{Path: path, Data: c.root.indented()}
	if err := create(file); err != nil {
		return nil, fmt.Errorf("cannot write the config: %w", err)
	}
	if err := store.Trust(path, file.Data); err != nil {
		return nil, fmt.Errorf("%s is written, but %w", path, err)
	}
	return file.Parse()
}

func create(file File) error {
	if err := os.MkdirAll(filepath.Dir(file.Path), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = out.Write(file.Data)
	if err := errors.Join(err, out.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Path))
	}
	return nil
}
