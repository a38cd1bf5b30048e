// Package scaffold starts a mode in a project, from the starter or as a copy of another.
package scaffold

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
	"palabre/engine/modetest"
	"palabre/schemas"
)

var (
	//go:embed starter.yaml
	starterMode string
	//go:embed starter.test.yaml
	starterTests string
	//go:embed _child.yaml
	starterChild string
)

// An Origin names the mode that a new one copies, or extends. With neither, it is the starter.
type Origin struct{ Copy, Extend string }

// Mode writes <name>.yaml and its tests in the project's .palabre/modes, and returns their paths.
// It overwrites nothing, and writes all of the mode or none of it.
func Mode(c catalog.Catalog, name string, from Origin) ([]string, error) {
	if err := engine.CheckName(name); err != nil {
		return nil, err
	}
	for _, entry := range c.Modes() {
		if entry.Scope == catalog.Project && strings.EqualFold(entry.Name, name) {
			return nil, fmt.Errorf("%s already exists; choose another name, or remove it first", entry.Path)
		}
	}
	mode, tests := starterMode, starterTests
	project := c.Dir
	// The nearest folder that has modes already gets this one too.
	for _, above := range c.Folders() {
		if _, err := os.Stat(filepath.Join(above, ".palabre", "modes")); err == nil {
			project = above
		}
	}
	folder := filepath.Join(project, ".palabre", "modes")
	var err error
	if from.Copy != "" {
		mode, tests, err = original(c, from.Copy)
	} else if from.Extend != "" {
		mode, tests, err = child(c, from.Extend, folder)
	}
	if err != nil {
		return nil, err
	}
	files := map[string]string{filepath.Join(folder, name+".yaml"): withHint("mode", withValue(mode, "name", name))}
	if tests != "" {
		files[filepath.Join(folder, name+".test.yaml")] = withHint("test", withValue(tests, "mode", name+".yaml"))
	}
	paths := slices.Sorted(maps.Keys(files))
	for i, path := range paths {
		if err := create(path, files[path]); err != nil {
			for _, written := range paths[:i] {
				err = errors.Join(err, os.Remove(written))
			}
			return nil, err
		}
	}
	return append(paths, writeSchemas(project)...), nil
}

// original returns the text of a mode and of its tests, which may be empty.
func original(c catalog.Catalog, ref string) (mode, tests string, err error) {
	loaded, _, err := c.Mode(ref)
	if err != nil {
		return "", "", err
	}
	sources := loaded.Sources()
	for _, path := range slices.Sorted(maps.Keys(sources)) {
		if path != loaded.Path() && !strings.HasPrefix(path, engine.BuiltinPrefix) {
			return "", "", fmt.Errorf("mode %s also uses %s, so one file would be no copy of it; copy its folder instead", ref, path)
		}
	}
	tests, err = testsOf(loaded)
	return sources[loaded.Path()], tests, err
}

func testsOf(mode *engine.Mode) (string, error) {
	if path, found := modetest.FileOf(mode.Path()); found {
		return engine.ReadSource(path)
	}
	return "", nil
}

// child returns the text of a mode in folder that changes nothing yet, and that of its parent's tests.
func child(c catalog.Catalog, ref, folder string) (mode, tests string, err error) {
	parent, _, err := c.Mode(ref)
	if err != nil {
		return "", "", err
	}
	if relative, err := filepath.Rel(folder, c.Absolute(ref)); err == nil && parent.Path() == ref {
		ref = filepath.ToSlash(relative)
	}
	tests, err = testsOf(parent)
	return withValue(starterChild, "extends", ref), tests, err
}

// withValue replaces the value of a top-level key, and leaves comments and layout as they are.
func withValue(text, key, value string) string {
	var plain any
	if yaml.Unmarshal([]byte(value), &plain) != nil || plain != value {
		value = strconv.Quote(value) // such as null or true
	}
	return regexp.MustCompile(`(?m)^["']?`+key+`["']?:.*$`).ReplaceAllLiteralString(text, key+": "+value)
}

const hint = "# yaml-language-server: $schema="

// withHint points editors at the project's own copy of a schema, which needs no network.
func withHint(schema, text string) string {
	if strings.HasPrefix(text, hint) {
		_, text, _ = strings.Cut(text, "\n")
	}
	return hint + "../schemas/" + schema + ".schema.json\n" + text
}

// writeSchemas returns the paths of those that were not there yet. They only serve editors, so a failure is ignored.
func writeSchemas(dir string) (written []string) {
	for _, name := range []string{"mode", "test"} {
		path := filepath.Join(dir, ".palabre", "schemas", name+".schema.json")
		if data, bundled := schemas.Source(name); bundled && create(path, string(data)) == nil {
			written = append(written, path)
		}
	}
	return written
}

func create(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; choose another name, or remove it first", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
