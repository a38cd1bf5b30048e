package cli

import (
	"cmp"

	"palabre/cmd/internal/validate"
	"palabre/cmd/internal/version"
)

type validateCmd struct {
	Paths  []string `arg:"" optional:"" help:"Files, folders, or names of modes and presets. Default: the project's .palabre and its config."`
	Format string   `enum:"text,json,github,sarif" default:"text" help:"How to print the findings: text, json, github or sarif."`
	Strict bool     `help:"Treat warnings as errors."`
}

func (c validateCmd) Run(a *app) error {
	result := validate.Run(validate.Request{Paths: c.Paths, Config: a.ConfigPath, Catalog: a.Catalog(), Strict: c.Strict})
	var err error
	switch {
	case c.Format == "sarif":
		err = a.PrintIndentedJSON(result.SARIF(version.String()))
	case c.Format == "github":
		err = result.WriteGitHub(a.Out)
	case c.Format == "json" || a.JSON:
		err = a.PrintJSON(result.JSON())
	default:
		err = result.WriteText(a.Out)
	}
	if result.Diagnostics.HasErrors() {
		return cmp.Or[error](err, exitCode(1))
	}
	return err
}
