package install

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/atomicfile"
)

// changes returns the files to write, by their paths from the project. It fails rather than replace one of the user's.
func (p Project) changes(root *os.Root, before record, source Source, wanted files) (files, error) {
	changes := files{}
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		file := filepath.Join(modesFolder, path)
		present, err := root.ReadFile(file)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = checkNameIsFree(root, file)
		case err == nil && fingerprint(present) == fingerprint(wanted[path]):
			continue
		case err == nil:
			err = p.checkReplaceable(before, source, path, present)
		}
		if err != nil {
			return nil, err
		}
		changes[file] = wanted[path]
	}
	return changes, nil
}

// checkNameIsFree keeps a new x.yaml from hiding the user's x.yml, or the reverse.
func checkNameIsFree(root *os.Root, file string) error {
	extension := filepath.Ext(file)
	twin := strings.TrimSuffix(file, extension) + map[string]string{".yaml": ".yml", ".yml": ".yaml"}[extension]
	if _, err := root.Lstat(twin); err == nil && filepath.Ext(twin) != "" {
		return fmt.Errorf("%s has the same name as %s; move yours away first", filepath.Base(file), twin)
	}
	return nil
}

func (p Project) checkReplaceable(before record, source Source, path string, present []byte) error {
	shown := filepath.Join(modesFolder, path)
	users := before.users(path, "")
	other := slices.IndexFunc(users, func(name string) bool { return p.repository(before.Modes[name].Source) != p.repository(source) })
	switch {
	case users == nil:
		return fmt.Errorf("%s is there already, and differs; move it away first", shown)
	case before.users(path, fingerprint(present)) == nil:
		return fmt.Errorf("you have changed %s since it was added; move it away first, and keep such changes in a mode that extends it", shown)
	case other >= 0:
		return fmt.Errorf("%s came from %s, and differs; delete it to take this one", shown, before.Modes[users[other]].Source)
	}
	return nil
}

// repository is the same for the usual spellings of one source.
func (p Project) repository(s Source) string {
	location := strings.TrimPrefix(resolved(s, string(p)).Location, "file://")
	return strings.TrimSuffix(strings.TrimRight(filepath.ToSlash(location), "/"), ".git")
}

// writeAll first writes each file under another name, so that a full disk leaves all as they were.
func writeAll(root *os.Root, changes files) error {
	draft := func(file string) string { return filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".new") }
	for file, data := range changes {
		defer root.Remove(draft(file)) //nolint:errcheck // it is gone once it has been renamed
		if err := root.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return err
		}
		_ = root.Remove(draft(file)) // a leftover may be a link
		if err := root.WriteFile(draft(file), data, 0o666); err != nil {
			return err
		}
	}
	// The record sorts before the files, and goes last.
	for _, file := range slices.Backward(slices.Sorted(maps.Keys(changes))) {
		if err := atomicfile.RenameIn(root, draft(file), file); err != nil {
			return err
		}
	}
	return nil
}

// removeDropped deletes the files of a mode that no added mode has any more, unless the user has changed them.
func removeDropped(root *os.Root, earlier entry, after record) (removed []string) {
	for _, path := range slices.Sorted(maps.Keys(earlier.Files)) {
		file := filepath.Join(modesFolder, path)
		present, err := root.ReadFile(file)
		dropped := err == nil && filepath.IsLocal(path) && after.users(path, "") == nil && fingerprint(present) == earlier.Files[path]
		if dropped && root.Remove(file) == nil {
			removed = append(removed, path)
		}
	}
	return removed
}
