package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"palabre/engine/atomicfile"
)

// bring copies what a copy lacks of a file or folder of the checkout.
func bring(ctx context.Context, from, to, start string) error {
	// The commit may hold a link where the checkout has a folder, and nothing must be written through that.
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()
	if err := target.MkdirAll(path.Dir(start), 0o777); err != nil {
		return err
	}
	err = filepath.WalkDir(filepath.Join(from, start), func(source string, entry fs.DirEntry, err error) error {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		name := filepath.ToSlash(strings.TrimPrefix(source, from+string(filepath.Separator)))
		there, missing := target.Lstat(name)
		// A submodule's .git leads back to the user's repository.
		skip := entry.Name() == ".git" || missing == nil && !there.IsDir()
		switch {
		case skip && entry.IsDir():
			return fs.SkipDir
		case skip || missing == nil:
			return nil
		}
		kind := entry.Type()
		// A .env that is a link to a file elsewhere would lead nowhere from the copy.
		if name == start {
			if info, err := os.Stat(source); err == nil && info.Mode().IsRegular() {
				kind = 0
			}
		}
		switch kind {
		case fs.ModeDir:
			return target.Mkdir(name, 0o777)
		case fs.ModeSymlink:
			link, err := os.Readlink(source)
			return errors.Join(err, target.Symlink(link, name))
		case 0:
			return copyFile(source, filepath.Join(to, name))
		}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) && !exists(filepath.Join(from, start)) {
		return nil // a sparse checkout lacks some submodules
	}
	return err
}

// copyFile keeps the mode, and the time: by that of an index, git tells which of its entries it can trust.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// writeFile leaves the old content or the new one, wherever the process is killed.
func writeFile(name, content string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return atomicfile.ReplaceUnsynced(name, []byte(content), 0o600)
}

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second try reports what still stands in the way
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// removeFrom removes files and folders, then the folders that this leaves empty.
func removeFrom(dir string, files []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		file = path.Clean(file)
		if err := root.RemoveAll(file); err != nil {
			return err
		}
		for folder := path.Dir(file); folder != "." && root.Remove(folder) == nil; {
			folder = path.Dir(folder)
		}
	}
	return nil
}
