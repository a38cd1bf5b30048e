package quietterm

import "syscall"

var term, wasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") } // at worst, start-up is slow

// Restore gives TERM back the value that the program started with.
func Restore() {
	if wasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
