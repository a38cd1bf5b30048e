package cli

import "palabre/cmd/internal/version"

// updateCmd takes the flags that scripts pass to Palabre's self-update. None of them changes anything.
type updateCmd struct {
	Check  bool `hidden:""`
	DryRun bool `hidden:""`
	Yes    bool `hidden:"" aliases:"apply"`
}

func (updateCmd) Run(a *app) error {
	a.Printf("%s", version.UpgradeHelp())
	return nil
}
