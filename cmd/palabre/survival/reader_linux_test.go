package survival

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

// stalled starts palabre with a stdout and a stderr that are one pipe, which nobody reads.
func (p project) stalled(line string, stdin io.Reader) (c *process, pipe *os.File) {
	pipe, out, err := os.Pipe()
	p.Check(err)
	p.t.Cleanup(func() { pipe.Close() })
	defer out.Close()
	c = p.palabre(line)
	c.Stdin, c.Stdout, c.Stderr = stdin, out, out
	p.Check(c.Start())
	return c, pipe
}

func (p project) await(what string, happened func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s never happened", what)
		}
	}
}

// longReply fills any pipe.
const longReply = `cat >/dev/null; echo "Scripted reply $$."; yes 'More words.' | head -c 200000`

func TestAReaderThatHasStalledLosesNoReplyAndBlocksNoSignal(t *testing.T) {
	t.Parallel()
	for flags, signal := range map[string]syscall.Signal{"--json": syscall.SIGTERM, "--plain --trace": syscall.SIGINT, "--renderer pretty": syscall.SIGHUP} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			p.ShellAgents(longReply, "one", "two", "three")
			c, _ := p.stalled("ask --subject caching --agents one two three --no-summary "+flags, nil)
			p.await("storing three replies", func() bool { return len(p.storedReplies()) == 3 })
			p.Check(c.Process.Signal(signal))
			p.expect(p.finish(c), 130)
		})
	}
}

func TestAReaderThatComesBackGetsEverything(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ShellAgents(longReply, "one", "two")
	c, pipe := p.stalled(debateLine+" --turns 2", nil)
	p.await("the export", func() bool { return p.Glob(".palabre/*.md") != nil })
	all, err := io.ReadAll(pipe)
	p.Check(err)
	p.expect(p.finish(c), 0)
	p.expectReplies(append(p.storedReplies(), `"type":"done"`), "the output", string(all))

	// Any other command that is blocked on its output ends on a signal too.
	id, _ := p.stored()
	c, pipe = p.stalled("show "+id, nil)
	_, err = pipe.Read(make([]byte, 1))
	p.Check(errors.Join(err, c.Process.Signal(syscall.SIGTERM)))
	p.expect(p.finish(c), 130)
}

func TestAnMCPClientThatHasStalled(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.ShellAgents(longReply, "one", "two")
	requests, send, err := os.Pipe()
	p.Check(err)
	defer requests.Close()
	defer send.Close()
	c, pipe := p.stalled("mcp", requests)
	const ask = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"ask","_meta":{"progressToken":%[1]d},` +
		`"arguments":{"subject":"caching","summary":false,"seats":{"panel":["one","two"]}}}}` + "\n"
	fmt.Fprintln(send, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`)
	fmt.Fprintln(send, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	// The first answer fills the pipe, and the second run must still get to its end.
	for runs := 1; runs <= 2; runs++ {
		fmt.Fprintf(send, ask, runs)
		p.await("the export", func() bool { return len(p.Glob(".palabre/*.md")) == runs })
	}
	// An export comes before its answer, and with no answer under way a signal is a clean end.
	for read, piece := "", make([]byte, 512); !strings.Contains(read, `,"result":{"content"`); {
		n, err := pipe.Read(piece)
		p.Check(err)
		read += string(piece[:n])
	}
	p.Check(c.Process.Signal(syscall.SIGTERM))
	p.expect(p.finish(c), 130)
}
