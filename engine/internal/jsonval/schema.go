package jsonval

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A Schema is a compiled JSON Schema that refers to nothing outside itself.
type Schema struct{ compiled *jsonschema.Schema }

// A Problem is one way in which a value breaks a schema.
type Problem struct {
	// Pointer is the JSON pointer of the part at fault; "" is the whole value.
	Pointer string
	Message string
}

// Problems is every way in which a value breaks a schema.
type Problems []Problem

func (ps Problems) Error() string {
	const mostShown = 10
	var lines []string
	for _, p := range ps[:min(len(ps), mostShown)] {
		if p.Pointer != "" {
			p.Message = strings.ReplaceAll(p.Pointer[1:], "/", ".") + ": " + p.Message
		}
		lines = append(lines, p.Message)
	}
	return strings.Join(lines, "; ")
}

// Compile compiles a schema. The pointers of its problems point into the schema.
func Compile(schema json.RawMessage) (*Schema, Problems) {
	const url = "palabre:///inline.json"
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.New("schemas are not fetched") }
	if err := compiler.AddResource(url, bytes.NewReader(schema)); err != nil {
		return nil, problemsOf(err)
	}
	compiled, err := compiler.Compile(url)
	if err != nil {
		return nil, problemsOf(err)
	}
	return &Schema{compiled}, nil
}

// Check returns nil when value fits.
func (s *Schema) Check(value any) Problems {
	if err := s.compiled.Validate(value); err != nil {
		return problemsOf(err)
	}
	return nil
}

func problemsOf(err error) Problems {
	root, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return Problems{{Message: err.Error()}}
	}
	var problems Problems
	var collect func(*jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		if len(e.Causes) == 0 {
			problems = append(problems, Problem{Pointer: e.InstanceLocation, Message: e.Message})
		}
		for _, cause := range e.Causes {
			collect(cause)
		}
	}
	collect(root)
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Pointer, b.Pointer) })
	return slices.Compact(problems)
}
