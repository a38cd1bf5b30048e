package validate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/fsutil"
	"palabre/engine"
)

const projectFolder = ".palabre"

// A file is a candidate for checking. One that the user did not name may turn out not to be a palabre file.
type file struct {
	path  string
	named bool
	kind  Kind
}

// A finder collects each file once, however many paths and links lead to it.
type finder struct {
	files    []file
	problems engine.Diagnostics
	// spellings holds, for the real path of each file and folder, the path by which it was first reached.
	spellings map[string]string
}

func find(req Request) *finder {
	f := &finder{spellings: map[string]string{}}
	if req.Config != "" {
		f.add(file{path: req.Config, kind: Config}, fsutil.RealPath(req.Config))
	}
	var folders []string
	for _, path := range req.Paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			folders = append(folders, path)
		} else {
			named := byPathOrName(path, req.Catalog)
			f.add(named, fsutil.RealPath(named.path))
		}
	}
	if len(req.Paths) == 0 {
		if at := slices.IndexFunc(configNames, fsutil.Exists); at >= 0 && req.Config == "" {
			f.add(file{path: configNames[at], kind: Config}, fsutil.RealPath(configNames[at]))
		}
		if fsutil.Exists(projectFolder) {
			folders = append(folders, projectFolder)
		}
		folders = append(folders, req.Catalog.FoldersAbove()...)
	}
	for _, folder := range folders {
		f.walk(folder, fsutil.RealPath(folder))
	}
	return f
}

// ModeFiles lists the modes under a folder. A file stands for itself.
func ModeFiles(path string) (paths []string) {
	for _, found := range find(Request{Paths: []string{path}}).files {
		if found.kind == unknown && kindOf(engine.Loader{}, found.path, found.named) == Mode {
			paths = append(paths, found.path)
		}
	}
	return paths
}

func byPathOrName(path string, c catalog.Catalog) file {
	if !fsutil.Exists(path) {
		if entry, ok := lookUp(c.Modes(), path); ok {
			return file{path: c.Shorten(entry.Path), kind: Mode}
		}
		if entry, ok := lookUp(c.Presets(), path); ok {
			return file{path: c.Shorten(entry.Path), kind: Preset}
		}
	}
	return file{path: path, named: true}
}

func (f *finder) add(candidate file, resolved string) {
	if f.first(candidate.path, resolved) {
		f.files = append(f.files, candidate)
	}
}

func (f *finder) first(path, resolved string) bool {
	_, seen := f.spellings[resolved]
	if !seen {
		f.spellings[resolved] = path
	}
	return !seen
}

func (f *finder) walk(folder, resolvedFolder string) {
	if !f.first(folder, resolvedFolder) {
		return
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		f.problems = append(f.problems, aboutFile(folder, engine.SeverityError, fmt.Sprintf("cannot list the folder: %v", err)))
	}
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		if skipped(name, filepath.Base(resolvedFolder)) {
			continue
		}
		path, resolved := filepath.Join(folder, name), filepath.Join(resolvedFolder, name)
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(path)
			resolved = fsutil.RealPath(path)
			// A link to any other folder could lead out over the whole disk.
			isDir = err == nil && info.IsDir() && (name == projectFolder || filepath.Base(folder) == projectFolder)
		}
		switch {
		case isDir:
			f.walk(path, resolved)
		case slices.Contains(configNames, name):
			f.add(file{path: path, kind: Config}, resolved)
		case isYAML(name):
			f.add(file{path: path}, resolved)
		}
	}
}

func skipped(name, parent string) bool {
	hidden := name[0] == '_' || name[0] == '.' && name != projectFolder
	isSessions := parent == projectFolder && name == "sessions"
	return hidden || isSessions || name == "node_modules"
}

func isYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}
