// Package export writes the Markdown records of runs and relays, and lists them for history.
package export

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"palabre/cmd/internal/legacy"
)

// Fields are what history shows of an export.
type Fields struct {
	Mode   string `json:"mode"`
	Topic  string `json:"topic"`
	Agents string `json:"agents"`
	Date   string `json:"date"`
	Count  string `json:"count"`
}

// A File is the Markdown record of a run. Its Mode and Topic name the file.
type File struct {
	Fields
	Text string
	// OpensWithTable says that Text starts with a title and a table of fields that no agent wrote.
	// Otherwise Fields go in a comment on the first line, where no reply can forge them.
	OpensWithTable bool
}

const (
	commentOpen  = "<!-- palabre "
	commentClose = " -->"
)

// Write writes e in folder, which it creates, and returns the file's path. It never
// replaces a file: when the name is taken, the time in it moves on by a millisecond.
func Write(folder string, e File, now time.Time) (string, error) {
	content := e.Text
	if !e.OpensWithTable {
		fields, err := json.Marshal(e.Fields) // escapes ">", so the comment cannot be closed early
		if err != nil {
			return "", err
		}
		content = commentOpen + string(fields) + commentClose + "\n" + content
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", unwritable(err)
	}
	for ; ; now = now.Add(time.Millisecond) {
		path := filepath.Join(folder, exportName(e.Fields, now))
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return "", unwritable(err)
		}
		_, err = file.WriteString(content)
		if err := errors.Join(err, file.Close()); err != nil {
			return "", unwritable(errors.Join(err, os.Remove(path)))
		}
		return path, nil
	}
}

// CheckFolder reports, without creating anything, a file that stands where folder or a parent of it must be.
func CheckFolder(folder string) error {
	for path := folder; ; path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			return unwritable(fmt.Errorf("%s is a file, not a folder", path))
		}
		if err == nil || path == filepath.Dir(path) {
			return nil
		}
	}
}

func unwritable(err error) error {
	return fmt.Errorf("cannot write exports: %w; fix that, or change outputDir in the config", err)
}

func exportName(f Fields, now time.Time) string {
	stamp := strings.Replace(now.UTC().Format("2006-01-02T15-04-05.000Z"), ".", "-", 1)
	mode := dashed(f.Mode, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return fmt.Sprintf("palabre-%s-%s.%s.md", cmp.Or(slug(f.Topic), legacy.ExportSlug(f.Mode)), stamp, cmp.Or(mode, "run"))
}

type exportNameParts struct{ slug, mode string }

var exportNamePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^palabre-(.*)-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z\.([^.]+)\.md$`)
})

// IsName reports whether a file is named as an export.
func IsName(name string) bool { return exportNamePattern().MatchString(name) }

func parseExportName(name string) (exportNameParts, bool) {
	match := exportNamePattern().FindStringSubmatch(name)
	if match == nil {
		return exportNameParts{}, false
	}
	return exportNameParts{match[1], match[2]}, true
}

// slug is s in lower-case ASCII without accents.
func slug(s string) string {
	bare := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(s))
	return dashed(bare, func(r rune) bool { return 'a' <= r && r <= 'z' || '0' <= r && r <= '9' })
}

// dashed joins the runs of kept characters with dashes, in at most 64 bytes.
func dashed(s string, keep func(rune) bool) string {
	joined := strings.Join(strings.FieldsFunc(s, func(r rune) bool { return !keep(r) }), "-")
	return strings.TrimRight(strings.ToValidUTF8(joined[:min(len(joined), 64)], ""), "-")
}
