package survival

import (
	"os"
	"path/filepath"
	"strings"
)

// coderScript makes each edit in two halves, and adds to the files, so that one which is half made or made twice shows.
const coderScript = `
sleep 600 >/dev/null 2>&1 &
prompt=$(cat)
echo "Scripted reply $$." >>"$HOME/calls"
case $prompt in
*'"verdict"'*) echo '{"objections": [], "verdict": "approve", "note": "Scripted reply '$$'."}' ;;
*'"best"'*) echo '{"reasons": "Scripted reply '$$'.", "best": 2}' ;;
*) echo "${0##*/} begins" >>first.txt; sleep 0.02; echo "${0##*/} ends" >>second.txt; echo "Scripted reply $$." ;;
esac`

// implementTrial kills a run in which two coders each need two turns.
func implementTrial(p project, k *killer) {
	p.ShellAgents(coderScript, "one", "two")
	p.Script("check", `echo litter >>first.txt; { read -r one && read -r two; } <second.txt`)
	p.Write("first.txt", "committed\n")
	p.Write("staged.txt", "committed\n")
	p.CommitAll()
	p.Write("first.txt", "uncommitted\n")
	p.Write("staged.txt", "staged\n")
	p.Git("add", "staged.txt")
	checkout := func() string {
		return p.Read(filepath.Join(p.Dir, ".git", "index")) + p.Git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD") +
			p.Git("diff-index", "--patch", "HEAD") + p.Git("ls-files", "--others", "--exclude=.palabre") + p.Git("stash", "list")
	}
	before := checkout()

	storedRun{line: "implement --subject counting --check check --json --agents one two", calls: 7}.trial(p, k)

	id, _ := p.stored()
	branch := "palabre/" + id
	got := p.Git("ls-tree", "--name-only", branch) + p.Git("show", branch+":first.txt", branch+":second.txt", branch+":staged.txt")
	if want := "first.txt second.txt staged.txt uncommitted two begins two begins two ends two ends staged"; strings.Join(strings.Fields(got), " ") != want {
		p.t.Fatalf("the branch holds:\n%s", got)
	}
	if checkout() != before {
		p.t.Fatal("the checkout has changed")
	}
	if left, _ := os.ReadDir(filepath.Join(p.Home, ".cache", "palabre", "workspaces", id)); len(left) > 0 {
		p.t.Fatalf("the run has left %v", left)
	}
}
