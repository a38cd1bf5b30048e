package bench

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"palabre/cmd/palabre/internal/scratch"
	"palabre/engine/driver"
	"palabre/modes"
)

const (
	instantAgent = "cat >/dev/null; echo 'A scripted reply.'"
	debateLine   = "palabre debate --subject caching --agent-a one --agent-b two --json"
)

func debate(p *scratch.Project) []row {
	p.ShellAgents(instantAgent, "one", "two")
	p.Script("loop", `for agent in one two one two two; do reply=$(echo "caching $reply" | $agent); echo "$reply"; done`)
	costs := compare(p, 201, words(debateLine), words("loop"))
	own, loop := costs[0], costs[1]
	return []row{{
		"A 4-turn debate with summary: time", "At most 4 times a shell loop",
		fmt.Sprintf("%.1f times (%.1f ms against %.1f ms)", own.ms/loop.ms, own.ms, loop.ms), own.ms <= 4*loop.ms,
	}, {
		"The same debate: memory", "Under 30 MiB", fmt.Sprintf("%.1f MiB", own.mib), own.mib < 30,
	}}
}

func ask(p *scratch.Project) []row {
	p.ShellAgents("sleep 1; "+instantAgent, "one", "two", "three")
	costs := compare(p, 7, words("palabre ask --subject caching --no-summary --json --agents one two three"), words("one"))
	own, agent := costs[0].ms, costs[1].ms
	return []row{{
		"Ask, three agents of 1 s", "At most 1.05 times the slowest agent",
		fmt.Sprintf("%.3f times (%.0f ms against %.0f ms)", own/agent, own, agent), own <= 1.05*agent,
	}}
}

// delta has the agent copy a named pipe, so that one clock sees both the write and the event.
func delta(p *scratch.Project) []row {
	mouth := filepath.Join(p.Dir, "mouth")
	p.Check(syscall.Mkfifo(mouth, 0o600))
	p.ShellAgents("cat >/dev/null; exec cat mouth", "one", "two")
	var delays []float64
	for range 51 {
		cmd := p.Command("palabre", words(debateLine + " --stream --turns 1 --no-summary")[1:]...)
		events, err := cmd.StdoutPipe()
		p.Check(errors.Join(err, cmd.Start()))
		agent, err := os.OpenFile(mouth, os.O_WRONLY, 0)
		p.Check(err)
		time.Sleep(20 * time.Millisecond) // no agent answers before palabre has gone idle
		written := time.Now()
		_, err = agent.WriteString("Scripted")
		p.Check(err)
		for lines := bufio.NewScanner(events); lines.Scan(); {
			if strings.Contains(lines.Text(), `"type":"delta"`) {
				delays = append(delays, milliseconds(time.Since(written)))
				p.Check(agent.Close())
			}
		}
		p.Check(cmd.Wait())
	}
	return []row{{
		"From an agent's first byte to the `delta` event", "Under 10 ms",
		fmt.Sprintf("%.2f ms (slowest: %.2f ms)", median(delays), slices.Max(delays)), median(delays) < 10,
	}}
}

func validate(p *scratch.Project) (rows []row) {
	longest, err := modes.FS.ReadFile("debate.yaml")
	p.Check(err)
	for n, source := range []string{p.Read("testdata/refine.yaml"), string(longest)} {
		folder, lines := fmt.Sprint("modes", n), strings.Count(source, "\n")
		for i := range 1000 {
			p.Write(fmt.Sprintf("%s/m%d.yaml", folder, i), strings.Replace(source, "\nname: ", fmt.Sprintf("\nname: m%d", i), 1))
		}
		costs := compare(p, 101, words("palabre validate "+folder+"/m0.yaml"), words("palabre --version"))
		one, version, all := costs[0].ms, costs[1].ms, compare(p, 5, words("palabre validate "+folder))[0].ms
		rows = append(rows, row{
			fmt.Sprintf("`validate`, one mode of %d lines", lines), "At most 1.5 times `--version`",
			fmt.Sprintf("%.2f times (%.1f ms against %.1f ms)", one/version, one, version), one <= 1.5*version,
		}, row{
			fmt.Sprintf("`validate`, 1,000 modes of %d lines", lines), "Under 1 s on 2 cores", fmt.Sprintf("%.2f s", all/1000), all < 1000,
		})
	}
	return rows
}

func visits(p *scratch.Project) []row {
	p.Agent("one", driver.Config{Type: "script", Replies: slices.Repeat([]string{"Scripted."}, 10_000)})
	return growth(p, "10,000 phase visits, each a call", "loop.yaml", 10_000)
}

func fanOut(p *scratch.Project) []row {
	p.ShellAgents(instantAgent, "one")
	return growth(p, "A fan-out of 1,000", "fanout.yaml", 1000)
}

func branches(p *scratch.Project) []row {
	p.ShellAgents("sleep 0.5; "+instantAgent, "one")
	p.Write("items.yaml", p.Read("testdata/items.yaml"))
	const idealMs = 24 / 8 * 2 * 500
	own := compare(p, 5, words("palabre items.yaml --seat worker=one --size 24 --json"))[0].ms
	return []row{{
		"24 items of two 0.5 s calls, 8 at a time", "At most 1.1 times the ideal 3 s", fmt.Sprintf("%.3f times (%.0f ms)", own/idealMs, own), own <= 1.1*idealMs,
	}}
}

func items(p *scratch.Project) []row {
	p.ShellAgents(instantAgent, "one")
	return growth(p, "1,000 items of two calls", "items.yaml", 1000)
}

// growingList times a loop that adds an item to a variable at each visit, and its replay.
func growingList(p *scratch.Project) []row {
	p.Write("list.yaml", p.Read("testdata/list.yaml"))
	runs := compare(p, 11, words("palabre list.yaml --size 300 --json"), words("palabre list.yaml --size 3000 --json"))
	var shows [2][]string
	for i, path := range p.Glob(".palabre/sessions/*.jsonl")[:2] {
		shows[i] = []string{"palabre", "show", strings.TrimSuffix(filepath.Base(path), ".jsonl")}
	}
	replays := compare(p, 11, shows[0], shows[1])
	slower, slowerReplay := runs[1].ms/runs[0].ms, replays[1].ms/replays[0].ms
	return []row{{
		"3,000 visits that each add to a list", "The run and its replay at most 15 times those of 300",
		fmt.Sprintf("%.1f and %.1f times (%.0f ms, %.0f ms)", slower, slowerReplay, runs[1].ms, replays[1].ms), max(slower, slowerReplay) <= 15,
	}}
}

// growth compares a run of a mode with one a tenth of its size.
func growth(p *scratch.Project, work, mode string, size int) []row {
	p.Write(mode, p.Read("testdata/"+mode))
	sized := func(n int) []string {
		return words(fmt.Sprintf("palabre %s --seat worker=one --size %d --json", mode, n))
	}
	costs := compare(p, 3, sized(size/10), sized(size))
	small, large := costs[0], costs[1]
	// Ids sort by time, so these are the first run of each size.
	var stored [2]float64
	for i, path := range p.Glob(".palabre/sessions/*.jsonl")[:2] {
		info, err := os.Stat(path)
		p.Check(err)
		stored[i] = float64(info.Size()) / (1 << 20)
	}
	slower, bigger, longer := large.ms/small.ms, large.mib/small.mib, stored[1]/stored[0]
	return []row{{
		work, "Time, memory and journal at most 12 times those at a tenth of the size",
		fmt.Sprintf("%.1f, %.1f and %.1f times (%.1f s, %.0f MiB, %.1f MiB)", slower, bigger, longer, large.ms/1000, large.mib, stored[1]),
		max(slower, bigger, longer) <= 12,
	}}
}

// listing compares what is read with 100 runs stored, which is more than is shown, and with 10,000.
func listing(p *scratch.Project) (rows []row) {
	p.ShellAgents(instantAgent, "one", "two")
	run(p, words(debateLine)...)
	journal, export := p.Read(p.Glob(".palabre/sessions/*.jsonl")[0]), p.Read(p.Glob(".palabre/*.md")[0])
	store := func(from, to int) {
		for i := from; i < to; i++ {
			p.Write(fmt.Sprintf(".palabre/sessions/run-%d.jsonl", i), journal)
			p.Write(fmt.Sprintf(".palabre/palabre-run-%d-2026-01-02T03-04-05-000Z.debate.md", i), export)
		}
	}
	read := func(command string) float64 {
		before := bytesRead(p)
		run(p, "palabre", command)
		return float64(bytesRead(p)-before) / 1024
	}
	store(1, 100)
	few := map[string]float64{"sessions": read("sessions"), "history": read("history")}
	store(100, 10_000)
	for _, command := range []string{"sessions", "history"} {
		many := read(command)
		rows = append(rows, row{
			"`" + command + "` over 10,000 stored runs", "Only what is shown is parsed",
			fmt.Sprintf("%.0f KiB read, against %.0f KiB over 100 runs; %.0f ms", many, few[command], compare(p, 11, []string{"palabre", command})[0].ms),
			many < few[command]+1,
		})
	}
	return rows
}
