// Palabre runs declarative workflows on the AI agents you already have.
package main

import (
	"os"

	"palabre/cmd/internal/cli"
	"palabre/cmd/internal/collector"
	"palabre/cmd/internal/quietterm"
)

func main() {
	quietterm.Restore()
	collector.Pace()
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
