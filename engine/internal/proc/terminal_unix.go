//go:build unix

package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

func connect(cmd *exec.Cmd, c Command) (*streams, error) {
	if c.Terminal == nil {
		return connectPipes(cmd, c)
	}
	screen, tty, err := pty.Open()
	if err != nil {
		return nil, err
	}
	s := &streams{stdin: keyboard{screen}, stdout: screen, childEnds: []*os.File{tty}}
	size := &pty.Winsize{Cols: uint16(c.Terminal.Cols), Rows: uint16(c.Terminal.Rows)}
	if err := errors.Join(pty.Setsize(tty, size), typeVerbatim(tty)); err != nil {
		s.close()
		return nil, err
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty
	return s, nil
}

// keyboard stays open after the input, since closing a terminal hangs up on the program.
type keyboard struct{ io.Writer }

func (keyboard) Close() error { return nil }

// typeVerbatim keeps the terminal from echoing the input into the output,
// from cutting long lines, and from acting on control characters.
func typeVerbatim(tty *os.File) error {
	fd := int(tty.Fd())
	mode, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	mode.Lflag &^= unix.ECHO | unix.ICANON | unix.ISIG | unix.IEXTEN
	mode.Iflag &^= unix.IXON
	mode.Cc[unix.VMIN], mode.Cc[unix.VTIME] = 1, 0
	return unix.IoctlSetTermios(fd, setTermios, mode)
}
