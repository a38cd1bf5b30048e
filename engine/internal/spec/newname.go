package spec

import (
	"errors"

	"palabre/engine/internal/source"
)

// CheckName returns what a file would be told if it declared this name.
func CheckName(name string) error {
	if name == "" {
		return errors.New("the name is empty")
	}
	p := &parser{Report: &source.Report{}}
	p.runnableName(source.Verbatim(source.NewFile("", name)))
	if p.Errors() > 0 {
		return errors.New(p.Findings()[0].Message)
	}
	return nil
}
