package cli

import (
	"bufio"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"palabre/cmd/internal/contextfiles"
	"palabre/cmd/internal/terminal"
)

type contextCmd struct {
	Action string   `arg:"" optional:"" name:"scan" help:"The word scan."`
	Paths  []string `arg:"" optional:"" help:"Files and folders; the current folder by default."`
}

type contextScan struct {
	V        int        `json:"v"`
	Root     string     `json:"root"`
	Scanned  []string   `json:"scanned"`
	Items    []scanItem `json:"items"`
	Warnings []string   `json:"warnings"`
}

func (contextScan) SchemaName() string { return "context-scan" }

type scanItem struct {
	Kind         string `json:"kind"`
	Path         string `json:"path"`
	AbsolutePath string `json:"absolutePath"`
	FilesCount   int    `json:"filesCount,omitempty"`
	SizeBytes    *int64 `json:"sizeBytes,omitempty"`
}

func (c contextCmd) Run(ctx context.Context, a *app) error {
	if c.Action != "" && c.Action != "scan" {
		return fmt.Errorf("context has no action %q; write `palabre context scan [paths]`", c.Action)
	}
	if len(c.Paths) == 0 {
		c.Paths = []string{"."}
	}
	loaded, err := contextfiles.Load(ctx, a.Dir, nil, c.Paths, contextfiles.Limits(a.PeekConfig().Context))
	if err != nil {
		return err
	}
	items := scanItems(a.Dir, loaded.Files)
	if a.JSON {
		return a.PrintIndentedJSON(contextScan{1, a.Dir, c.Paths, items, loaded.Warnings()})
	}
	out := bufio.NewWriter(a.Out)
	var total int64
	for _, item := range items {
		if item.SizeBytes == nil {
			fmt.Fprintf(out, "[folder] %s\n", terminal.Inline(item.Path))
			continue
		}
		fmt.Fprintf(out, "[file] %s (%d bytes)\n", terminal.Inline(item.Path), *item.SizeBytes)
		total += *item.SizeBytes
	}
	fmt.Fprintf(out, "Files: %d (%d bytes)\n", len(loaded.Files), total)
	err = out.Flush()
	for _, warning := range loaded.TerminalWarnings() {
		a.Warnf("%s", terminal.Inline(warning))
	}
	return err
}

// scanItems lists the current folder, every folder above a file, then the files.
func scanItems(root string, files []contextfiles.File) []scanItem {
	items := []scanItem{}
	if len(files) == 0 {
		return items
	}
	folders := map[string]scanItem{}
	for _, file := range files {
		abs := filepath.Dir(file.AbsolutePath)
		for rel := path.Dir(file.Path); rel != "." && rel != "/"; rel, abs = path.Dir(rel), filepath.Dir(abs) {
			folders[rel] = scanItem{Kind: "folder", Path: rel, AbsolutePath: abs, FilesCount: folders[rel].FilesCount + 1}
			if path.Base(rel) == ".." {
				break
			}
		}
	}
	items = append(items, scanItem{Kind: "folder", Path: ".", AbsolutePath: root, FilesCount: len(files)})
	for _, rel := range slices.Sorted(maps.Keys(folders)) {
		items = append(items, folders[rel])
	}
	for _, file := range files {
		items = append(items, scanItem{Kind: "file", Path: file.Path, AbsolutePath: file.AbsolutePath, SizeBytes: &file.Size})
	}
	return items
}
