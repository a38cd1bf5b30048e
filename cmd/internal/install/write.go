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
)

// write brings the project from one record to the next. Through its root, no link of a cloned project can lead a write elsewhere.
func (p Project) write(before, after record, location string, wanted files) error {
	root, err := os.OpenRoot(string(p))
	if err != nil {
		return err
	}
	defer root.Close()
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
			err = checkReplaceable(before, location, path, present)
		}
		if err != nil {
			return err
		}
		changes[file] = wanted[path]
	}
	// A file that two modes share has changed for both.
	for _, mode := range after.Modes {
		for path := range mode.Files {
			if data, ok := wanted[path]; ok {
				mode.Files[path] = fingerprint(data)
			}
		}
	}
	if changes[filepath.FromSlash(RecordFile)], err = after.encode(); err != nil {
		return err
	}
	if err := writeAll(root, changes); err != nil {
		return err
	}
	removeDropped(root, before, after)
	return nil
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

func checkReplaceable(before record, location, path string, present []byte) error {
	shown := filepath.Join(modesFolder, path)
	users := before.users(path, "")
	other := slices.IndexFunc(users, func(name string) bool { return before.Modes[name].Location != location })
	switch {
	case users == nil:
		return fmt.Errorf("%s is there already, and differs; move it away first", shown)
	case before.users(path, fingerprint(present)) == nil:
		return fmt.Errorf("you have changed %s since it was added; move it away first, and keep such changes in a mode that extends it", shown)
	case other >= 0:
		return fmt.Errorf("%s came from %s, and differs; move it away first", shown, before.Modes[users[other]].Source)
	}
	return nil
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
		if err := root.Rename(draft(file), file); err != nil {
			return err
		}
	}
	return nil
}

// removeDropped deletes the files that no added mode has any more, unless the user has changed them.
func removeDropped(root *os.Root, before, after record) {
	for _, mode := range before.Modes {
		for path, sum := range mode.Files {
			file := filepath.Join(modesFolder, path)
			if present, err := root.ReadFile(file); err == nil && filepath.IsLocal(path) && after.users(path, "") == nil && fingerprint(present) == sum {
				_ = root.Remove(file) // one that stays does no harm
			}
		}
	}
}
