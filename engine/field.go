package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/spec"
	"palabre/engine/internal/types"
)

// A Field is a value with a schema: an input, or a field of a command.
type Field struct {
	Name, Description string
	// Type is "string", "integer", "number", "boolean", "array", "object", or "" when it can be several.
	Type   string
	Schema json.RawMessage
	// Choices lists the values of an enum, or of an array's items.
	Choices  []any
	Required bool
	Default  any

	schema *spec.Schema
}

var typeNames = map[types.Kind]string{
	types.String: "string", types.Int: "integer", types.Float: "number",
	types.Bool: "boolean", types.List: "array", types.Object: "object",
}

func fieldOf(f *spec.Field) Field {
	t := f.Schema.Type
	return Field{
		Name: f.Name, Description: f.Description, Type: typeNames[t.Kind], Schema: slices.Clone(f.Schema.JSON),
		Choices: slices.Concat(t.Enum, t.Item().Enum), Required: !f.HasDefault, Default: f.Default, schema: f.Schema,
	}
}

// Parse reads a value as a person types it, and checks it against the schema.
// Text is taken as it is, a list may be separated by commas, and anything else is JSON.
func (f Field) Parse(typed string) (any, error) {
	schema, err := f.compiledSchema()
	if err != nil {
		return nil, err
	}
	return validated(schema, parseTyped(typed, schema.Type))
}

// compiledSchema makes one from Schema, or else from Type, for a Field that was written as a literal.
func (f Field) compiledSchema() (*spec.Schema, error) {
	if f.schema != nil {
		return f.schema, nil
	}
	written := f.Schema
	switch {
	case written != nil:
	case f.Type != "":
		written = fmt.Appendf(nil, `{"type": %q}`, f.Type)
	default:
		written = json.RawMessage("{}")
	}
	compiled, problems := jsonval.Compile(written)
	if problems != nil {
		return nil, fmt.Errorf("the schema of %q is not valid: %w", f.Name, problems)
	}
	decoded, err := jsonval.Decode(written)
	return &spec.Schema{Compiled: compiled, Type: types.FromSchema(decoded)}, err
}

func parseTyped(typed string, t *types.Type) any {
	if t.Kind == types.String {
		return typed
	}
	value, err := jsonval.Decode([]byte(typed))
	if _, isList := value.([]any); t.Kind == types.List && !isList {
		items := []any{}
		for item := range strings.SplitSeq(typed, ",") {
			item = strings.TrimSpace(item)
			if item != "" {
				items = append(items, parseTyped(item, t.Elem))
			}
		}
		return items
	}
	if err != nil {
		return typed
	}
	return value
}

// validated returns a copy of value that has passed the schema.
func validated(schema *spec.Schema, value any) (any, error) {
	value, err := jsonval.Normalize(value)
	if err != nil {
		return nil, err
	}
	if problems := schema.Compiled.Check(value); problems != nil {
		return nil, doesNotFit(value, problems)
	}
	return value, nil
}

func doesNotFit(value any, problems jsonval.Problems) error {
	return fmt.Errorf("%s does not fit: %w", jsonval.Show(value), problems)
}
