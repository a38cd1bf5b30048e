// Palabre runs declarative workflows on the AI agents you already have.
package main

import (
	"os"

	"palabre/cmd/internal/cli"
	"palabre/cmd/internal/gctune"
	"palabre/cmd/internal/quietterm"
)

func main() {
	quietterm.Restore()
	gctune.Apply()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
