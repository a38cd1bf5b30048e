package bench

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"palabre/cmd/palabre/internal/scratch"
)

// workspace times a run of programs by its events, and the same work in a linked worktree by git alone.
func workspace(p *scratch.Project) []row {
	const files, steps = 20_000, 3
	for i := range files {
		p.Write(fmt.Sprintf("src/%d/%d/%d.txt", i/1000, i/50, i), strings.Repeat(fmt.Sprintln("a line of file", i), 100))
	}
	p.CommitAll()
	p.Git("gc", "--quiet")
	// Git reads a file again while it is as new as the index, so each step waits for the clock to pass that.
	p.Script("edit", `for n in 0 1 2 3 4 5 6 7 8 9; do echo "$$" >>src/0/0/$n.txt; done; echo "$$" >"new-$$.txt"; sleep 1`)
	p.Write(filepath.Join(p.Home, ".palabre", "modes", "edits.yaml"), p.Read("testdata/edits.yaml"))
	linked := filepath.Join(p.Home, "linked")
	p.Script("commit", `cd "$HOME/linked" && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm step`)

	var opened, added, committed, byGit []float64
	for range 5 {
		syscall.Sync()
		opening, commits := timeSteps(p, steps)
		opened, committed = append(opened, opening), append(committed, commits...)
		syscall.Sync()
		added = append(added, run(p, "git", "worktree", "add", "--quiet", "--detach", linked).ms)
		for range steps {
			run(p, "sh", "-c", `cd "$HOME/linked" && edit`)
			byGit = append(byGit, run(p, "commit").ms)
		}
		p.Check(os.RemoveAll(linked))
		p.Git("worktree", "prune")
	}
	ratio := func(work, target string, most float64, own, git []float64) row {
		return row{work, target, fmt.Sprintf("%.2f times (%.0f ms against %.0f ms)", median(own)/median(git), median(own), median(git)), median(own) <= most*median(git)}
	}
	return []row{
		ratio("Opening a workspace of 20,000 files", "At most 1.5 times `git worktree add`", 1.5, opened, added),
		ratio("A step's commit in it", "At most 2 times `git add -A && git commit`", 2, committed, byGit),
	}
}

// timeSteps returns the time from the start of the process to that of its first program,
// and for each program the time from its exit to the start of the next.
func timeSteps(p *scratch.Project, steps int) (opening float64, commits []float64) {
	cmd := p.Command("palabre", "edits", "--steps", fmt.Sprint(steps+1), "--json")
	events, err := cmd.StdoutPipe()
	started := time.Now()
	p.Check(errors.Join(err, cmd.Start()))
	var starts []time.Time
	for lines := bufio.NewScanner(events); lines.Scan(); {
		if strings.Contains(lines.Text(), `"type":"program-start"`) {
			starts = append(starts, time.Now())
		}
	}
	p.Check(cmd.Wait())
	for i, start := range starts[1:] {
		commits = append(commits, milliseconds(start.Sub(starts[i])-time.Second))
	}
	return milliseconds(starts[0].Sub(started)), commits
}
