// Package schemas bundles the JSON Schemas of everything that palabre prints or reads,
// and is the one door through which JSON leaves the program.
package schemas

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

//go:embed *.schema.json
var files embed.FS

const (
	suffix  = ".schema.json"
	baseURL = "palabre:///"
)

// A Document is a value that is printed as JSON.
type Document interface {
	// SchemaName names the bundled schema that the value must fit: "agents" for
	// agents.schema.json, or "event/done" for the entry "done" in the $defs of event.schema.json.
	SchemaName() string
}

// A ViolationError reports output that does not fit its schema, which is a bug in palabre.
type ViolationError struct {
	Schema string
	Err    error
}

func (e *ViolationError) Error() string {
	return fmt.Sprintf("internal error: output breaks the schema %q; please report this bug: %v", e.Schema, e.Err)
}

func (e *ViolationError) Unwrap() error { return e.Err }

// Marshal returns doc as one line of JSON, without a newline, once it has passed its schema.
func Marshal(doc Document) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(doc)
	if err == nil {
		err = Validate(doc.SchemaName(), buf.Bytes())
	}
	if err != nil {
		return nil, &ViolationError{Schema: doc.SchemaName(), Err: err}
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), nil
}

// Validate checks JSON text against a bundled schema, named as in Document.
func Validate(name string, data []byte) error {
	schema, err := compile(name)
	if err != nil {
		return err
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var value any
	if err := dec.Decode(&value); err != nil {
		return err
	}
	return schema.Validate(value)
}

// Prepare compiles schemas that will soon be needed, and returns at once. A fault is left for their first use to report.
func Prepare(names ...string) {
	go func() {
		for _, name := range names {
			_, _ = compile(name)
		}
	}()
}

// Names lists the bundled schemas in alphabetical order.
func Names() []string {
	names, _ := fs.Glob(files, "*"+suffix) // only a malformed pattern fails
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, suffix)
	}
	return names
}

// Source returns the text of a bundled schema.
func Source(name string) ([]byte, bool) {
	data, err := files.ReadFile(name + suffix)
	return data, err == nil
}

// Schemas are compiled on first use, so that a command pays only for what it prints.
var cache struct {
	sync.Mutex
	compiler *jsonschema.Compiler
	compiled map[string]*jsonschema.Schema
	// defs holds the $defs of each file that has been asked for one.
	defs map[string]map[string]json.RawMessage
}

func compile(name string) (*jsonschema.Schema, error) {
	cache.Lock()
	defer cache.Unlock()
	if schema, ok := cache.compiled[name]; ok {
		return schema, nil
	}
	if cache.compiler == nil {
		cache.compiled, cache.defs = map[string]*jsonschema.Schema{}, map[string]map[string]json.RawMessage{}
		cache.compiler = jsonschema.NewCompiler()
		// Each file names its own draft, so this is for the entries that locate takes out of one. They use only keywords
		// that draft 7 reads alike, and the compiler checks a schema of that draft in under half the time.
		cache.compiler.Draft = jsonschema.Draft7
		cache.compiler.LoadURL = func(url string) (io.ReadCloser, error) {
			return files.Open(strings.TrimPrefix(url, baseURL))
		}
	}
	url, err := locate(name)
	if err != nil {
		return nil, err
	}
	schema, err := cache.compiler.Compile(url)
	if err != nil {
		return nil, err
	}
	cache.compiled[name] = schema
	return schema, nil
}

// locate returns the address of a schema. The compiler takes in a whole file for any part of it,
// so an entry of $defs that refers to nothing is given to it as a file of its own.
func locate(name string) (url string, err error) {
	file, def, nested := strings.Cut(name, "/")
	if !nested {
		return baseURL + file + suffix, nil
	}
	if cache.defs[file] == nil {
		var doc struct {
			Defs map[string]json.RawMessage `json:"$defs"`
		}
		data, _ := Source(file)
		_ = json.Unmarshal(data, &doc) // the compiler reports a file that is missing or damaged
		cache.defs[file] = doc.Defs
	}
	if alone := cache.defs[file][def]; alone != nil && !bytes.Contains(alone, []byte(`"$ref"`)) {
		return baseURL + name, cache.compiler.AddResource(baseURL+name, bytes.NewReader(alone))
	}
	return baseURL + file + suffix + "#/$defs/" + def, nil
}
