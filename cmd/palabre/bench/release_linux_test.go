package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"palabre/cmd/palabre/internal/scratch"
)

const firstRelease = "e64b258"

// buildRelease builds the first release from the history of this repository, and returns the binary.
func buildRelease(b *testing.B) string {
	source, program := b.TempDir(), filepath.Join(b.TempDir(), "palabre")
	mustRun(b, "git", "clone", "--quiet", "--no-checkout", "../../..", source)
	mustRun(b, "git", "-C", source, "checkout", "--quiet", firstRelease)
	mustRun(b, "go", "build", "-C", source, "-o", program, "./cmd/palabre")
	return program
}

func besideRelease(p *scratch.Project, release string) (rows []row) {
	p.Check(os.Symlink(release, filepath.Join(p.Bin, "released")))
	p.ShellAgents(instantAgent, "one", "two")
	for _, c := range []struct{ work, line string }{{"Start-up: `--version`", "palabre --version"}, {"A 4-turn debate with summary", debateLine}} {
		costs := compare(p, 201, words(c.line), append([]string{"released"}, words(c.line)[1:]...))
		own, old := costs[0], costs[1]
		rows = append(rows, row{
			c.work, "No slower than the first release, `" + firstRelease + "`",
			fmt.Sprintf("%.2f times (%.1f ms against %.1f ms; %.1f MiB against %.1f MiB)", own.ms/old.ms, own.ms, old.ms, own.mib, old.mib), own.ms <= old.ms,
		})
	}
	return rows
}
