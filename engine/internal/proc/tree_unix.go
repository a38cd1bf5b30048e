//go:build unix

package proc

import (
	"crypto/rand"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// grace is the time between SIGTERM and SIGKILL.
	grace = time.Second
	// markVariable holds the mark of every tree that a process is part of. It finds a descendant
	// that has left its process group and lost its parent.
	markVariable = "PALABRE_PROCESS_TREE"

	errCommandLineTooLong = syscall.E2BIG
)

// A tree is a program in a session of its own, and its descendants.
type tree struct {
	group int
	mark  string
}

func startTree(cmd *exec.Cmd, onTerminal bool) (*tree, error) {
	t := &tree{mark: rand.Text()}
	cmd.Env = append(cmd.Env, markVariable+"="+os.Getenv(markVariable)+t.mark+".")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: onTerminal}
	// The mark is watched first, so that the program never runs unwatched.
	watchdog.watch(*t)
	if err := cmd.Start(); err != nil {
		watchdog.forget(*t)
		return nil, err
	}
	t.group = cmd.Process.Pid
	watchdog.watch(*t)
	return t, nil
}

// release kills what the exited program left in its group. A daemon that has detached itself stays.
func (t *tree) release() {
	_ = syscall.Kill(-t.group, syscall.SIGKILL)
	watchdog.forget(*t)
}

// end asks the whole tree to stop, and kills what has not after the grace.
func (t *tree) end() {
	members := t.members(nil)
	t.signal(members, syscall.SIGTERM)
	for start := time.Now(); len(members) > 0 && time.Since(start) < 2*grace; {
		time.Sleep(10 * time.Millisecond)
		members = t.members(members)
		if time.Since(start) > grace {
			t.signal(members, syscall.SIGKILL)
		}
	}
	t.signal(nil, syscall.SIGKILL)
}

func (t *tree) signal(members []process, sig syscall.Signal) {
	_ = syscall.Kill(-t.group, sig) // it may be gone already
	for _, p := range members {
		if p.group != t.group {
			_ = syscall.Kill(p.id, sig)
		}
	}
}

// A process is a living one: zombies are not listed.
type process struct{ id, parent, group int }

// members lists the tree's processes. Those known from before stay members when their parent dies.
func (t *tree) members(known []process) []process {
	var members []process
	has := func(list []process, id int) bool {
		return slices.ContainsFunc(list, func(p process) bool { return p.id == id })
	}
	others := processes()
	for firstPass, grew := true, true; grew; firstPass = false {
		grew = false
		others = slices.DeleteFunc(others, func(p process) bool {
			if has(members, p.parent) || firstPass && (p.group == t.group || has(known, p.id) || marked(p.id, t.mark)) {
				members = append(members, p)
				grew = true
				return true
			}
			return false
		})
	}
	return members
}

func exitOf(state *os.ProcessState) Exit {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return Exit{Code: state.ExitCode()}
}
