package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"palabre/engine/atomicfile"
)

// FileName is the name of a config file, in a project or in ~/.palabre.
const FileName = "palabre.config.json"

const (
	formerFileName = "chicane.config.json"
	folderName     = ".palabre"
)

// ErrNotFound means that none of the usual places holds a config.
var ErrNotFound = errors.New("no config file was found; `palabre init` writes one")

// A File is a config as it was read, once. Trust and parsing both look at these bytes.
type File struct {
	// Path is absolute.
	Path string
	Data []byte
	// InProject marks the current directory's own config, which must be trusted before use.
	InProject bool
}

// GlobalPath is where the user's own config goes.
func GlobalPath(home string) string { return filepath.Join(home, folderName, FileName) }

// Find reads the file named by explicit, or else the first one in dir, then in home's .palabre.
// When explicit does not exist the error wraps fs.ErrNotExist, not ErrNotFound.
func Find(explicit, dir, home string) (File, error) {
	project := []string{filepath.Join(dir, FileName), filepath.Join(dir, formerFileName)}
	if explicit != "" {
		return read(absolute(dir, explicit), project)
	}
	candidates := slices.Clone(project)
	if home != "" {
		candidates = append(candidates, GlobalPath(home), filepath.Join(home, folderName, formerFileName))
	}
	for _, path := range candidates {
		if file, err := read(path, project); !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return file, err
		}
	}
	return File{}, ErrNotFound
}

func read(path string, project []string) (File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return File{}, unreadable(path, err)
	}
	file := File{Path: path, InProject: slices.ContainsFunc(project, func(candidate string) bool {
		other, err := os.Stat(candidate)
		return err == nil && os.SameFile(info, other)
	})}
	// A pipe named by --config is the user's choice; one that a project ships would hang every command.
	if !info.Mode().IsRegular() && (file.InProject || info.Mode()&fs.ModeNamedPipe == 0) {
		return File{}, fmt.Errorf("the config %s is not a regular file; name a JSON file with --config", path)
	}
	if file.Data, err = atomicfile.Read(path); err != nil {
		return File{}, unreadable(path, err)
	}
	return file, nil
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read the config %s: %w; check the path, or create it with `palabre init --config`", path, err)
	}
	return fmt.Errorf("cannot read the config %s: %w", path, err)
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
