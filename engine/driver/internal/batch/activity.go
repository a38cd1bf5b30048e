package batch

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/internal/paths"
)

// A ToolInput holds what the CLIs' tools are usually given.
type ToolInput struct {
	FilePath                           string `json:"file_path"`
	CamelFilePath                      string `json:"filePath"`
	NotebookPath                       string `json:"notebook_path"`
	Pattern, Path, Command, URL, Query string
}

// The CLIs' tools that are shown under one name, in lower case.
var (
	editingTools = []string{"edit", "write", "notebookedit", "apply_patch", "write_file", "replace"}
	shellTools   = []string{"bash", "run_shell_command"}
)

// Using reports a tool call.
func (t *Turn) Using(tool string, input ToolInput) {
	t.Progressing()
	switch name := strings.ToLower(tool); {
	case slices.Contains(shellTools, name):
		t.Activity("Run", input.Command)
		return
	case slices.Contains(editingTools, name):
		tool = "Edit"
	}
	t.Activity(tool, t.shorten(cmp.Or(input.FilePath, input.CamelFilePath, input.NotebookPath, input.Pattern, input.Path, input.URL, input.Query)))
}

// shorten writes a path from the working folder, if it lies there or elsewhere in the copy.
func (t *Turn) shorten(path string) string {
	dir := paths.Real(t.Request.Dir)
	top := dir
	if t.Copy != nil {
		top = t.Copy.Root
	}
	if _, inside := paths.Below(top, path); !inside || path == dir {
		return path
	}
	short, _ := filepath.Rel(dir, path) // both lie under top
	return short
}
