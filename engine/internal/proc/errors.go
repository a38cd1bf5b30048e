package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// Why a program was stopped.
var (
	ErrTimeout = errors.New("the program ran out of time")
	ErrIdle    = errors.New("the program was silent for too long")
)

// A TooLargeError reports a program that was stopped for passing Command.MaxOutput.
type TooLargeError struct{ Limit, Seen int64 }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the program wrote more than %d bytes", e.Limit)
}

// A StartError reports a program that never ran.
type StartError struct {
	Name string
	// NotFound is true when there is no such program.
	NotFound bool
	// Code is the system's name for the cause, such as "ENOENT", when it is a common one.
	Code string
	// Reason gives the cause and the way out.
	Reason string
}

func (e *StartError) Error() string { return fmt.Sprintf("cannot start %q: %s", e.Name, e.Reason) }

// startError explains why a program that exists did not start.
func startError(name string, err error) *StartError {
	e := &StartError{Name: name, Reason: err.Error()}
	switch {
	case errors.Is(err, syscall.E2BIG), errors.Is(err, errCommandLineTooLong):
		e.Code, e.Reason = "E2BIG", "its arguments are longer than the system allows; give it the prompt on stdin, or less context"
	case runtime.GOOS == "windows" && !errors.Is(err, syscall.EINVAL):
		// Windows words its own errors, and the ways out below are those of Unix.
	case errors.Is(err, fs.ErrPermission):
		e.Code, e.Reason = "EACCES", "it is not executable; run chmod +x on it, or name its interpreter as the command"
	case errors.Is(err, syscall.EISDIR):
		e.Code, e.Reason = "EISDIR", "it is a directory; name the program inside it"
	case errors.Is(err, fs.ErrNotExist):
		e.Code, e.Reason = "ENOENT", "the interpreter on its #! line is missing, or that line ends in CRLF"
	case errors.Is(err, syscall.ENOEXEC):
		e.Code, e.Reason = "ENOEXEC", "it is not a program for this system; a script needs a #! line"
	case errors.Is(err, syscall.EINVAL):
		e.Code, e.Reason = "EINVAL", "an argument holds a NUL byte; give it the prompt on stdin"
	}
	return e
}

// checkDir exists because the system reports a missing directory as a missing program.
func checkDir(name, dir string) error {
	if dir == "" {
		return nil
	}
	problem := "is a file"
	switch info, err := os.Stat(dir); {
	case err != nil:
		problem = "does not exist"
	case info.IsDir():
		return nil
	}
	return &StartError{Name: name, Code: "ENOTDIR", Reason: fmt.Sprintf("its working directory %s %s", dir, problem)}
}
