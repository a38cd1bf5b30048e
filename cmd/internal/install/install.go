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
	"palabre/engine/text"
)

var modesFolder = filepath.Join(".palabre", "modes")

// A Project is the folder whose .palabre gets the modes.
type Project string

// ProjectOf is the nearest folder that has modes already, else the top of the repository, else the catalog's own.
func ProjectOf(c catalog.Catalog) Project {
	for _, folder := range slices.Backward(c.Folders()) {
		if exists(filepath.Join(folder, modesFolder)) || exists(filepath.Join(folder, ".git")) {
			return Project(folder)
		}
	}
	return Project(c.Dir)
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

func (p Project) install(r record, origin entry, modes map[string]files, trial string) ([]Added, error) {
	before, wanted := record{Modes: maps.Clone(r.Modes)}, files{}
	var added []Added
	for _, name := range slices.Sorted(maps.Keys(modes)) {
		origin.Files = map[string]string{}
		for path, data := range modes[name] {
			if other, taken := wanted[path]; taken && !bytes.Equal(other, data) {
				return nil, fmt.Errorf("two of the modes have a file %s, and they differ; name only one of them", path)
			}
			wanted[path], origin.Files[path] = data, fingerprint(data)
		}
		status := "added"
		if earlier, known := before.Modes[name]; known && maps.Equal(earlier.Files, origin.Files) {
			status = "unchanged"
		} else if known {
			status = "updated"
		}
		r.Modes[name] = origin
		added = append(added, Added{Name: name, Source: origin.String(), Commit: origin.Commit, Status: status, Files: slices.Sorted(maps.Keys(origin.Files))})
	}
	if err := tryOut(trial, wanted, added); err != nil {
		return nil, err
	}
	return added, p.write(before, r, origin.Location, wanted)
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
		added[i].Acts = mode.HasSideEffects() || mode.HasGrants() || c.ReplacesBuiltin(mode.Path())
	}
	return nil
}
