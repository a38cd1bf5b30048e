// Package bans finds what a user has forbidden an agent CLI, where the flags that make it read-only, or give it a grant, would lift that.
//
// A rule is carried over. The user's own hooks stay on when one of them can refuse something. A project's code
// is never run, so where it could refuse a tool, the agent does not get that tool.
package bans

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/jsonc"

	"palabre/engine/internal/lazy"
	"palabre/engine/internal/proc"
	"palabre/engine/text"
)

// Withheld is tools that an agent does not get, since File guards them in a way that cannot be carried over.
type Withheld struct {
	File  string
	Tools []string
}

// Read returns the content of a settings file, or nil when it cannot be read. The agent cannot read it then either.
func Read(path string) []byte {
	// A project could put a pipe or a device there.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := os.ReadFile(path)
	return bytes.TrimPrefix(content, []byte("\ufeff"))
}

// ReadJSON reads a file of JSON, which may have comments. What is missing or of another type stays empty.
func ReadJSON[T any](path string) T { return parseJSON[T](Read(path)) }

func parseJSON[T any](data []byte) (settings T) {
	content, _ := text.Decode(data) // what is not text holds no settings
	_ = json.Unmarshal(jsonc.ToJSON([]byte(content)), &settings)
	return settings
}

// Mentions tells whether a file exists and holds one of the words.
func Mentions(path string, words ...string) bool {
	content := Read(path)
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(content, []byte(word)) })
}

// Files lists the paths under dir that match a pattern. Unlike filepath.Glob, it takes dir literally.
func Files(dir, pattern string) []string {
	paths, _ := fs.Glob(os.DirFS(dir), pattern) // our patterns are well formed
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}

// ProjectFolders returns a program's folder and those above it, up to the root of its repository if it is in one.
func ProjectFolders(cmd proc.Command) []string {
	folders := cmd.Folders()
	for i, dir := range folders {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return folders[:i+1]
		}
	}
	return folders
}

// A Hook is a program that a CLI runs before it uses the tools that Matcher names.
type Hook struct {
	Matcher string `json:"matcher,omitempty"`
	// Handlers are kept whole, since their keys differ by type and by release.
	Handlers []map[string]any `json:"hooks"`
}

// mcpTool matches the name of an MCP tool in a matcher. Its group is the server's part.
var mcpTool = lazy.Regexp(`(mcp__[^|]+?)__[^|]*`)

// Guarded returns those of the tools that one of the hooks is run for. A tool named mcp__server stands for all that the server has.
func Guarded(hooks []Hook, tools []string) []string {
	return slices.DeleteFunc(slices.Clone(tools), func(tool string) bool {
		return !slices.ContainsFunc(hooks, func(h Hook) bool {
			matcher := strings.NewReplacer(",", "|", " ", "").Replace(h.Matcher)
			// A matcher that Go cannot compile, such as *, may match anything.
			matches, err := regexp.MatchString(mcpTool().ReplaceAllString(matcher, "$1"), tool)
			return matches || err != nil
		})
	})
}

// FlagValues returns the value of each use of a flag, which is "" for a switch. The words up to the next flag are one value.
func FlagValues(args []string, names ...string) (values []string) {
	for i, arg := range args {
		name, value, attached := strings.Cut(arg, "=")
		if !slices.Contains(names, name) {
			continue
		}
		if !attached {
			rest := args[i+1:]
			if next := slices.IndexFunc(rest, func(word string) bool { return strings.HasPrefix(word, "-") }); next >= 0 {
				rest = rest[:next]
			}
			value = strings.Join(rest, " ")
		}
		values = append(values, value)
	}
	return values
}
