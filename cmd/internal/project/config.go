package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"palabre/cmd/internal/config"
)

// RunConfig returns the config of a run: the chosen file once it is trusted or, when there is none,
// what is detected (see config.Machine.ForRun). It writes no config.
func (p Project) RunConfig(ctx context.Context) (*config.Config, error) {
	cfg, err := p.ConfigFile(ctx)
	if cfg != nil || err != nil {
		return cfg, err
	}
	return p.Machine().ForRun(ctx)
}

// ConfigFile returns the chosen file once it is trusted, or nil when there is none.
func (p Project) ConfigFile(ctx context.Context) (*config.Config, error) {
	file, err := config.Find(p.ConfigPath, p.Dir, p.Home)
	if errors.Is(err, config.ErrNotFound) {
		return nil, nil
	}
	if err == nil && (file.InProject || p.TrustAll) {
		var trusted bool
		if file, trusted = p.Trust().Settle(file); !trusted {
			err = p.Trust().Require(ctx, file.Path, file.Data)
		}
	}
	if err != nil {
		return nil, err
	}
	return file.Parse()
}

// ConfigOrDetected returns the chosen file or, when there is none, the config that `init` would write.
func (p Project) ConfigOrDetected(ctx context.Context, machine *config.Machine) (*config.Config, error) {
	lang, err := config.ResolveLanguage(p.Language, nil)
	if err := cmp.Or(err, machine.CheckFlag()); err != nil {
		return nil, err
	}
	if cfg, err := p.ConfigFile(ctx); cfg != nil || err != nil {
		return cfg, err
	}
	return machine.Detect(ctx).Config(lang), nil
}

// SaveConfig applies changes to cfg's file. A detected config is first written as the user's own.
func (p Project) SaveConfig(cfg *config.Config, changes ...config.Change) (*config.Config, error) {
	if cfg.Detected() {
		path, err := p.GlobalConfigPath()
		if err != nil {
			return nil, err
		}
		cfg, err = p.Trust().CreateConfig(cfg, path)
		if errors.Is(err, fs.ErrExist) {
			cfg, err = p.globalConfig(path) // another command wrote it first
		}
		if err != nil {
			return nil, err
		}
	}
	return p.Trust().EditConfig(cfg, changes...)
}

func (p Project) globalConfig(path string) (*config.Config, error) {
	file, err := config.Find(path, p.Dir, p.Home)
	if err != nil {
		return nil, err
	}
	return file.Parse()
}

// GlobalConfigPath is where the user's own config goes.
func (p Project) GlobalConfigPath() (string, error) {
	if p.Home == "" {
		return "", errors.New("there is no home folder for the config; set HOME")
	}
	return config.GlobalPath(p.Home), nil
}

// StrictConfig returns the file at path, or the usual one when path is empty. It must exist and be
// trusted wherever it is, and nobody is asked: the error is then a *trust.UntrustedError.
func (p Project) StrictConfig(path string) (*config.Config, error) {
	file, err := config.Find(path, p.Dir, p.Home)
	if err != nil {
		return nil, err
	}
	file, trusted := p.Trust().Settle(file)
	if !trusted {
		if err := p.Trust().Check(file.Path, file.Data); err != nil {
			return nil, err
		}
	}
	return file.Parse()
}

// PeekConfig returns the chosen file for reading names and limits, which needs no approval.
// It is empty when the file is missing or broken; whoever runs something reports that.
func (p Project) PeekConfig() *config.Config {
	if file, err := config.Find(p.ConfigPath, p.Dir, p.Home); err == nil {
		if cfg, err := file.Parse(); err == nil {
			return cfg
		}
	}
	return &config.Config{}
}
