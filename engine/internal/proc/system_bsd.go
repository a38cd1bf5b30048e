//go:build unix && !linux

package proc

import (
	"fmt"
	"os/exec"
	"strings"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TIOCGETA, unix.TIOCSETA

func processes() []process {
	// Without ps, only the process group is ended.
	table, _ := exec.Command("/bin/ps", "-ax", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat=").Output()
	var list []process
	for line := range strings.Lines(string(table)) {
		var p process
		var state string
		if _, err := fmt.Sscan(line, &p.id, &p.parent, &p.group, &state); err == nil && state[0] != 'Z' {
			list = append(list, p)
		}
	}
	return list
}

// marked is always false: these systems have no cheap way to read another process's environment.
func marked(int, string) bool { return false }
