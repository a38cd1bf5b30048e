package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"time"

	"palabre/engine/internal/awake"
	"palabre/engine/internal/inflight"
)

// linger is how long output is awaited after the program has exited. A helper such as tee needs
// a moment to flush; a child that holds the pipe for longer is ended.
const linger = 300 * time.Millisecond

// streams are this process's ends of a child's pipes or terminal. Any may be nil.
type streams struct {
	stdin          io.WriteCloser
	stdout, stderr *os.File
	// childEnds stay open here only until the child has its own copies.
	childEnds []*os.File
}

func connectPipes(cmd *exec.Cmd, c Command) (*streams, error) {
	outR, outW, outErr := os.Pipe()
	errR, errW, errErr := os.Pipe()
	s := &streams{stdout: outR, stderr: errR, childEnds: []*os.File{outW, errW}}
	cmd.Stdout, cmd.Stderr = outW, errW
	err := errors.Join(outErr, errErr)
	if err == nil && c.Stdin != nil {
		s.stdin, err = cmd.StdinPipe()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// begin is called once the child runs.
func (s *streams) begin(input io.Reader) {
	for _, f := range s.childEnds {
		f.Close()
	}
	if input != nil {
		go func() {
			_, _ = io.Copy(s.stdin, input) // a program may exit without reading it all
			s.stdin.Close()
		}()
	}
}

func (s *streams) close() {
	for _, f := range append(s.childEnds, s.stdout, s.stderr) {
		f.Close()
	}
}

// A chunk is a piece of output and where it goes. Without data, it is the end of a stream.
type chunk struct {
	data []byte
	to   io.Writer
}

// pump delivers the output until it ends. held is true when something kept a stream open after the
// program's exit. refused is why the output was not all taken; stop has been called with it.
func (s *streams) pump(ctx context.Context, c Command, exited <-chan struct{}, stop func(error)) (held bool, refused error) {
	chunks, done, open := make(chan chunk), make(chan struct{}), 0
	defer close(done)
	for from, to := range map[*os.File]io.Writer{s.stdout: c.Stdout, s.stderr: c.Stderr} {
		if from != nil {
			open++
			go read(from, to, chunks, done)
		}
	}

	idle := awake.AfterFunc(c.IdleTimeout, func() { stop(ErrIdle) })
	defer idle.Stop()
	var meter inflight.Meter
	defer meter.Close()
	var seen int64
	patience := linger
	for open > 0 || exited != nil {
		var silence <-chan time.Time
		if exited == nil {
			silence = time.After(patience)
		}
		since := time.Now()
		select {
		case <-exited:
			exited = nil
		case <-silence:
			return true, refused
		case next := <-chunks:
			// Only time spent waiting counts, so a slow writer loses nothing.
			if exited == nil {
				patience -= time.Since(since)
			}
			idle.Restart()
			seen += int64(len(next.data))
			switch {
			case next.data == nil:
				open--
			case refused != nil:
			case c.MaxOutput > 0 && seen > c.MaxOutput:
				refused = &TooLargeError{Limit: c.MaxOutput, Seen: seen}
			case next.to != nil:
				meter.Add(ctx, len(next.data), idle.Restart)
				_, refused = next.to.Write(next.data)
			}
			if refused != nil {
				stop(refused)
			}
		}
	}
	return false, refused
}

func read(from io.Reader, to io.Writer, chunks chan<- chunk, done <-chan struct{}) {
	// The channel has no room, so one buffer is being written out while the other fills.
	const size = 16 << 10
	filling, spare := make([]byte, size), make([]byte, size)
	for {
		n, _ := from.Read(filling) // a closed terminal reads as an error, a closed pipe as EOF
		next := chunk{to: to}
		if n > 0 {
			next.data = filling[:n]
		}
		select {
		case chunks <- next:
		case <-done:
			return
		}
		if n == 0 {
			return
		}
		filling, spare = spare, filling
	}
}
