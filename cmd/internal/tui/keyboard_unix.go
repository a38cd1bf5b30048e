//go:build unix

package tui

import (
	"os"

	"golang.org/x/sys/unix"
)

const hasJobControl = true

// inBackground reports whether another job has the terminal, so that touching its mode would stop this one.
func inBackground(terminal *os.File) bool {
	owner, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && owner != own
}
