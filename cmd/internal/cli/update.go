package cli

import (
	"cmp"
	"os"
)

// updateCmd takes the flags that scripts pass to Palabre's self-update. None of them changes anything.
type updateCmd struct {
	Check  bool `hidden:""`
	DryRun bool `hidden:""`
	Yes    bool `hidden:"" aliases:"apply"`
}

func (updateCmd) Run(a *app) error {
	binary, _ := os.Executable()
	a.printf(`This is palabre %s. It does not look for new versions or update itself, so nothing was changed.

To upgrade:
  from a checkout   git pull && go install ./cmd/palabre
  from an archive   unpack the new one and replace %s

Your config, modes, exports and stored runs are kept.`, version(), cmp.Or(binary, "the palabre binary"))
	return nil
}
