// Package atomicfile writes a file so that a reader or a crash sees the old content or the new, never a part.
//
// Windows refuses to rename over a file that is open, and to open one that is being renamed.
// Both last a moment, so every function here tries again for a short time.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives path that content and exactly those permissions. A symbolic link at path is replaced, not followed.
func Replace(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, rename, func(temp *os.File) error { return errors.Join(temp.Chmod(perm), temp.Sync()) })
}

// ReplaceUnsynced is Replace for a file that can be rebuilt. It does not wait for the disk, so a power cut may leave the file empty.
func ReplaceUnsynced(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, rename, func(temp *os.File) error { return temp.Chmod(perm) })
}

// Create writes a new file, with perm less the umask. It replaces nothing: the error then wraps fs.ErrExist.
func Create(path string, data []byte, perm fs.FileMode) error {
	return write(path, data, perm, link, (*os.File).Sync)
}

// Read is os.ReadFile for a file that another process may be replacing.
func Read(path string) (data []byte, err error) {
	err = retry(isBusy, func() error {
		data, err = os.ReadFile(path)
		return err
	})
	return data, err
}

// RenameIn is root.Rename onto a file that another process may be reading.
func RenameIn(root *os.Root, from, to string) error {
	return retry(isBusy, func() error { return root.Rename(from, to) })
}

// write fills a temporary file beside path, finishes it, and has publish give it its name.
func write(path string, data []byte, perm fs.FileMode, publish func(temp, path string) error, finish func(*os.File) error) error {
	temp, err := os.OpenFile(filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, finish(temp), temp.Close()); err != nil {
		return err
	}
	return publish(temp.Name(), path)
}

func rename(temp, path string) error {
	return retry(isBusy, func() error { return os.Rename(temp, path) })
}

// link makes path appear whole or not at all. Where the file system has no links, it looks first and then renames.
func link(temp, path string) error {
	if os.Link(temp, path) == nil {
		return nil
	}
	if _, err := os.Lstat(path); err == nil {
		return &fs.PathError{Op: "create", Path: path, Err: fs.ErrExist}
	}
	return rename(temp, path)
}
