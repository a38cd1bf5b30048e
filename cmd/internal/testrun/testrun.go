// Package testrun finds the test files of modes, runs them, and reports as text, JSON or JUnit.
package testrun

import (
	"context"

	"palabre/cmd/internal/catalog"
	"palabre/engine"
	"palabre/engine/modetest"
)

// Options say what to test, and how strictly.
type Options struct {
	// Paths are test files, folders or modes. Without any, the tests near the current folder run.
	Paths []string
	// Against names a mode to run the tests on, in place of their own. It may be empty.
	Against  string
	Coverage bool
	// Strict also fails on a warning, or on a route that no test took.
	Strict bool
}

// A testedFile has no results when one of its diagnostics is an error.
type testedFile struct {
	path        string
	diagnostics engine.Diagnostics
	results     []modetest.Result
}

// Run runs the tests. Its error is ctx's, or says that a path has none.
func Run(ctx context.Context, modes catalog.Catalog, opts Options) (Report, error) {
	paths, err := findFiles(modes, opts.Paths)
	if err != nil {
		return Report{}, err
	}
	if opts.Against != "" {
		if opts.Against, err = modes.ModePath(opts.Against); err != nil {
			return Report{}, err
		}
	}
	files := make([]testedFile, len(paths))
	for i, path := range paths {
		suite, diagnostics := modetest.LoadAgainst(modes.Loader(), path, opts.Against)
		files[i] = testedFile{path: path, diagnostics: diagnostics}
		if suite != nil {
			files[i].results = suite.Run(ctx)
		}
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
	}
	return reportOf(files, opts), nil
}
