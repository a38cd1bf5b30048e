package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine"
	"palabre/engine/modetest"
)

type testCmd struct {
	Paths       []string `arg:"" optional:"" help:"Test files, folders, or modes. Without any: .palabre, and the test files in this folder."`
	Coverage    bool     `help:"List the routes that no test took."`
	Strict      bool     `help:"Also fail on a warning, or on a route that no test took."`
	JUnit       string   `name:"junit" placeholder:"FILE" help:"Also write the results as JUnit XML."`
	FromSession string   `placeholder:"ID" help:"Print a test file that repeats a stored run, and run no tests."`
}

// A testedFile has no results when one of its diagnostics is an error.
type testedFile struct {
	path        string
	diagnostics engine.Diagnostics
	results     []modetest.Result
}

func (c testCmd) Run(ctx context.Context, a *app) error {
	if c.FromSession != "" {
		if c.Paths != nil || c.Coverage || c.Strict || c.JUnit != "" || a.flags.JSON {
			return errors.New("--from-session only prints a test file; save it with >, then test it with another command")
		}
		return a.printTestOfRun(ctx, c.FromSession)
	}
	paths, err := a.findTestFiles(c.Paths)
	if err != nil {
		return err
	}
	files := make([]testedFile, len(paths))
	for i, path := range paths {
		suite, diagnostics := modetest.Load(a.catalog().Loader(), path)
		files[i] = (testedFile{path: path, diagnostics: diagnostics})
		if suite != nil {
			files[i].results = suite.Run(ctx)
		}
		if ctx.Err() != nil {
			return exitCode(130)
		}
	}
	report := c.report(files)
	if a.flags.JSON {
		err = a.printJSON(report)
	} else {
		a.printTestReport(files, report)
	}
	if err == nil && c.JUnit != "" {
		err = writeJUnit(c.JUnit, files)
	}
	if err == nil && !report.OK {
		err = exitCode(1)
	}
	return err
}

func (a *app) printTestOfRun(ctx context.Context, id string) error {
	run, err := a.sessions().Read(id)
	if err != nil {
		return err
	}
	stored, _, err := a.inspect(ctx, run)
	var file []byte
	if err == nil {
		file, err = modetest.FromRun(ctx, a.catalog().Loader(), stored.journal)
	}
	if err != nil {
		return fmt.Errorf("run %s gives no test: %w", id, err)
	}
	_, err = a.stdout.Write(file) // YAML escapes what a terminal would obey
	return err
}

func (a *app) findTestFiles(args []string) (paths []string, err error) {
	if args == nil {
		return nearbyTestFiles()
	}
	for _, arg := range args {
		found, err := a.testFilesOf(arg)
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
func nearbyTestFiles() ([]string, error) {
	paths, err := testFilesIn(".palabre")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	here, _ := filepath.Glob("*") // only a malformed pattern fails
	paths = append(paths, slices.DeleteFunc(here, func(path string) bool { return !modetest.IsTestFile(path) })...)
	if len(paths) == 0 {
		return nil, errors.New("there is no *.test.yaml here or in .palabre; name a file or a folder, or start one with `palabre modes new <name>`")
	}
	return paths, nil
}

// testFilesOf takes a test file, a folder, or a mode, whose tests lie beside it.
func (a *app) testFilesOf(arg string) ([]string, error) {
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
	mode, err := a.catalog().ModePath(arg)
	if err == nil {
		_, err = engine.ReadSource(mode)
	}
	if err != nil {
		return nil, cmp.Or(inFolder, err)
	}
	path, found := modetest.FileOf(mode)
	if !found {
		return nil, fmt.Errorf("%s has no tests beside it; a test file is named like %s", arg, a.catalog().Shorten(path))
	}
	return []string{a.catalog().Shorten(path)}, nil
}

// testFilesIn passes over hidden folders, but for .palabre, and over other people's packages.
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
