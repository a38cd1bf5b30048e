package testrun

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
	"palabre/engine/modetest"
)

func findFiles(modes catalog.Catalog, args []string) (paths []string, err error) {
	if args == nil {
		return nearbyTestFiles(modes)
	}
	for _, arg := range args {
		found, err := testFilesOf(modes, arg)
		if err != nil {
			return nil, err
		}
		for _, path := range found {
			if !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

// nearbyTestFiles does not look through the project's other folders, where *.test.yaml may belong to other tools.
func nearbyTestFiles(modes catalog.Catalog) (paths []string, err error) {
	for _, folder := range append(modes.FoldersAbove(), ".palabre") {
		found, err := testFilesIn(folder)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		paths = append(paths, found...)
	}
	here, _ := filepath.Glob("*") // only a malformed pattern fails
	paths = append(paths, slices.DeleteFunc(here, func(path string) bool { return !modetest.IsTestFile(path) })...)
	if len(paths) == 0 {
		return nil, errors.New("there is no *.test.yaml here or in .palabre; name a file or a folder, or start one with `palabre modes new <name>`")
	}
	return paths, nil
}

// testFilesOf takes a test file, a folder, or a mode, whose tests lie beside it.
func testFilesOf(modes catalog.Catalog, arg string) ([]string, error) {
	var inFolder error
	if info, err := os.Stat(arg); err == nil && info.IsDir() {
		paths, err := testFilesIn(arg)
		if paths != nil || err != nil {
			return paths, err
		}
		inFolder = fmt.Errorf("there is no *.test.yaml in %s", arg)
	}
	// A file that is named on purpose may have any name.
	if content, _ := engine.ReadSource(arg); modetest.IsTestFile(arg) || strings.Contains("\n"+content, "\ntests:") {
		return []string{filepath.Clean(arg)}, nil
	}
	mode, err := modes.ModePath(arg)
	if err == nil {
		_, err = engine.ReadSource(mode)
	}
	if err != nil {
		return nil, cmp.Or(inFolder, err)
	}
	path, found := modetest.FileOf(mode)
	if found {
		return []string{modes.Shorten(path)}, nil
	}
	err = fmt.Errorf("%s has no tests beside it; a test file is named like %s", arg, modes.Shorten(path))
	if child, _ := modes.Loader().Mode(mode); child != nil && child.Parents() != nil {
		parent := modes.Shorten(child.Parents()[0])
		if strings.HasPrefix(parent, engine.BuiltinPrefix) {
			parent = strings.TrimSuffix(parent, ".yaml")
		}
		err = fmt.Errorf("%w; to run its parent's on it: palabre test %s --against %s", err, parent, arg)
	}
	return nil, err
}

// testFilesIn skips node_modules, and hidden folders other than .palabre.
func testFilesIn(root string) (paths []string, err error) {
	// The separator makes a link to a folder count as that folder.
	root = filepath.Clean(root) + string(filepath.Separator)
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == root:
			return err
		case entry.IsDir() && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".palabre"):
			return fs.SkipDir
		case !entry.IsDir() && modetest.IsTestFile(path):
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}
