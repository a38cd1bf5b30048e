package trust

import (
	"bytes"
	"fmt"

	"palabre/cmd/internal/config"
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
	cfg, err := detected.Create(path)
	if err != nil {
		return nil, err
	}
	if err := s.Trust(path, cfg.Data); err != nil {
		return nil, fmt.Errorf("%s is written, but %w", path, err)
	}
	return cfg, nil
}
