package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/engine/text"
)

// loadConfig returns the config of a run: the chosen file once it is trusted or, when there is none,
// what is detected (see config.Machine.ForRun). It writes no config.
func (a *app) loadConfig(ctx context.Context) (*config.Config, error) {
	cfg, err := a.configFile(ctx)
	if cfg != nil || err != nil {
		return cfg, err
	}
	return a.machine().ForRun(ctx)
}

// configFile returns the chosen file once it is trusted, or nil when there is none.
func (a *app) configFile(ctx context.Context) (*config.Config, error) {
	file, err := config.Find(a.flags.Config, a.dir, a.home)
	if errors.Is(err, config.ErrNotFound) {
		return nil, nil
	}
	if err == nil && (file.InProject || a.flags.TrustConfig) {
		err = a.requireTrust(ctx, file.Path, file.Data)
	}
	if err != nil {
		return nil, err
	}
	return file.Parse()
}

// strictConfig returns the file at path, or the usual one when path is empty. It must exist and be
// trusted wherever it is, and nobody is asked: the error is then a *config.UntrustedError.
func (a *app) strictConfig(path string) (*config.Config, error) {
	file, err := config.Find(path, a.dir, a.home)
	if err == nil {
		err = a.checkTrust(file.Path, file.Data)
	}
	if err != nil {
		return nil, err
	}
	return file.Parse()
}

// checkTrust succeeds when data is the trusted content of path, which --trust-config makes it.
func (a *app) checkTrust(path string, data []byte) error {
	err := a.trustStore().Verify(path, data)
	if err != nil && a.flags.TrustConfig {
		return a.trustStore().Trust(path, data)
	}
	return err
}

// requireTrust is checkTrust with a question when there is somebody to answer it.
func (a *app) requireTrust(ctx context.Context, path string, data []byte) error {
	err := a.checkTrust(path, data)
	if untrusted, ok := errors.AsType[*config.UntrustedError](err); ok && a.interactive() &&
		a.confirm(ctx, untrusted.Reason()+". Trust it?") {
		return a.trustStore().Trust(path, data)
	}
	return err
}

func (a *app) trustStore() config.TrustStore { return config.TrustStore{Home: a.home} }

func (a *app) machine() *config.Machine { return &config.Machine{OllamaURL: a.flags.OllamaURL} }

// confirm asks a yes/no question on stderr. Anything but a yes declines, Ctrl+C included.
// Callers check interactive first.
func (a *app) confirm(ctx context.Context, question string) bool {
	fmt.Fprintf(a.stderr, "%s [y/N] ", text.Clean(question))
	answer := make(chan string, 1)
	go func() { answer <- readAnswer(a.stdin) }()
	select {
	case line := <-answer:
		return slices.Contains([]string{"y", "yes", "o", "oui"}, strings.ToLower(strings.TrimSpace(line)))
	case <-ctx.Done():
		fmt.Fprintln(a.stderr)
		return false
	}
}

// readAnswer reads one line and not a byte more, since what follows belongs to the command.
func readAnswer(r io.Reader) string {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if _, err := io.ReadFull(r, next); err != nil || next[0] == '\n' {
			return string(line)
		}
	}
}
