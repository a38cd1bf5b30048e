// Package version says which palabre this is, and how to upgrade it.
package version

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
)

// released is set by the release build with -ldflags -X.
var released string

// String is a bare semantic version, which integrations parse.
func String() string {
	if released != "" {
		return released
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		if match := regexp.MustCompile(`^v(\d+\.\d+\.\d+.*)`).FindStringSubmatch(info.Main.Version); match != nil {
			return match[1]
		}
	}
	return "0.0.0-dev"
}

// UpgradeHelp tells a person how to get a newer palabre.
func UpgradeHelp() string {
	binary, _ := os.Executable()
	return fmt.Sprintf(`This is palabre %s. It does not look for new versions or update itself, so nothing was changed.

To upgrade:
  from a checkout   git pull && go install ./cmd/palabre
  from an archive   unpack the new one and replace %s

Your config, modes, exports and stored runs are kept.`, String(), cmp.Or(binary, "the palabre binary"))
}
