package grant

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
	"palabre/engine/internal/proc"
)

// A Sandbox is what a CLI can hold its commands in, on this machine.
type Sandbox struct {
	// Lack says why there is none, and Fix how to get one. Both are empty when it works.
	Lack, Fix string
	// Loopback is true when Codex can give commands a loopback of their own.
	Loopback bool
}

// Works tells whether commands can be held.
func (s Sandbox) Works() bool { return s.Lack == "" }

const seatAnother = "install and seat Claude Code or Codex, which have one on Linux and macOS"

var (
	// NoSandbox is that of a CLI that has none.
	NoSandbox = Sandbox{Lack: "it has no sandbox for its commands", Fix: seatAnother}
	// OnWindows is that of every CLI there.
	OnWindows = Sandbox{Lack: "palabre has no sandbox for its commands on Windows", Fix: "install WSL 2 and run palabre there"}
)

// Try runs a command that starts a sandbox, and returns its output and whether the sandbox works.
func Try(ctx context.Context, cmd proc.Command) (string, Sandbox) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.Timeout = &stdout, &stderr, 15*time.Second
	exit, err := proc.Run(ctx, cmd)
	if err == nil && exit.Code == 0 {
		return strings.TrimSpace(stdout.String()), Sandbox{}
	}
	cause := cmp.Or(fault.LastLines(stderr.String()), fmt.Sprintf("exit code %d", exit.Code))
	if err != nil {
		cause = err.Error()
	}
	return "", Sandbox{
		Lack: "its sandbox cannot start (" + strings.ReplaceAll(cause, ";", ",") + ")",
		Fix:  "install bubblewrap and let it create user namespaces",
	}
}

// ShellEnv returns the NAME=value pairs that move the temporary files and the caches of sandboxed commands to where they can write.
// They are for those commands alone: a program outside the sandbox must not load what an agent left in a cache.
func ShellEnv(c *call.Call) ([]string, error) {
	in := func(name string) string { return filepath.Join(c.Copy.Cache, name) }
	if err := os.MkdirAll(in("tmp"), 0o700); err != nil {
		return nil, c.Refuse("needs a temporary folder for its commands: %v; make room in your cache folder", err)
	}
	return []string{
		"TMPDIR=" + in("tmp"), "XDG_CACHE_HOME=" + c.Copy.Cache, "GOCACHE=" + in("go-build"), "GOTMPDIR=" + in("tmp"),
		"npm_config_cache=" + in("npm"), "npm_config_update_notifier=false", "YARN_CACHE_FOLDER=" + in("yarn"),
		"PIP_CACHE_DIR=" + in("pip"), "UV_CACHE_DIR=" + in("uv"), "CCACHE_DIR=" + in("ccache"),
	}, nil
}
