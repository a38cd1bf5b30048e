//go:build unix

package history

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
)

// alive reports whether the registered process still runs. Where there is a /proc,
// it also tells that process from a zombie and from a later one with the same number.
func (r registration) alive() (bool, error) {
	if ours, err := os.Readlink("/proc/self/ns/pid"); err == nil && r.PIDDomain != "" && !strings.HasSuffix(r.PIDDomain, ours) {
		return false, errors.New("its process is in another container or on another machine")
	}
	if err := syscall.Kill(r.PID, 0); errors.Is(err, syscall.ESRCH) {
		return false, nil
	} else if err != nil && !errors.Is(err, syscall.EPERM) {
		return false, err
	}
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.PID))
	const state, startTime = 0, 19 // counted from the field after the command's name
	if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > startTime {
		return fields[state] != "Z" && (r.ProcStart == "" || r.ProcStart == fields[startTime]), nil
	}
	return true, nil
}

// held reports whether another process holds the lock file.
func held(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	}
	return false, err
}

// claim takes an advisory lock, which the CLIs do not see. On a file system without locks, it always succeeds.
func claim(file *os.File) bool {
	return !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
