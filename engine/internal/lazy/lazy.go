// Package lazy puts work off until it is needed, which keeps start-up quick.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern when it is first used.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
