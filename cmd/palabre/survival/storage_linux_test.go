package survival

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// longAgent fills a disk quickly: each reply takes a page.
const longAgent = `cat >/dev/null; echo "Scripted reply $$." >>"$HOME/calls"; echo "Scripted reply $$."; yes | head -c 2700`

// expectResumable fails unless a debate that stopped early can be finished, with a call for each missing reply and no other.
func (p project) expectResumable() {
	p.t.Helper()
	id, _ := p.stored()
	stored, called := p.storedReplies(), len(p.log("calls"))
	p.expect(p.finish(p.palabre("resume --yes "+id)), 0)
	if calls := len(p.log("calls")) - called; calls != 5-len(stored) {
		p.t.Fatalf("%d of 5 replies were stored, and the resume made %d calls", len(stored), calls)
	}
	p.expectReplies(stored, "the export", p.lastExport())
}

// expectNothingLost judges a debate that may have run out of room, and reports whether it did.
func (p project) expectNothingLost(c *process, cause string, makeRoom func()) (full bool) {
	p.t.Helper()
	calls := p.log("calls")
	p.expectReplies(calls, "what was printed", c.stdout.String())
	if c.ProcessState.Success() {
		p.expectReplies(calls, "the export", p.lastExport())
		return false
	}
	p.expect(c, 1, cause, `"type":"error"`)
	if stored := p.storedReplies(); len(calls) > len(stored)+1 {
		p.t.Fatalf("%d calls were made although only %d replies could be stored", len(calls), len(stored))
	}
	makeRoom()
	if len(calls) > 0 {
		p.expectResumable()
	}
	return true
}

func TestFileSizeLimit(t *testing.T) {
	t.Parallel()
	// From a header that does not fit to a whole run that does. The unit of ulimit is 512 bytes.
	for blocks, full := 16, true; full; blocks += 11 {
		p := newProject(t)
		p.ShellAgents(longAgent, "one", "two")
		full = p.expectNothingLost(p.finish(p.limited(fmt.Sprint("-f ", blocks), debateLine)), "file too large", func() {})
		if !full && blocks == 16 {
			t.Fatal("the limit had no effect")
		}
	}
}

// A mount is seen by the whole machine, so the quick suite relies on TestFileSizeLimit for writes that fail.
func TestFullDisk(t *testing.T) {
	if !*long {
		t.Skip("it needs -long")
	}
	t.Parallel()
	for kib, full := 4, true; full; kib += 8 {
		p := newProject(t)
		p.ShellAgents(longAgent, "one", "two")
		if err := syscall.Mount("none", p.Dir, "tmpfs", 0, fmt.Sprintf("size=%dk", kib)); err != nil {
			t.Skipf("a small disk cannot be mounted here: %v", err)
		}
		t.Cleanup(func() { p.Check(syscall.Unmount(p.Dir, syscall.MNT_DETACH)) })
		full = p.expectNothingLost(p.finish(p.palabre(debateLine)), "no space left on device", func() {
			p.Check(syscall.Mount("none", p.Dir, "tmpfs", syscall.MS_REMOUNT, "size=1m"))
		})
	}
}

// unprivileged makes permissions count: root, whom they do not stop, runs the process as somebody else.
func (p project) unprivileged(c *process) *process {
	if os.Getuid() != 0 {
		return c
	}
	const nobody = 65534
	program := p.Read(c.Path) // the folder of the test binary is private
	p.Check(os.Remove(c.Path))
	p.Check(os.WriteFile(c.Path, []byte(program), 0o755))
	p.Check(os.Chmod(filepath.Dir(filepath.Dir(p.Dir)), 0o755))
	if err := os.Chown(p.Home, nobody, nobody); err != nil {
		p.t.Skipf("there is no other user here: %v", err)
	}
	c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return c
}

// This test is not parallel, since a program cannot be started while another goroutine's child holds it open for writing.
func TestReadOnlyFolder(t *testing.T) {
	p := newProject(t)
	p.Check(os.Chmod(p.Dir, 0o555))

	p.expect(p.finish(p.unprivileged(p.palabre(debateLine))), 1, "permission denied", "--no-checkpoint")
	if calls := p.log("calls"); len(calls) > 0 {
		t.Fatalf("%d calls were paid for a run that cannot be stored", len(calls))
	}

	c := p.finish(p.unprivileged(p.palabre(debateLine + " --no-checkpoint")))
	p.expect(c, 1, "permission denied", "outputDir")
	if printed := repliesIn(c.stdout.String()); len(printed) != 5 {
		t.Fatalf("%q were printed, want all five replies", printed)
	}
}

func TestClosedStdout(t *testing.T) {
	t.Parallel()
	for _, renderer := range []string{"ndjson", "plain"} {
		p := newProject(t)
		// The second agent answers only once the reader has gone.
		p.ShellAgents(`until [ -e "$HOME/closed" ]; do sleep 0.01; done`+agentScript, "two")
		c := p.palabre(debateLine + " --renderer " + renderer)
		c.Stdout = nil
		reader, err := c.StdoutPipe()
		p.Check(err)
		p.Check(c.Start())
		for lines := bufio.NewScanner(reader); lines.Scan(); {
			if replyPattern.MatchString(lines.Text()) {
				break
			}
		}
		p.Check(reader.Close())
		p.Write(filepath.Join(p.Home, "closed"), "")

		p.expect(p.finish(c), 1, "broken pipe", "its replies are in", "palabre resume")
		if stored := p.storedReplies(); len(stored) < 1 || len(stored) > 2 {
			t.Fatalf("%s: %d replies are stored, want the one that was read and at most one more", renderer, len(stored))
		}
		p.expectReplies(p.storedReplies(), "the export", p.lastExport())
		p.expectResumable()
	}
}

func TestFiftyRunsAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	// With --config, each run also writes to the user's trust store.
	line := debateLine + " --turns 1 --no-summary --config " + filepath.Join(p.Home, ".palabre", "palabre.config.json")
	runs := make([]*process, 50)
	for i := range runs {
		runs[i] = p.palabre(line)
		p.Check(runs[i].Start())
	}
	for _, c := range runs {
		p.expect(p.finish(c), 0)
	}
	paid := repliesIn(strings.Join(p.log("calls"), "\n"))
	for _, pattern := range []string{".palabre/*.md", ".palabre/sessions/*.jsonl"} {
		var kept []string
		for _, path := range p.Glob(pattern) {
			kept = append(kept, strings.Join(repliesIn(p.Read(path)), " and "))
		}
		slices.Sort(kept)
		if len(kept) != len(runs) || !slices.Equal(kept, paid) {
			t.Errorf("%s hold %q, want one each of %q", pattern, kept, paid)
		}
	}
	if trusted := strings.Count(p.Read(filepath.Join(p.Home, ".palabre", "trusted-configs.json")), ".jsonl"); trusted != len(runs) {
		t.Errorf("the trust store knows %d of the runs", trusted)
	}
}

func TestResumesAtOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.expect(p.finish(p.palabre(debateLine+" --max-calls 2")), 1, "budget-exceeded")
	id, _ := p.stored()
	resumes, succeeded := make([]*process, 8), 0
	for i := range resumes {
		resumes[i] = p.palabre("resume --yes --max-calls 9 " + id)
		p.Check(resumes[i].Start())
	}
	for _, c := range resumes {
		if p.finish(c).ProcessState.Success() {
			succeeded++
		} else if !strings.Contains(c.output(), "is complete") {
			p.expect(c, 1, "another process is running it")
		}
	}
	if calls := p.log("calls"); succeeded != 1 || len(calls) != 5 {
		t.Fatalf("%d resumes succeeded and %d calls were made, want 1 and 5", succeeded, len(calls))
	}
}
