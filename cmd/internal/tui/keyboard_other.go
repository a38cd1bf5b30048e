//go:build !unix

package tui

import "os"

func inBackground(*os.File) bool { return false }
