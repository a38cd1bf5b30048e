package terminal

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"time"
)

const (
	// patience is how long a write waits for the reader. A reader that keeps up so sees everything as it happens, and a closed pipe is noticed at once.
	patience = 100 * time.Millisecond
	// grace is how long the reader still has after a signal.
	grace = time.Second
)

var errNotRead = errors.New("nobody is reading the output")

// New returns a Terminal whose writes to a pipe never block for long. A pager that nobody scrolls
// then keeps no reply from being stored, and no signal from ending the process. Call Flush at the end.
func New(in io.Reader, out, errOut io.Writer) Terminal {
	t := Terminal{In: in, Out: out, Err: errOut}
	outPipe, errPipe := pipeInfo(out), pipeInfo(errOut)
	if outPipe != nil {
		t.Out = &queuedWriter{w: out}
	}
	switch {
	case errPipe == nil:
	case outPipe != nil && runtime.GOOS != "windows" && os.SameFile(outPipe, errPipe): // Windows gives pipes no identity
		t.Err = t.Out // after 2>&1, one queue keeps the order
	default:
		t.Err = &queuedWriter{w: errOut}
	}
	return t
}

// pipeInfo is nil for a stream that is no pipe or socket.
func pipeInfo(stream io.Writer) fs.FileInfo {
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			return info
		}
	}
	return nil
}

// Flush waits until all that was written has been read, and returns stdout's failure. It gives up soon after ctx is done.
func (t Terminal) Flush(ctx context.Context) error {
	var err error
	if out, queued := t.Out.(*queuedWriter); queued {
		err = out.flush(ctx)
	}
	if errOut, queued := t.Err.(*queuedWriter); queued {
		_ = errOut.flush(ctx) // there is nowhere to report this
	}
	return err
}

// A queuedWriter keeps in memory what its reader is not ready for. It is safe for concurrent use.
type queuedWriter struct {
	w io.Writer

	mu      sync.Mutex
	pending []byte
	// drained is closed once pending has been written. It is nil while nothing is being written.
	drained chan struct{}
	err     error
}

// Write returns the failure of this write or of an earlier one, as far as it is known.
func (q *queuedWriter) Write(p []byte) (int, error) {
	if drained := q.add(p); drained != nil {
		select {
		case <-drained:
		case <-time.After(patience):
		}
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err != nil {
		return 0, q.err
	}
	return len(p), nil
}

// add queues p. It returns a channel to wait on, or nil when the reader is behind already.
func (q *queuedWriter) add(p []byte) <-chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.err != nil {
		return nil
	}
	q.pending = append(q.pending, p...)
	if q.drained != nil {
		return nil
	}
	q.drained = make(chan struct{})
	go q.drain()
	return q.drained
}

func (q *queuedWriter) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.pending) > 0 && q.err == nil {
		data := q.pending
		q.pending = nil
		q.mu.Unlock()
		_, err := q.w.Write(data)
		q.mu.Lock()
		q.err = cmp.Or(q.err, err)
	}
	close(q.drained)
	q.drained = nil
}

func (q *queuedWriter) flush(ctx context.Context) error {
	q.mu.Lock()
	drained, err := q.drained, q.err
	q.mu.Unlock()
	if drained == nil || err != nil {
		return err
	}
	select {
	case <-drained:
	case <-ctx.Done():
	}
	select {
	case <-drained:
	case <-time.After(grace):
		err = errNotRead
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.err = cmp.Or(q.err, err)
	return q.err
}
