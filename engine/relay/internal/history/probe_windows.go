package history

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// alive reports whether the registered process still runs.
func (r registration) alive() (bool, error) {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(r.PID))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing was written
	event, err := windows.WaitForSingleObject(process, 0)
	return event == uint32(windows.WAIT_TIMEOUT), err
}

// held reports whether another process holds the lock file.
func held(path string) (bool, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false, err
	}
	const unshared = 0
	file, err := windows.CreateFile(name, windows.GENERIC_READ, unshared, nil, windows.OPEN_EXISTING, 0, 0)
	if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return false, windows.CloseHandle(file)
}

// claim locks one byte far past the end of the file, since Windows keeps writers out of a locked range.
func claim(file *os.File) bool {
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY,
		0, 1, 0, &windows.Overlapped{OffsetHigh: math.MaxInt32})
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
