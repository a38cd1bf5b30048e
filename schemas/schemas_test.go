package schemas_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"palabre/schemas"
)

func TestEveryBundledSchemaIsValid(t *testing.T) {
	for _, name := range schemas.Names() {
		if _, err := jsonschema.Compile(name + ".schema.json"); err != nil {
			t.Error(err)
		}
	}
}

// An entry of $defs that refers to nothing is compiled as draft 7, which would pass over a keyword that it lacks.
func TestEntriesWithoutReferencesFitDraft7(t *testing.T) {
	differs := regexp.MustCompile(`"(prefixItems|unevaluated\w+|dependent\w+|m..Contains|format|content\w+|\$dynamic\w+)":\s*[^\s{]|"(unevaluated|dependent)\w+":`)
	for _, name := range schemas.Names() {
		var doc struct {
			Defs map[string]json.RawMessage `json:"$defs"`
		}
		source, _ := schemas.Source(name)
		if err := json.Unmarshal(source, &doc); err != nil {
			t.Fatal(err)
		}
		for entry, schema := range doc.Defs {
			if keyword := differs.Find(schema); keyword != nil && !bytes.Contains(schema, []byte(`"$ref"`)) {
				t.Errorf("%s/%s has %s", name, entry, keyword)
			}
		}
	}
}

// Printing needs a Document, so this finds every type that can be printed.
func TestEveryDocumentHasItsSchema(t *testing.T) {
	method, found := regexp.MustCompile(`SchemaName\(\) string\s*\{\s*return "([^"/]+)`), 0
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, ".ci") {
			return err
		}
		source, err := os.ReadFile(path)
		matches := method.FindAllSubmatch(source, -1)
		if strings.Count(string(source), ") SchemaName() string") != len(matches) {
			t.Errorf("%s has a SchemaName that does not return a literal", path)
		}
		for _, match := range matches {
			found++
			if !slices.Contains(schemas.Names(), string(match[1])) {
				t.Errorf("%s names the schema %q, which is not bundled", path, match[1])
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d documents: %v", found, err)
	}
}

type notice struct {
	V       int    `json:"v"`
	Type    string `json:"type"`
	Message any    `json:"message"`
	schema  string
}

func (n notice) SchemaName() string { return n.schema }

func TestMarshalLetsNothingInvalidOut(t *testing.T) {
	line, err := schemas.Marshal(notice{1, "notice", "a <b>", "event/notice"})
	if want := `{"v":1,"type":"notice","message":"a <b>"}`; err != nil || string(line) != want {
		t.Errorf("got %s, %v", line, err)
	}
	for _, doc := range []notice{{1, "notice", 3, "event/notice"}, {1, "notice", "", "event/none"}, {1, "notice", "", "none"}} {
		line, err := schemas.Marshal(doc)
		if _, loud := errors.AsType[*schemas.ViolationError](err); !loud || line != nil {
			t.Errorf("%+v: got %s, %v", doc, line, err)
		}
	}
}
