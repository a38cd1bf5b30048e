package contextfiles

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"palabre/cmd/internal/export"
)

const ownFolder = ".palabre"

// A walker goes through one folder that the user named.
type walker struct {
	*loader
	start    place
	collator *collate.Collator
	// offered and ignored count entries, to tell an empty folder from one that is wholly ignored.
	offered, ignored int
}

func (l *loader) addPath(ctx context.Context, p place) error {
	if !isDir(p.path) {
		l.offerFile(p)
		return nil
	}
	w := walker{loader: l, start: p, collator: collate.New(language.Und)}
	rules, rel := rulesAbove(ctx, p.real, l.locate(".").real)
	err := w.walk(ctx, p, rel, rules)
	if w.offered == 0 && w.ignored > 0 {
		l.Skipped = append(l.Skipped, *l.skip(p, allIgnored))
	}
	return err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// walk visits folder, which the ignore rules know as rel.
func (w *walker) walk(ctx context.Context, folder place, rel string, rules ignoreRules) error {
	entries, err := os.ReadDir(folder.path)
	if err != nil {
		w.Skipped = append(w.Skipped, *w.failure(folder, err))
	}
	rules = rules.withFile(filepath.Join(folder.path, ".gitignore"), rel)
	for _, entry := range w.sorted(entries) {
		if err := ctx.Err(); err != nil {
			return err
		}
		child, childRel := folder.child(entry.Name()), path.Join(rel, entry.Name())
		switch {
		case w.excluded(folder, entry) || rules.ignore(childRel, entry.IsDir()):
			w.ignored++
		case entry.IsDir():
			if err := w.walk(ctx, child, childRel, rules); err != nil {
				return err
			}
		case entry.Type()&fs.ModeSymlink != 0:
			// Links are never followed, so that a project cannot send files from outside itself.
			if loops(child) {
				w.Skipped = append(w.Skipped, *w.skip(child, linkLoop))
			}
		default:
			w.offered++
			w.offerFile(child)
		}
	}
	return nil
}

// sorted puts entries in dictionary order, where case and accents only break ties.
func (w *walker) sorted(entries []fs.DirEntry) []fs.DirEntry {
	var buf collate.Buffer
	keys := make(map[string][]byte, len(entries))
	for _, entry := range entries {
		keys[entry.Name()] = w.collator.KeyFromString(&buf, entry.Name())
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return bytes.Compare(keys[a.Name()], keys[b.Name()]) })
	return entries
}

// excluded reports whether an entry is always left out, whatever git's rules say.
func (w *walker) excluded(folder place, entry fs.DirEntry) bool {
	name, inOwnFolder := entry.Name(), filepath.Base(folder.path) == ownFolder
	switch {
	case slices.Contains([]string{".git", ".gitignore", ".tmp", ".pnpm-store", "node_modules", "dist"}, name):
		return true
	case entry.IsDir():
		return inOwnFolder && name != "modes" && name != "presets"
	case folder == w.start:
		// A user who names the folder of exports wants them.
		return false
	}
	isExport := export.IsName(name)
	return inOwnFolder || isExport
}

// loops reports whether a link leads to itself or to a folder that holds it.
func loops(link place) bool {
	target, err := filepath.EvalSymlinks(link.real)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission)
	}
	return within(target, link.real)
}

// within reports whether path is folder or lies under it.
func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}
