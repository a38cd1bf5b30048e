//go:build unix

package proc

import (
	"bufio"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const runnerVariable = "PROC_TEST_RUNNER"

// TestMain lets the test binary stand in for a runner that is about to be killed.
func TestMain(m *testing.M) {
	if script := os.Getenv(runnerVariable); script != "" {
		c := shell(script)
		c.Stdout = os.Stdout
		_, _ = Run(context.Background(), c)
		return
	}
	os.Exit(m.Run())
}

func shell(script string) Command { return Command{Name: "/bin/sh", Args: []string{"-c", script}} }

type writerFunc func([]byte) error

func (f writerFunc) Write(p []byte) (int, error) { return len(p), f(p) }

func output(t *testing.T, c Command) (string, Exit, error) {
	t.Helper()
	var out strings.Builder
	c.Stdout = &out
	exit, err := Run(t.Context(), c)
	return out.String(), exit, err
}

// wantGone waits for the processes whose ids are the words of ids to end.
func wantGone(t *testing.T, ids string) {
	t.Helper()
	words := strings.Fields(ids)
	if len(words) == 0 {
		t.Fatal("the program printed no process id")
	}
	listed := func(p process) bool { return slices.Contains(words, strconv.Itoa(p.id)) }
	for start := time.Now(); slices.ContainsFunc(processes(), listed); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			t.Fatalf("one of %v is still alive", words)
		}
	}
}

// stubborn prints the ids of a tree that ignores SIGTERM. Where it can, it
// adds an orphan in a session of its own and a child with no environment.
func stubborn() string {
	script := `trap '' TERM; sleep 100 & ids="$$ $!"; env -i sleep 100 & ids="$ids $!";`
	if _, err := exec.LookPath("setsid"); err == nil && runtime.GOOS == "linux" {
		script += `ids="$ids $(setsid sh -c 'sleep 100 >/dev/null 2>&1 & echo $!')";`
	}
	return script + `echo $ids; wait`
}

func TestRunConnectsEverything(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("DROPPED", "dropped")
	var stderr strings.Builder
	c := shell(`cat; echo "$KEPT,$DROPPED,$ADDED,$PWD"; echo oops >&2; exit 3`)
	c.Dir, c.Env, c.Stdin, c.Stderr = t.TempDir(), []string{"ADDED=added"}, strings.NewReader("in,"), &stderr
	c.Unset = func(name string) bool { return name == "DROPPED" }
	out, exit, err := output(t, c)
	if want := "in,kept,,added," + c.Dir + "\n"; out != want || stderr.String() != "oops\n" || exit != (Exit{Code: 3}) || err != nil {
		t.Errorf("got %q, %q, %v, %v; want %q", out, stderr.String(), exit, err, want)
	}
}

func TestSignalIsAFailure(t *testing.T) {
	if _, exit, err := output(t, shell(`kill -9 $$`)); exit != (Exit{Code: 137, Signal: "SIGKILL"}) || err != nil {
		t.Errorf("got %v, %v", exit, err)
	}
}

func TestUnreadInput(t *testing.T) {
	c := shell(`echo done`)
	c.Stdin = strings.NewReader(strings.Repeat("x", 4<<20))
	if out, exit, err := output(t, c); out != "done\n" || exit.Code != 0 || err != nil {
		t.Errorf("got %q, %v, %v", out, exit, err)
	}
}

func TestCancelEndsTheTree(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var ids string
	c := shell(stubborn())
	c.Stdout = writerFunc(func(p []byte) error { ids += string(p); cancel(); return nil })
	if _, err := Run(ctx, c); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantGone(t, ids)
}

func TestKilledRunnerLeavesNothing(t *testing.T) {
	t.Parallel()
	runner := exec.Command(os.Args[0])
	runner.Env = append(os.Environ(), runnerVariable+"="+stubborn())
	stdout, err := runner.StdoutPipe()
	if err := errors.Join(err, runner.Start()); err != nil {
		t.Fatal(err)
	}
	ids, err := bufio.NewReader(stdout).ReadString('\n')
	if err := errors.Join(err, runner.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	_ = runner.Wait()
	wantGone(t, ids)
}

func TestLimits(t *testing.T) {
	t.Parallel()
	slow, silent, mute, flood := shell(`sleep 100`), shell(`echo hi; sleep 100`), shell(`exec >&- 2>&-; sleep 100`), shell(`yes >&2`)
	slow.Timeout, silent.IdleTimeout, mute.IdleTimeout, flood.MaxOutput = time.Millisecond, 50*time.Millisecond, time.Millisecond, 1000
	if _, _, err := output(t, slow); !errors.Is(err, ErrTimeout) {
		t.Errorf("slow: got %v", err)
	}
	for _, c := range []Command{silent, mute} {
		if _, _, err := output(t, c); !errors.Is(err, ErrIdle) {
			t.Errorf("%v: got %v", c.Args, err)
		}
	}
	_, _, err := output(t, flood)
	if e, ok := errors.AsType[*TooLargeError](err); !ok || e.Limit != 1000 || e.Seen <= 1000 {
		t.Errorf("flood: got %v", err)
	}
}

func TestWriterStopsTheProgram(t *testing.T) {
	enough := errors.New("enough")
	for _, script := range []string{`echo hi; sleep 100`, `echo hi`} {
		c := shell(script)
		c.Stdout = writerFunc(func([]byte) error { return enough })
		if _, err := Run(t.Context(), c); !errors.Is(err, enough) {
			t.Errorf("%s: got %v", script, err)
		}
	}
}

func TestLeftoverChildIsEnded(t *testing.T) {
	t.Parallel()
	for _, script := range []string{`sleep 100 & echo $!`, `sleep 100 >/dev/null 2>&1 & echo $!`} {
		ids, exit, err := output(t, shell(script))
		if exit.Code != 0 || err != nil {
			t.Errorf("%s: got %v, %v", script, exit, err)
		}
		wantGone(t, ids)
	}
}

func TestSlowWriterLosesNothing(t *testing.T) {
	t.Parallel()
	total := 0
	c := shell(`head -c 40000 /dev/zero`)
	c.Stdout = writerFunc(func(p []byte) error {
		if total == 0 {
			time.Sleep(2 * linger)
		}
		total += len(p)
		return nil
	})
	if _, err := Run(t.Context(), c); total != 40000 || err != nil {
		t.Errorf("got %d bytes, %v", total, err)
	}
}

func TestTerminal(t *testing.T) {
	c := shell(`read -r line; stty size; echo ${#line} >&2`)
	c.Terminal, c.Stdin = &Size{Cols: 90, Rows: 30}, strings.NewReader(strings.Repeat("x", 9000)+"\x03\r")
	if out, exit, err := output(t, c); out != "30 90\r\n9001\r\n" || exit.Code != 0 || err != nil {
		t.Errorf("got %q, %v, %v", out, exit, err)
	}
}

func TestStartErrors(t *testing.T) {
	dir := t.TempDir()
	for name, mode := range map[string]os.FileMode{"plain": 0o600, "orphan": 0o700} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/no/such/shell\n"), mode); err != nil {
			t.Fatal(err)
		}
	}
	for reason, c := range map[string]Command{
		"not on PATH":       {Name: "no-such-program"},
		"no such file":      {Name: "./absent", Dir: dir},
		"not executable":    {Name: "./plain", Dir: dir},
		"interpreter":       {Name: "./orphan", Dir: dir},
		"a directory":       {Name: dir},
		"working directory": {Name: "sh", Dir: filepath.Join(dir, "absent")},
		"longer than":       shell(strings.Repeat(" ", 4<<20)),
		"NUL":               shell("\x00"),
	} {
		_, err := Run(t.Context(), c)
		e, ok := errors.AsType[*StartError](err)
		if !ok || !strings.Contains(e.Reason, reason) || e.NotFound != (reason == "not on PATH" || reason == "no such file") {
			t.Errorf("%s: got %#v", reason, err)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	b.Run("proc", func(b *testing.B) {
		for b.Loop() {
			if _, err := Run(b.Context(), shell("echo hi")); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("exec", func(b *testing.B) {
		for b.Loop() {
			if _, err := exec.Command("/bin/sh", "-c", "echo hi").Output(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
