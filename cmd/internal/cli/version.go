package cli

import (
	"fmt"

	"palabre/cmd/internal/version"
)

type versionCmd struct{}

func (versionCmd) Run(a *app) error {
	_, err := fmt.Fprintln(a.Out, version.String())
	return err
}
