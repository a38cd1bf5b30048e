// Package events reads the bundled event schema, so that the checker and the interpreter
// agree with it on which events exist, which fields they have and in which order.
package events

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/types"
	"palabre/schemas"
)

// BranchField names the branch that an event comes from. The interpreter alone sets it.
const BranchField = "branch"

// A Shape describes one type of event, without its "v" and "type".
type Shape struct {
	Order    []string
	Required []string
	// Fields are nullable only where null is a value; any field that is not Required may be left out.
	Fields types.Fields
}

// A definition is one entry of the schema's $defs.
type definition struct {
	Required   []string
	Properties json.RawMessage
}

// shapes reads each type of event on first use, since a run sends few of them.
var shapes = sync.OnceValue(func() map[string]func() *Shape {
	var doc struct {
		Defs map[string]definition `json:"$defs"`
	}
	data, _ := schemas.Source("event")
	must(json.Unmarshal(data, &doc))
	all := make(map[string]func() *Shape, len(doc.Defs))
	for name, def := range doc.Defs {
		all[name] = sync.OnceValue(def.shape)
	}
	return all
})

func (def definition) shape() *Shape {
	shape := &Shape{Fields: types.Fields{}}
	dec := json.NewDecoder(bytes.NewReader(def.Properties))
	_, err := dec.Token()
	for must(err); dec.More(); {
		key, err := dec.Token()
		must(err)
		var schema any
		must(dec.Decode(&schema))
		field := fmt.Sprint(key)
		if field == "v" || field == "type" {
			continue
		}
		shape.Order = append(shape.Order, field)
		shape.Fields[field] = types.FromSchema(schema)
		if slices.Contains(def.Required, field) {
			shape.Required = append(shape.Required, field)
		}
	}
	return shape
}

func must(err error) {
	if err != nil {
		panic("the bundled event schema is damaged: " + err.Error())
	}
}

// Of returns the shape of an event type, or nil.
func Of(name string) *Shape {
	if shape := shapes()[name]; shape != nil {
		return shape()
	}
	return nil
}

// Emittable lists the types that a mode may send; the others belong to the run itself.
func Emittable() []string {
	own := []string{"start", "done", "delta", "program-start", "program-end"}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(shapes())), func(name string) bool { return slices.Contains(own, name) })
}

// Encode returns an event as a validated line of JSON. Fields come in the schema's order.
// Those that the type lacks are left out, and so are nil ones where nil is no value.
func Encode(name string, fields map[string]any) ([]byte, error) {
	return schemas.Marshal(document{name, fields})
}

type document struct {
	name   string
	fields map[string]any
}

func (d document) SchemaName() string { return "event/" + d.name }

func (d document) MarshalJSON() ([]byte, error) {
	out := fmt.Appendf(nil, `{"v":1,"type":%q`, d.name)
	shape := Of(d.name)
	for _, field := range shape.Order {
		value, given := d.fields[field]
		if !given || value == nil && !slices.Contains(shape.Required, field) && !shape.Fields[field].Nullable {
			continue
		}
		encoded, err := jsonval.Encode(value)
		if err != nil {
			return nil, err
		}
		out = append(fmt.Appendf(out, ",%q:", field), encoded...)
	}
	return append(out, '}'), nil
}
