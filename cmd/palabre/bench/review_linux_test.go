package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"palabre/cmd/palabre/internal/scratch"
)

// reviewAgent keeps each prompt. It has two findings of its own in the piece that starts the first file, and confirms what it checks.
const reviewAgent = `prompt=$(cat); printf %s "$prompt" >"$HOME/prompt.$$"
finding() { printf '{"file": "src/f0.go", "line": %s, "title": "Scripted by %s", "evidence": "Scripted.", "severity": "low"}' "$1" "$0"; }
case $prompt in
*'Another agent claims'*) echo '{"reasons": "Scripted.", "verdict": "confirmed"}' ;;
*'value_0_0 '*) echo "{\"findings\": [$(finding 5), $(finding 100)]}" ;;
*) echo '{"findings": []}' ;;
esac`

// review counts the bytes of all prompts, for the same lines in many files and in one.
func review(p *scratch.Project) (rows []row) {
	const lines = 12_500
	p.ShellAgents(reviewAgent, "one", "two")
	p.Write("README.md", "A project.\n")
	p.CommitAll()
	for _, files := range []int{100, 1} {
		p.Git("reset", "--quiet", "--hard")
		for file := range files {
			var code strings.Builder
			for line := range lines / files {
				fmt.Fprintf(&code, "%-39s\n", fmt.Sprintf("\tvalue_%d_%d := compute(input)", file, line))
			}
			p.Write(fmt.Sprintf("src/f%d.go", file), code.String())
		}
		p.Git("add", "src")
		size, took := len(p.Git("diff", "--cached")), run(p, words("palabre review --agents one two -q")...)
		calls, sent := takePrompts(p)
		rows = append(rows, row{
			fmt.Sprintf("Review of %d KB in %d file(s), two reviewers and four findings", size/1000, files), "All prompts at most 2.5 times the diff",
			fmt.Sprintf("%.2f times, in %d calls (%.1f s)", float64(sent)/float64(size), calls, took.ms/1000), 2*sent <= 5*size,
		})
	}
	return rows
}

// takePrompts counts the prompts that the agents have kept, and removes them.
func takePrompts(p *scratch.Project) (calls, size int) {
	paths, err := filepath.Glob(filepath.Join(p.Home, "prompt.*"))
	p.Check(err)
	for _, path := range paths {
		size += len(p.Read(path))
		p.Check(os.Remove(path))
	}
	return len(paths), size
}
