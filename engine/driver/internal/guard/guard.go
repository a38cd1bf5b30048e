// Package guard keeps agent CLIs to reading. It holds what their own drivers and the acp driver share.
package guard

import (
	"bytes"
	"os"
	"slices"
	"strings"
)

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
