//go:build !unix

package tui

import "os"

const hasJobControl = false

func inBackground(*os.File) bool { return false }
