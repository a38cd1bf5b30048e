package cli

import (
	"cmp"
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

// configOrDetected returns the chosen file or, when there is none, the config that `init` would write.
func (a *app) configOrDetected(ctx context.Context, machine *config.Machine) (*config.Config, error) {
	lang, err := config.ResolveLanguage(a.flags.Language, nil)
	if err := cmp.Or(err, machine.CheckFlag()); err != nil {
		return nil, err
	}
	if cfg, err := a.configFile(ctx); cfg != nil || err != nil {
		return cfg, err
	}
	return machine.Detect(ctx).Config(lang), nil
}

// saveConfig applies changes to cfg's file. A detected config is first written as the user's own.
func (a *app) saveConfig(cfg *config.Config, changes ...config.Change) (*config.Config, error) {
	if cfg.Detected() {
		path, err := a.globalConfigPath()
		if err != nil {
			return nil, err
		}
		if cfg, err = cfg.Create(a.trustStore(), path); err != nil {
			return nil, err
		}
	}
	return cfg.Edit(a.trustStore(), changes...)
}

func (a *app) globalConfigPath() (string, error) {
	if a.home == "" {
		return "", errors.New("there is no home folder for the config; set HOME")
	}
	return config.GlobalPath(a.home), nil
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
