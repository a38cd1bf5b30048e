package modetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// latest returns the last turn that fits, or nil.
func (tr *testRun) latest(fits func(turn) bool) *turn {
	for i, t := range slices.Backward(tr.turns) {
		if fits(t) {
			return &tr.turns[i]
		}
	}
	return nil
}

func (tr *testRun) lastGuarded() *turn {
	return tr.latest(func(t turn) bool { return t.guards != nil || t.Edge == "onError" })
}

// awayFrom returns the last turn that could have led to a phase and did not, or else the last choice of any kind.
func (tr *testRun) awayFrom(target string) *turn {
	routes := routesOf(tr.plan.Mode())
	away := tr.latest(func(t turn) bool {
		return t.destination() != target && slices.ContainsFunc(routes, func(r placedRoute) bool {
			return r.prefix+r.From == t.Phase && r.prefix+r.To == target
		})
	})
	if away == nil {
		return tr.lastGuarded()
	}
	return away
}

// destination returns the phase that the turn led to, spelled as in a path.
func (t turn) destination() string { return t.Phase[:strings.LastIndex(t.Phase, "/")+1] + t.To }

// explain shows, on lines of their own, why a turn went where it did. Each turn is explained once.
func (tr *testRun) explain(t *turn) string {
	if t == nil || t.explained {
		return ""
	}
	t.explained = true
	var out strings.Builder
	fmt.Fprintf(&out, "\nvisit %d of %s went to %s", t.Visit, t.Place(), t.To)
	if t.guards == nil {
		out.WriteString(" by " + t.Edge)
	}
	for _, guard := range t.guards {
		fmt.Fprintf(&out, "\n  to %s when %s: %t", guard.To, guard.Text, guard.Holds)
		for _, read := range guard.Reads {
			out.WriteString("\n    " + read)
		}
	}
	return out.String()
}

// difference shows two texts as a unified diff, without its headers.
func difference(want, got string) string {
	lines := strings.SplitAfter(string(diff.Diff("", []byte(want+"\n"), "", []byte(got+"\n"))), "\n")
	var out strings.Builder
	for i, line := range lines[min(4, len(lines)):] {
		if strings.HasPrefix(line, "@@") && i > 0 {
			out.WriteString("  ...\n")
		} else if line != "" {
			out.WriteString(line[:1] + " " + line[1:])
		}
	}
	return "(- expected, + got)\n" + strings.TrimSuffix(out.String(), "\n")
}

// excerpt quotes a text, or its end when it is long, since that is where prompts differ.
func excerpt(text string) string {
	const mostLines = 60
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if over := len(lines) - mostLines; over > 0 {
		lines = append([]string{fmt.Sprintf("(%d earlier lines)", over)}, lines[over:]...)
	}
	return "\n  | " + strings.Join(lines, "\n  | ")
}
