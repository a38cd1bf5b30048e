package install

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/fsutil"
	"palabre/cmd/internal/validate"
	"palabre/engine"
	"palabre/engine/modetest"
	"palabre/engine/text"
)

// A collector gathers the modes that are asked for, and those that they call or extend by name.
type collector struct {
	// root is the folder that no file may be taken from outside of, and offered holds the path of each mode in it.
	root    string
	offered map[string]string
	// wanted grows while the modes are loaded.
	wanted []string
}

// files holds contents by their paths from .palabre/modes, with slashes.
type files map[string][]byte

// collect returns the files of each mode by its name. Without names, it takes all that the tree has.
func (t tree) collect(names []string) (map[string]files, error) {
	c, err := t.survey()
	if err != nil {
		return nil, err
	}
	all := slices.Sorted(maps.Keys(c.offered))
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if c.offered[name] == "" {
			return nil, fmt.Errorf("it has no mode %q; %s", name, text.Hint(name, all))
		}
		c.want(name)
	}
	modes := map[string]files{}
	for i := 0; i < len(c.wanted); i++ {
		if modes[c.wanted[i]], err = c.filesOf(c.wanted[i]); err != nil {
			return nil, err
		}
	}
	return modes, nil
}

// survey looks in .palabre/modes or, where the tree has none, everywhere. Of two modes with one name, the one nearer the top counts.
func (t tree) survey() (*collector, error) {
	c := &collector{root: fsutil.RealPath(t.path), offered: map[string]string{}}
	folder := c.root
	if own := filepath.Join(c.root, modesFolder); fsutil.Exists(own) {
		folder = own
	}
	if info, err := os.Stat(c.root); err == nil && !info.IsDir() {
		c.root = filepath.Dir(c.root)
	}
	paths := validate.ModeFiles(folder)
	slices.SortStableFunc(paths, func(a, b string) int {
		return strings.Count(a, string(filepath.Separator)) - strings.Count(b, string(filepath.Separator))
	})
	for _, path := range paths {
		if name, listed := catalog.EntryName(filepath.Base(path)); listed && c.offered[name] == "" {
			c.offered[name] = path
		}
	}
	switch {
	case len(c.offered) > 0:
		return c, nil
	case t.commit != "":
		return nil, fmt.Errorf("its commit %.12s holds no mode; for one that is not committed, name its folder", t.commit)
	}
	return nil, errors.New("it holds no mode")
}

func (c *collector) want(name string) {
	if !slices.Contains(c.wanted, name) {
		c.wanted = append(c.wanted, name)
	}
}

// find serves as engine.Loader.Find.
func (c *collector) find(name string) (string, error) {
	if path := c.offered[name]; path != "" {
		c.want(name)
		return path, nil
	}
	return catalog.Catalog{}.ModePath(name)
}

// filesOf checks a mode and its tests, and reads them with all that they use.
func (c *collector) filesOf(name string) (files, error) {
	loader, path := engine.Loader{Find: c.find}, c.offered[name]
	mode, diagnostics := loader.Mode(path)
	tests, hasTests := modetest.FileOf(path)
	if mode != nil && hasTests {
		_, diagnostics = modetest.Load(loader, tests)
	}
	if diagnostics.HasErrors() {
		return nil, fmt.Errorf("mode %s has mistakes; fix them there, or name the other modes:\n%s", name, c.fromRoot(diagnostics.String()))
	}
	paths := slices.Sorted(maps.Keys(mode.Sources()))
	if hasTests {
		paths = append(paths, tests)
	}
	own := files{}
	for _, used := range paths {
		if strings.HasPrefix(used, engine.BuiltinPrefix) {
			continue
		}
		place, ok := c.placeOf(used, name)
		if !ok {
			return nil, fmt.Errorf("mode %s uses %s, which is outside its folder; it can be added once that file is beside it", name, c.fromRoot(used))
		}
		var err error
		if own[place], err = os.ReadFile(used); err != nil {
			return nil, err
		}
	}
	return own, nil
}

// placeOf gives a file the path that it has from its mode: the one that uses it, or another that is wanted.
func (c *collector) placeOf(path, user string) (string, bool) {
	if inRoot, err := filepath.Rel(c.root, fsutil.RealPath(path)); err != nil || !filepath.IsLocal(inRoot) {
		return "", false
	}
	owners := append([]string{user}, c.wanted...)
	slices.SortStableFunc(owners, func(a, b string) int { return len(filepath.Dir(c.offered[b])) - len(filepath.Dir(c.offered[a])) })
	for _, owner := range owners {
		if place, err := filepath.Rel(filepath.Dir(c.offered[owner]), path); err == nil && filepath.IsLocal(place) {
			return filepath.ToSlash(place), true
		}
	}
	return "", false
}

// fromRoot takes the temporary folder out of a message.
func (c *collector) fromRoot(message string) string {
	return strings.ReplaceAll(message, c.root+string(filepath.Separator), "")
}
