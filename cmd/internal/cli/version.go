package cli

import (
	"fmt"
	"regexp"
	"runtime/debug"
)

// released is set by the release build with -ldflags -X.
var released string

// version is a bare semantic version, which integrations parse.
func version() string {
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

type versionCmd struct{}

func (versionCmd) Run(a *app) error {
	_, err := fmt.Fprintln(a.stdout, version())
	return err
}
