package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	commands["scripted-coders"] = scriptedCoders
	commands["commit-all"] = commitAll
	commands["checkout-state"] = checkoutState
}

// coderScript approves a review, chooses the last of two candidates, and otherwise runs $WORK/<its name>.sh as its edit.
// It notes each call in $WORK/calls, and its last prompt in $WORK/<name>.prompt.
const coderScript = `
cat >"$WORK/$0.prompt"
if grep -q '"verdict"' "$WORK/$0.prompt"; then
	echo "$0-reviews" >>"$WORK/calls"; echo '{"objections": [], "verdict": "approve"}'
elif grep -q '"best"' "$WORK/$0.prompt"; then
	echo "$0-judges" >>"$WORK/calls"; echo '{"reasons": "Scripted.", "best": 2}'
else
	echo "$0" >>"$WORK/calls"; sh -e "$WORK/$0.sh" >&2 && echo "Scripted: $0 is done."
fi`

// scriptedCoders writes the user's config, with the two agents that it is given as the default pair, and keeps this machine's git settings out.
func scriptedCoders(ts *testscript.TestScript, _ bool, pair []string) {
	agents := []string{`"server": {"type": "openai", "role": "critic", "baseUrl": "http://127.0.0.1:1", "model": "none"}`}
	for _, name := range pair {
		agents = append(agents, fmt.Sprintf(`%q: {"type": "cli", "command": "sh", "args": ["-c", %q, %[1]q], "role": "implementer"}`, name, coderScript))
	}
	folder := filepath.Join(ts.Getenv("HOME"), ".palabre")
	ts.Check(os.MkdirAll(folder, 0o700))
	ts.Check(os.WriteFile(filepath.Join(folder, "palabre.config.json"), fmt.Appendf(nil, `{"outputDir": %q, "defaults": {"agentA": %q, "agentB": %q}, "agents": {%s}}`,
		ts.MkAbs("exports"), pair[0], pair[1], strings.Join(agents, ", ")), 0o600))
	ts.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	ts.Setenv("GIT_CEILING_DIRECTORIES", ts.Getenv("WORK"))
	ts.Setenv("COPIES", filepath.Join(ts.Getenv("HOME"), ".cache", "palabre", "workspaces"))
}

// commitAll commits every file of the current folder, which it makes a repository if it is none.
func commitAll(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("sh", "-ec", `test -e .git || git init -q -b main; git add -A; git -c user.name=test -c user.email=test@example.com commit -qm files`))
}

// checkoutState writes all of the user's that a run must leave alone to a file: `checkout-state FILE`.
func checkoutState(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sh", "-ec", `export GIT_CONFIG_GLOBAL=/dev/null; {
		git hash-object "$(git rev-parse --git-path index)" "$(git rev-parse --git-path config)"
		git rev-parse HEAD --symbolic-full-name HEAD
		git stash list
		git worktree list
		git ls-files -z -co --exclude=.palabre :/ | git hash-object --stdin
		git diff-index -p HEAD
	} >"$0"`, args[0]))
}
