//go:build unix

package terminal

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// pipeHasData counts the bytes, since poll would also take the end of the input for data.
func pipeHasData(pipe *os.File) bool {
	const linuxFIONREAD, bsdFIONREAD = 0x541b, 0x4004667f
	request := uint(bsdFIONREAD)
	if runtime.GOOS == "linux" {
		request = linuxFIONREAD
	}
	count, err := unix.IoctlGetInt(int(pipe.Fd()), request)
	return err == nil && count != 0
}
