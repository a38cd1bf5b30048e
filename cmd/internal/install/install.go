// Package install copies modes from a git repository or a folder into a project, and updates them. It runs nothing and approves nothing.
package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/fsutil"
	"palabre/cmd/internal/trust"
	"palabre/engine/text"
)

var modesFolder = filepath.Join(".palabre", "modes")

// A Project is the folder whose .palabre gets the modes.
type Project string

// ProjectOf is the nearest folder that has modes already, else the top of the repository, else the catalog's own.
func ProjectOf(c catalog.Catalog) (Project, error) {
	project := c.Dir
	for _, folder := range slices.Backward(c.Folders()) {
		if fsutil.Exists(filepath.Join(folder, modesFolder)) || fsutil.Exists(filepath.Join(folder, ".git")) {
			project = folder
			break
		}
	}
	if c.ScopeOf(filepath.Join(project, modesFolder)) == catalog.User || c.Home != "" && fsutil.RealPath(project) == fsutil.RealPath(c.Home) {
		return "", errors.New("a mode in ~/.palabre counts as approved, so none is added there; add it in a project, read it, and copy it if you want it everywhere")
	}
	return Project(project), nil
}

// An Added is a mode as it now stands in the project.
type Added struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	Commit string `json:"commit,omitempty"`
	// Status is "added", "updated" or "unchanged".
	Status string `json:"status"`
	// Files go from .palabre/modes.
	Files []string `json:"files"`
	// Removed are the files that its source has dropped.
	Removed []string `json:"removed,omitempty"`
	// Acts says that the mode runs a program, relays or grants something, and so needs approval before it runs.
	Acts bool `json:"needsApproval"`
}

// Add copies those modes of a source, or all of them. It writes nothing unless all are sound, and replaces no file that the user has written or changed.
func (p Project) Add(ctx context.Context, source Source, names []string) ([]Added, error) {
	r, err := readRecord(string(p))
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "palabre-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	fetched, err := source.fetch(ctx, scratch)
	if err != nil {
		return nil, err
	}
	modes, err := fetched.collect(names)
	var added []Added
	if err == nil {
		added, err = p.install(r, entry{Source: recorded(source, string(p)), Commit: fetched.commit}, modes, filepath.Join(scratch, "trial"))
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was taken from %s: %w", source, err)
	}
	return added, nil
}

// Update adds those modes again, or all that were added, each from its own source. After an error, it returns those that it has done.
func (p Project) Update(ctx context.Context, names []string) (added []Added, err error) {
	r, err := readRecord(string(p))
	if err != nil {
		return nil, err
	}
	known := slices.Sorted(maps.Keys(r.Modes))
	if known == nil {
		return nil, errors.New("no mode has been added here; add one with `palabre modes add <git URL or path>`")
	}
	if len(names) == 0 {
		names = known
	}
	var sources []Source
	bySource := map[Source][]string{}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("mode %q was not added with `palabre modes add`; %s", name, text.Hint(name, known))
		}
		source := r.Modes[name].Source
		if bySource[source] == nil {
			sources = append(sources, source)
		}
		bySource[source] = append(bySource[source], name)
	}
	for _, source := range sources {
		done, addErr := p.Add(ctx, resolved(source, string(p)), bySource[source])
		added, err = append(added, done...), errors.Join(err, addErr)
	}
	return added, err
}

func (p Project) install(before record, origin entry, modes map[string]files, trial string) ([]Added, error) {
	wanted := files{}
	var added []Added
	for _, name := range slices.Sorted(maps.Keys(modes)) {
		for path, data := range modes[name] {
			if other, taken := wanted[path]; taken && !bytes.Equal(other, data) {
				return nil, fmt.Errorf("two of the modes have a file %s, and they differ; name only one of them", path)
			}
			wanted[path] = data
		}
		added = append(added, Added{Name: name, Source: origin.String(), Commit: origin.Commit, Files: slices.Sorted(maps.Keys(modes[name]))})
	}
	if err := tryOut(trial, wanted, added); err != nil {
		return nil, err
	}
	// Through this root, no link of a cloned project can lead a write elsewhere.
	root, err := os.OpenRoot(string(p))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	changes, err := p.changes(root, before, origin.Source, wanted)
	if err != nil {
		return nil, err
	}
	after := before.with(origin, modes, changes)
	if changes[filepath.FromSlash(RecordFile)], err = after.encode(); err != nil {
		return nil, err
	}
	if err := writeAll(root, changes); err != nil {
		return nil, err
	}
	for i := range added {
		mode := &added[i]
		earlier, known := before.Modes[mode.Name]
		mode.Removed = removeDropped(root, earlier, after)
		switch now := after.Modes[mode.Name]; {
		case !known:
			mode.Status = "added"
		case now.Source == earlier.Source && maps.Equal(now.Files, earlier.Files):
			mode.Status = "unchanged"
		default:
			mode.Status = "updated"
		}
	}
	return added, nil
}

// tryOut loads the modes as they will lie in the project, where two folders of the source may have become one. It fills in Acts.
func tryOut(folder string, wanted files, added []Added) error {
	for path, data := range wanted {
		file := filepath.Join(folder, modesFolder, path)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600)); err != nil {
			return err
		}
	}
	c := catalog.Catalog{Dir: folder}
	for i := range added {
		mode, _, err := c.Mode(added[i].Name)
		if err != nil {
			return errors.New(strings.ReplaceAll(err.Error(), folder+string(filepath.Separator), ""))
		}
		added[i].Acts = trust.Acts(mode) || c.ReplacesBuiltin(mode.Path())
	}
	return nil
}
