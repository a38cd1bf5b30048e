package trust

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"palabre/cmd/internal/config"
	"palabre/engine/atomicfile"
)

// EditConfig rewrites a config's file and returns the new config.
// A file that was trusted stays so; one that somebody else has changed does not become so.
func (s Store) EditConfig(cfg *config.Config, changes ...config.Change) (*config.Config, error) {
	// Without a lock the store is read-only or absent, which need not stop the edit.
	if unlock, err := s.lock(); err == nil {
		defer unlock()
	}
	file, err := cfg.Reread()
	if err != nil {
		return nil, err
	}
	trusted := s.Trusted(file.Path, file.Data)
	if file.InProject && !trusted && !bytes.Equal(file.Data, cfg.Data) {
		return nil, &UntrustedError{Path: file.Path, Changed: true}
	}
	edited, err := file.Edit(changes...)
	if err == nil && trusted {
		err = s.record(edited.Path, edited.Data)
	}
	return edited, err
}

// CreateConfig writes a detected config to the absolute path, and trusts it.
func (s Store) CreateConfig(detected *config.Config, path string) (*config.Config, error) {
	unlock, lockErr := s.lock()
	if lockErr == nil {
		defer unlock()
	}
	cfg, err := detected.Create(path)
	if err != nil {
		return nil, err
	}
	if lockErr != nil {
		return nil, fmt.Errorf("%s is written, but trust cannot be recorded: %w", path, lockErr)
	}
	if err := s.record(path, cfg.Data); err != nil {
		return nil, fmt.Errorf("%s is written, but %w", path, err)
	}
	return cfg, nil
}

// Settle returns a config that was just read, and whether it is trusted. An edit writes the file and then
// its approval, so a file that seems changed is read again once no edit is under way.
func (s Store) Settle(file config.File) (settled config.File, trusted bool) {
	untrusted, refused := errors.AsType[*UntrustedError](s.Verify(file.Path, file.Data))
	if !refused || !untrusted.Changed {
		return file, !refused
	}
	if info, err := os.Stat(file.Path); err != nil || !info.Mode().IsRegular() {
		return file, false // a pipe can be read only once
	}
	if unlock, err := s.lock(); err == nil {
		defer unlock()
	}
	if data, err := atomicfile.Read(file.Path); err == nil {
		file.Data = data
	}
	return file, s.Trusted(file.Path, file.Data)
}
