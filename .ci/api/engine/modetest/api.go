package modetest

import (
	"context"
	"time"

	"palabre/engine"
	"palabre/engine/journal"
)

func Coverage(results []Result) []Route                                                     { panic(0) }
func FileOf(modePath string) (path string, found bool)                                      { panic(0) }
func FromRun(ctx context.Context, loader engine.Loader, j *journal.Journal) ([]byte, error) { panic(0) }
func IsTestFile(path string) bool                                                           { panic(0) }
func Load(loader engine.Loader, path string) (*Suite, engine.Diagnostics)                   { panic(0) }

type Problem struct {
	Line    int
	Message string
}

type Result struct {
	Name     string
	File     string
	Line     int
	Problems []Problem
	Elapsed  time.Duration
	_        []int
}

type Route struct {
	engine.Edge
	From  string
	Taken bool
}

type Suite struct {
	_ []int
}

func (*Suite) Run(ctx context.Context) []Result { panic(0) }
