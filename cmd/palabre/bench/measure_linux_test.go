package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"palabre/cmd/palabre/internal/scratch"
)

// BenchmarkTargets takes each measure once, whatever b.N is. A missed target is a row of the table, not a failure.
func BenchmarkTargets(b *testing.B) {
	program := filepath.Join(b.TempDir(), "palabre")
	mustRun(b, "go", "build", "-o", program, "..")
	var rows []row
	for _, measure := range []struct {
		name string
		take func(*scratch.Project) []row
	}{
		{"released", func(p *scratch.Project) []row { return besideRelease(p, buildRelease(b)) }},
		{"debate", debate}, {"ask", ask}, {"delta", delta}, {"validate", validate},
		{"visits", visits}, {"fan-out", fanOut}, {"branches", branches}, {"items", items}, {"list", growingList}, {"listing", listing},
		{"workspace", workspace}, {"review", review}, {"lsp", languageServer}, {"eval", evaluation},
	} {
		b.Run(measure.name, func(b *testing.B) {
			rows = append(rows, measure.take(scratch.New(b, program))...)
			b.ReportMetric(0, "ns/op") // leaves out a time that means nothing here
		})
	}
	fmt.Print("\n| Work | Target | Result | Met |\n|---|---|---|---|\n")
	for _, r := range rows {
		fmt.Printf("| %s | %s | %s | %s |\n", r.work, r.target, r.result, map[bool]string{true: "yes", false: "no"}[r.met])
	}
	load, _ := os.ReadFile("/proc/loadavg") // only a remark
	fmt.Printf("\n%d cores, %s, load average %.4s at the end\n\n", runtime.NumCPU(), runtime.Version(), load)
}

func mustRun(b *testing.B, command ...string) {
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		b.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, output)
	}
}

type row struct {
	work, target, result string
	met                  bool
}

// A cost is what one process took, from its start to its exit.
type cost struct {
	ms float64
	// mib is the peak resident memory. Linux counts this process's own as the least, so the measures keep that small.
	mib float64
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// run runs a command that must succeed, and throws its output away.
func run(p *scratch.Project, command ...string) cost {
	var stderr bytes.Buffer
	cmd := p.Command(command[0], command[1:]...)
	cmd.Stderr = &stderr
	started := time.Now()
	if err := cmd.Run(); err != nil {
		p.Check(fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, &stderr))
	}
	return cost{milliseconds(time.Since(started)), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
}

// compare runs the commands in turn, so that a busy moment slows them all, and returns the median cost of each.
func compare(p *scratch.Project, rounds int, commands ...[]string) []cost {
	times, sizes := make([][]float64, len(commands)), make([][]float64, len(commands))
	for range rounds {
		for i, command := range commands {
			c := run(p, command...)
			times[i], sizes[i] = append(times[i], c.ms), append(sizes[i], c.mib)
		}
	}
	medians := make([]cost, len(commands))
	for i := range medians {
		medians[i] = cost{median(times[i]), median(sizes[i])}
	}
	return medians
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func words(line string) []string { return strings.Fields(line) }

// bytesRead counts what this process and those that it has waited for have read from files and pipes.
func bytesRead(p *scratch.Project) (count int) {
	_, err := fmt.Sscanf(p.Read("/proc/self/io"), "rchar: %d", &count)
	p.Check(err)
	return count
}
