package lsp

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/uri"

	"palabre/engine"
	"palabre/engine/internal/ide"
)

// pathOf returns the path under which the engine knows a file.
func (s *session) pathOf(id uri.URI) string {
	path := id.FsPath()
	if !id.IsFile() {
		// A buffer such as untitled:1 is taken to lie in the first folder, under a name that no file has.
		path = filepath.Join(cmp.Or(s.roots...), url.QueryEscape(string(id))+".yaml")
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	// Editors write a drive's letter in lower case, and Windows does not.
	if drive := filepath.VolumeName(path); len(drive) == len("C:") {
		path = strings.ToUpper(drive) + path[len(drive):]
	}
	if ide.RealPath(filepath.Dir(filepath.Dir(path))) == ide.RealPath(s.CacheDir) {
		return engine.BuiltinPrefix + filepath.Base(path)
	}
	return path
}

// uriOf returns the URI of a file that is not built in.
func (s *session) uriOf(path string) uri.URI {
	if d := s.documentAt(ide.RealPath(path)); d != nil {
		return d.uri
	}
	return uri.File(path)
}

// showable returns a URI that an editor can open. For a built-in file, that is a read-only copy.
func (s *session) showable(path string) (uri.URI, error) {
	name, isBuiltin := strings.CutPrefix(path, engine.BuiltinPrefix)
	if !isBuiltin {
		return s.uriOf(path), nil
	}
	text, err := engine.ReadSource(path)
	if err != nil {
		return "", err
	}
	// The hash keeps the copies of different versions apart.
	copied := filepath.Join(s.CacheDir, fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))), name)
	if earlier, _ := os.ReadFile(copied); string(earlier) != text {
		_ = os.Remove(copied) // there is one only if it was changed by force
		err = errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, []byte(text), 0o400))
	}
	return uri.File(copied), err
}
