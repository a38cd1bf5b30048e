//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// watchdogScript reads lists of the live trees, a mark or a negated process group a word. Its input
// ends when this process does, even by SIGKILL; it then ends the trees of the last list. A shell
// does this job because it starts in a millisecond and asks nothing of the program that embeds us.
const watchdogScript = `
while read -r line; do live=$line; done
[ -n "$live" ] || exit 0
signal() {
	for word in $live; do
		case $word in
		-*) kill -s "$1" -- "$word" ;;
		*) for file in $(grep -lsF "$word" /proc/[0-9]*/environ); do
			file=${file#/proc/}
			kill -s "$1" "${file%/*}"
		done ;;
		esac
	done
}
signal TERM
sleep 0.3
signal KILL
`

var watchdog watcher

// A watcher keeps the watchdog informed. It starts it with the first tree.
type watcher struct {
	mu     sync.Mutex
	input  io.WriteCloser
	groups map[string]int // by mark
}

func (w *watcher) watch(t tree) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.groups == nil {
		w.groups, w.input = map[string]int{}, startWatchdog()
	}
	w.groups[t.mark] = t.group
	w.send()
}

func (w *watcher) forget(t tree) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.groups, t.mark)
	w.send()
}

func (w *watcher) send() {
	var line []byte
	for mark, group := range w.groups {
		if group != 0 {
			line = fmt.Appendf(line, "-%d ", group)
		}
		line = append(line, mark+" "...)
	}
	// Without a watchdog, programs still run and still end on every other occasion.
	if w.input != nil {
		_, _ = w.input.Write(append(line, '\n'))
	}
}

func startWatchdog() io.WriteCloser {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "palabre-watchdog")
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return input
}
