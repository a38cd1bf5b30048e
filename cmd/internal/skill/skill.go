// Package skill installs the text that teaches other agents to call palabre.
package skill

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"palabre/engine/text"
)

//go:embed SKILL.md
var content string

const fileName = "SKILL.md"

// A State compares a copy with the skill in this binary.
type State string

// The states of a copy.
const (
	Absent     State = "absent"
	Current    State = "current"
	Different  State = "different"
	Unreadable State = "unreadable"
)

// A Copy is a folder that holds the skill, or could.
type Copy struct {
	Folder string `json:"path"`
	State  State  `json:"state"`
}

// Copies lists the copies under the given folders. Two names for one folder count once.
func Copies(roots ...string) []Copy {
	copies, seen := []Copy{}, map[string]bool{}
	for _, root := range roots {
		for _, agent := range []string{".agents", ".claude", ".codex"} {
			c := inspect(root, agent)
			resolved, _ := filepath.EvalSymlinks(c.Folder) // fails for absent copies, which are dropped
			if c.State != Absent && !seen[resolved] {
				copies = append(copies, c)
				seen[resolved] = true
			}
		}
	}
	return copies
}

// For returns the copy that an agent reads in the user's home.
func For(agent, home string) (Copy, error) {
	folder, ok := map[string]string{"codex": ".agents", "claude": ".claude"}[agent]
	if !ok {
		return Copy{}, fmt.Errorf("there is no skill for %q; %s", agent, text.Hint(agent, []string{"codex", "claude"}))
	}
	return inspect(home, folder), nil
}

func inspect(root, agentFolder string) Copy {
	c := Copy{Folder: filepath.Join(root, agentFolder, "skills", "palabre"), State: Unreadable}
	info, err := os.Stat(c.file())
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		c.State = Absent
	}
	if err != nil || !info.Mode().IsRegular() {
		return c
	}
	data, err := os.ReadFile(c.file())
	if err != nil {
		return c
	}
	c.State = Different
	if found, _ := text.Decode(data); found == content {
		c.State = Current
	}
	return c
}

func (c Copy) file() string { return filepath.Join(c.Folder, fileName) }

// Write makes the copy current. A different text is first saved under home, in the file that is returned.
func (c Copy) Write(home string, now time.Time) (backup string, err error) {
	switch c.State {
	case Unreadable:
		return "", fmt.Errorf("%s cannot be read, so it cannot be saved; fix or remove it", c.file())
	case Different:
		if backup, err = c.save(filepath.Join(home, ".palabre", "skill-backups"), now); err != nil {
			return "", fmt.Errorf("cannot save the old skill: %w", err)
		}
	}
	if err := os.MkdirAll(c.Folder, 0o755); err != nil {
		return backup, err
	}
	// Removed first, so that a symbolic link is replaced and not written through.
	if err := os.Remove(c.file()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return backup, err
	}
	return backup, os.WriteFile(c.file(), []byte(content), 0o644)
}

func (c Copy) save(backups string, now time.Time) (string, error) {
	old, err := os.ReadFile(c.file())
	if err := errors.Join(err, os.MkdirAll(backups, 0o700)); err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(backups, now.UTC().Format("2006-01-02T15-04-05Z-"))
	if err != nil {
		return "", err
	}
	backup := filepath.Join(folder, fileName)
	return backup, os.WriteFile(backup, old, 0o600)
}
