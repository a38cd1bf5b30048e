//go:build e2e

package windows

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// A call is how a stand-in was started.
type call struct {
	// Script is the first argument of node.exe.
	Script string
	// Args start with the stand-in's name.
	Args            []string
	Stdin, NodePath string
}

// generations are the files that a hanging agent, its child and its grandchild hold open while they live.
var generations = []string{"agent.held", "child.held", "grandchild.held"}

// standIn plays agent.exe, and node.exe with a script. It notes each call in `calls`, and reads stdin if its second argument is "-".
// Until the file `released` exists, the one named "hangs" holds its generations, and the one named "waits" does nothing.
func standIn(isNode bool) error {
	c := call{Args: os.Args[1:], NodePath: os.Getenv("NODE_PATH")}
	if isNode {
		c.Script, c.Args = c.Args[0], c.Args[1:]
	}
	if c.Args[0] == "holds" {
		return hold(c.Args[1:])
	}
	if slices.Index(c.Args, "-") == 1 {
		stdin, err := io.ReadAll(os.Stdin)
		if err != nil {
			return err
		}
		c.Stdin = string(stdin)
	}
	log, err := os.OpenFile("calls", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(log).Encode(c), log.Close()); err != nil {
		return err
	}
	if c.Args[0] == "hangs" && !exists("released") {
		return hold(generations)
	}
	for c.Args[0] == "waits" && !exists("released") {
		time.Sleep(10 * time.Millisecond)
	}
	_, err = fmt.Printf("Scripted reply of %s.\n", c.Args[0])
	return err
}

// hold keeps the first file open, and leaves the others to a child that has no tie to this process but its job.
func hold(files []string) error {
	file, err := os.Create(files[0])
	if err != nil {
		return err
	}
	defer file.Close()
	if len(files) > 1 {
		const detached = 0x8
		child := exec.Command(os.Args[0], append([]string{"holds"}, files[1:]...)...)
		child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: detached | syscall.CREATE_NEW_PROCESS_GROUP}
		if err := child.Start(); err != nil {
			return err
		}
	}
	time.Sleep(3 * patience)
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
