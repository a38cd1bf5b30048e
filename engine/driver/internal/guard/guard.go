// Package guard keeps agent CLIs to reading. It holds what their own drivers and the acp driver share.
package guard

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/driver/internal/call"
)

// A Setting is where and how to start an agent.
type Setting struct {
	Args, Env []string
	Dir       string
	// Preface goes before the prompt.
	Preface string
}

// leave moves the agent to an empty folder, for a project that it would obey if started there.
// The folder is always the same, since agents keep records for each one that they have seen.
func (s *Setting) leave(c *call.Call, project string) error {
	s.Preface = fmt.Sprintf("The project is in %s, not in your working directory: give your tools absolute paths.\n\n", project)
	cache, err := os.UserCacheDir()
	if s.Dir = filepath.Join(cache, "palabre", "empty"); err != nil || os.MkdirAll(s.Dir, 0o700) != nil {
		s.Dir, err = c.Scratch()
	}
	return err
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// AsText keeps an agent from running a prompt as one of its own commands, such as /cost.
func AsText(prompt string) string {
	if start := strings.TrimSpace(prompt); strings.HasPrefix(start, "/") || strings.HasPrefix(start, "$") {
		return "Message:\n" + prompt
	}
	return prompt
}

// Mentions tells whether a file exists and holds one of the words.
func Mentions(path string, words ...string) bool {
	content, _ := os.ReadFile(path) // what we cannot read, the agent cannot either
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(content, []byte(word)) })
}
