//go:build unix

package guard

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAllBut(t *testing.T) {
	patterns := allBut([]string{"read", "grep", "webfetch", "My-notes_*"})
	for want, tools := range map[bool]string{
		false: "read grep webfetch My-notes_add",
		true:  "bash rea reads read_file glob web websearch Task My-notes My-notes2_add external_directory",
	} {
		for tool := range strings.FieldsSeq(tools) {
			denied := slices.ContainsFunc(patterns, func(pattern string) bool {
				matches, _ := path.Match(pattern, tool)
				return matches
			})
			if denied != want {
				t.Errorf("%s is denied: %v", tool, denied)
			}
		}
	}
}

func TestUnsafeLinks(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	in := func(name string) string { return filepath.Join(root, name) }
	err = errors.Join(err, os.Mkdir(in(".git"), 0o700), os.Mkdir(in("node_modules"), 0o700), os.WriteFile(in(".git/config"), nil, 0o600), os.WriteFile(in("file"), nil, 0o600))
	for link, target := range map[string]string{
		"safe": "file", "config": ".git/config", "dangling": "absent", "out": "..", "node_modules/a": "..", "node_modules/b": "..",
	} {
		err = errors.Join(err, os.Symlink(target, in(link)))
	}
	if got := strings.Join(unsafeLinks(root), " "); got != "config dangling node_modules out" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
