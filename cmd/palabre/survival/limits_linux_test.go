//go:build !race

// The race detector needs more memory than the cap allows.

package survival

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// capped returns a command whose memory is bounded only to protect the machine. A limit counts
// the address space that Go has reserved or given back, so expectSmall judges what was really held.
func (p project) capped(line string) *process { return p.limited("-d 1048576", line) }

func (p project) expectSmall(c *process) {
	p.t.Helper()
	peak := c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
	p.t.Logf("%d MiB, %v of processor", peak, c.ProcessState.UserTime()+c.ProcessState.SystemTime())
	if peak >= 256 {
		p.t.Error("it took 256 MiB or more")
	}
}

// oneAsk is a mode whose one phase has the given keys too.
func oneAsk(keys string) string {
	return "version: 1\nname: big\nseats: {worker: {}}\nstart: work\nphases:\n  done: {end: success}\n" +
		"  work:\n    ask: seats.worker\n    next: done\n    " + strings.ReplaceAll(keys, "\n", "\n    ")
}

func inserting(expression string) string { return oneAsk("prompt: |\n  {{ " + expression + " }}") }

func TestRefusalPastEachLimit(t *testing.T) {
	t.Parallel()
	const million, tooMuch = `repeat("x", 1000000)`, "builds more than 8000000"
	slow := []string{"reply on one line", "agent's stderr", "parts of a reply", "program's output", "template loop"}
	for name, c := range map[string]struct{ mode, agent, refusal string }{
		"reply":             {oneAsk("prompt: Go."), "yes 'A scripted reply.'", "maxOutputBytes"},
		"reply on one line": {oneAsk("prompt: Go."), "yes | while read -r y; do printf %01000000d 0; done", "maxOutputBytes"},
		"agent's stderr":    {oneAsk("prompt: Go."), "yes 'A scripted complaint.' >&2", "maxOutputBytes"},
		"parts of a reply": {
			oneAsk("prompt: Go.\nrepair: 0\noutput: {type: array}"), "echo [; yes [], | head -n 4000000; echo []]", "more than 1000000 parts",
		},
		"nesting of a reply": {oneAsk("prompt: Go.\nrepair: 0\noutput: {type: array}"), "yes [ | head -n 1000000", "exceeded max depth"},
		"program's output": {
			"version: 1\nname: big\nstart: work\nphases: {work: {run: [yes], next: done}, done: {end: success}}", "", "16777216",
		},
		"fan-out":             {oneAsk("prompt: Go.\neach: 1..10001"), "", "can take 10000"},
		"fan-out of billions": {oneAsk("prompt: Go.\neach: 1..(2000000000 + len(transcript))"), "", tooMuch},
		"steps":               {inserting("let xs = 1..5000; count(xs, count(xs, # > 0) > 0)"), "", "more than 2000000 steps"},
		"repeat":              {inserting("repeat(" + million + ", 1000000)"), "", tooMuch},
		"replace":             {inserting(`replace(` + million + `, "x", ` + million + `)`), "", tooMuch},
		"join":                {inserting(`let s = ` + million + `; join(map(1..100000, s))`), "", "MiB"},
		"join's separator":    {inserting(`join(map(1..100000, ""), ` + million + `)`), "", tooMuch},
		"texts in a list":     {inserting(`let s = ` + million + `; len(map(1..100000, s + string(#)))`), "", "MiB"},
		"list as text":        {inserting(`let s = ` + million + `; map(1..100000, s)`), "", "MiB"},
		"toJSON":              {inserting(`let s = ` + million + `; toJSON(map(1..100000, s))`), "", "MiB"},
		"doubling":            {inserting(`reduce(1..60, #acc + #acc, "x")`), "", tooMuch},
		"doubling a list":     {inserting(`reduce(1..60, [#acc, #acc], [])`), "", "more than 2000000 steps"},
		"nesting a list":      {inserting(`reduce(1..400000, [#acc], [])`), "", "more than 2000000 steps"},
		"template loop":       {inserting(`for i in 1..100000 }}{{ ` + million + ` }}{{ end`), "", "MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			if slices.Contains(slow, name) && !*long {
				t.Skip("it needs -long")
			}
			p := newProject(t)
			p.ShellAgents(c.agent, "one")
			p.Write("big.yaml", c.mode)
			line := "big.yaml --json --trust-config"
			if strings.Contains(c.mode, "seats") {
				line += " --seat worker=one"
			}
			refused := p.finish(p.capped(line))
			p.expect(refused, 1, `"type":"error"`, c.refusal)
			p.expectSmall(refused)
		})
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestRefusalOfEndlessInput(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"chat --agent-a one", "debate --agent-a one --agent-b two --subject -"} {
		p := newProject(t)
		c := p.capped(line)
		c.Stdin = endless('x')
		p.expect(p.finish(c), 1, "16 MiB")
		p.expectSmall(c)
	}
}

func TestLongReplyWorks(t *testing.T) {
	t.Parallel()
	const size = 8 << 20
	p := newProject(t)
	p.ShellAgents(fmt.Sprint("cat >/dev/null; yes 'A scripted reply.' | head -c ", size), "one", "two")
	c := p.capped(debateLine + " --turns 1 --no-summary")
	c.Stdout = io.Discard
	p.expect(p.finish(c), 0)
	if len(p.lastExport()) < size {
		t.Fatal("the export lacks part of the reply")
	}
	p.expectSmall(c)
}

func TestManyAgentsThatWriteWithoutEnd(t *testing.T) {
	if !*long {
		t.Skip("it needs -long")
	}
	t.Parallel()
	p := newProject(t)
	p.ShellAgents("yes 'A scripted reply.'", "one")
	p.Write("big.yaml", oneAsk("prompt: Go.\neach: 1..8"))
	refused := p.finish(p.capped("big.yaml --json --seat worker=one"))
	p.expect(refused, 1, "maxOutputBytes", `"calls":8`)
	p.expectSmall(refused)
}

func TestPageOfALongList(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ keys, agent string }{
		"Markdown": {"", "yes -- '- an item' | head -c 10000000"},
		"table":    {"", "printf 'a|b\\n-|-\\n'; yes 'a|b' | head -c 10000000"},
		"JSON":     {"\noutput: {type: array}", `echo [; yes '{"name": "a scripted item with many words"},' | head -n 230000; echo 0]`},
	} {
		t.Run(name, func(t *testing.T) {
			if name != "Markdown" && !*long {
				t.Skip("it needs -long")
			}
			p := newProject(t)
			p.ShellAgents("cat >/dev/null; "+c.agent, "one")
			p.Write("big.yaml", oneAsk("prompt: Go."+c.keys))
			expectShown := func(line string) {
				shown := p.capped(line)
				shown.Stdout = io.Discard
				p.expect(p.finish(shown), 0)
				p.expectSmall(shown)
			}
			expectShown("big.yaml --renderer pretty --seat worker=one")
			id, _ := p.stored()
			expectShown("show " + id + " --format html")
		})
	}
}
