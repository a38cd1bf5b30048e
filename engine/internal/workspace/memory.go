package workspace

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// Memory is a Provider and a Store that touches neither git nor the disk, for tests and previews. It runs no setup.
// It is not safe for concurrent use.
type Memory struct {
	// Clashes is asked before each merge, when it is not nil. If it names no file, the later side wins.
	Clashes func() []string

	layout  Layout
	commits map[string]tree
	// copies holds each by its root.
	copies map[string]*memoryCopy
}

// A tree holds the content of each file.
type tree map[string]string

// NewMemory returns a store whose copies seem to be in folder, and start with these files.
func NewMemory(folder, name string, files map[string]string) *Memory {
	m := &Memory{layout: Layout{Folder: folder, Name: name}, commits: map[string]tree{}, copies: map[string]*memoryCopy{}}
	m.layout.Base = m.store(files)
	return m
}

func (m *Memory) store(files tree) string {
	commit := fmt.Sprintf("%040d", len(m.commits))
	m.commits[commit] = maps.Clone(files)
	return commit
}

// RootOf returns the top of the copy that holds dir, or "".
func (m *Memory) RootOf(dir string) string {
	for root := range m.copies {
		if within(filepath.ToSlash(dir), []string{filepath.ToSlash(root)}) {
			return root
		}
	}
	return ""
}

// Write changes a file of the copy that holds dir. A nil content removes it.
func (m *Memory) Write(dir, path string, content *string) {
	switch c := m.copies[m.RootOf(dir)]; {
	case c == nil:
	case content == nil:
		delete(c.files, path)
	default:
		c.files[path] = *content
	}
}

func (m *Memory) state(commit string) State {
	state, before, after := State{Commit: commit}, m.commits[m.layout.Base], m.commits[commit]
	var patch strings.Builder
	for _, path := range differing(before, after) {
		state.Files = append(state.Files, path)
		if _, had := before[path]; !had {
			state.Added = append(state.Added, path)
		}
		if _, has := after[path]; !has {
			state.Removed = append(state.Removed, path)
		}
		patch.Write(diff.Diff("a/"+path, []byte(before[path]), "b/"+path, []byte(after[path])))
	}
	state.Diff = patch.String()
	return state
}

func differing(a, b tree) []string {
	paths := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
	return slices.DeleteFunc(paths, func(path string) bool {
		first, inA := a[path]
		second, inB := b[path]
		return inA == inB && first == second
	})
}

// Open returns the store itself.
func (m *Memory) Open(context.Context, Request) (Store, error) { return memoryStore{m}, nil }

type memoryStore struct{ *Memory }

func (m memoryStore) Layout() Layout                                { return m.layout }
func (m memoryStore) Warnings() []string                            { return nil }
func (m memoryStore) Rescued() []string                             { return nil }
func (m memoryStore) Publish(context.Context, string, string) error { return nil }
func (m memoryStore) Remove() error                                 { return nil }

func (m memoryStore) Rescue(_ context.Context, commit string) (string, error) { return commit, nil }

func (m memoryStore) Copy(name string) Copy {
	c := &memoryCopy{memory: m.Memory}
	m.copies[m.layout.Root(name)] = c
	return c
}

func (m memoryStore) Merge(_ context.Context, _, into string, commits []string) (State, error) {
	if m.Clashes != nil {
		if files := m.Clashes(); files != nil {
			return State{}, &ConflictError{files}
		}
	}
	merged := tree{}
	maps.Copy(merged, m.commits[into])
	for _, commit := range commits {
		for _, path := range differing(m.commits[m.layout.Base], m.commits[commit]) {
			delete(merged, path)
			if content, has := m.commits[commit][path]; has {
				merged[path] = content
			}
		}
	}
	return m.state(m.store(merged)), nil
}

type memoryCopy struct {
	memory *Memory
	head   string
	files  tree
}

func (c *memoryCopy) Build(ctx context.Context, commit string) error {
	_, err := c.Reset(ctx, commit)
	return err
}

func (c *memoryCopy) Reset(_ context.Context, commit string) ([]string, error) {
	dropped := differing(c.memory.commits[c.head], c.files)
	c.head, c.files = commit, tree{}
	maps.Copy(c.files, c.memory.commits[commit])
	return dropped, nil
}

func (c *memoryCopy) RunsSetup() bool                { return false }
func (c *memoryCopy) EndSetup(context.Context) error { return nil }
func (c *memoryCopy) Begin(bool) error               { return nil }
func (c *memoryCopy) Remove() error                  { return nil }

func (c *memoryCopy) Changed(context.Context) (bool, error) {
	return !maps.Equal(c.memory.commits[c.head], c.files), nil
}

func (c *memoryCopy) Commit(ctx context.Context, _ string) (*State, error) {
	if changed, _ := c.Changed(ctx); !changed {
		return nil, nil
	}
	c.head = c.memory.store(c.files)
	return new(c.memory.state(c.head)), nil
}
