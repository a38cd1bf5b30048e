// Package types describes the values of expressions, as derived from JSON Schemas.
package types

import (
	"maps"
	"slices"
	"strings"

	"palabre/engine/internal/jsonval"
)

// A Kind is a family of values. Kinds combine into sets with |.
type Kind int

// The kinds. Any is a value about which nothing is known, and passes every check.
// Never is the item of an empty list.
const (
	Any Kind = 1 << iota
	Never
	Nil
	Bool
	Int
	Float
	String
	List
	Object

	Number = Int | Float
)

func (k Kind) String() string {
	var names []string
	for _, entry := range []struct {
		kind Kind
		name string
	}{
		{Any | Never, "any value"}, {Nil, "nil"}, {Bool, "a boolean"}, {Float, "a number"},
		{Int, "an integer"}, {String, "text"}, {List, "a list"}, {Object, "an object"},
	} {
		if k&entry.kind != 0 && (entry.kind != Int || k&Float == 0) {
			names = append(names, entry.name)
		}
	}
	return strings.Join(names, " or ")
}

// A Type is never changed once it is built.
type Type struct {
	Kind     Kind
	Nullable bool
	// Enum lists the possible values, when they are known.
	Enum []any
	// Literal marks an Enum whose values were all written out in the expression.
	Literal bool
	// Elem is a List's item, or an Object's value under a key that Fields lacks. An Object without it is closed.
	Elem   *Type
	Fields map[string]*Type
	// Name says what an Object is, such as "an agent".
	Name string
}

// The types without parts.
var (
	Unknown = &Type{Kind: Any}
	Boolean = &Type{Kind: Bool}
	Integer = &Type{Kind: Int}
	Real    = &Type{Kind: Float}
	Text    = &Type{Kind: String}
	Null    = &Type{Kind: Nil}
	Nothing = &Type{Kind: Never}
)

// Fields are the fields of an Object.
type Fields = map[string]*Type

// ListOf returns the type of a list.
func ListOf(item *Type) *Type { return &Type{Kind: List, Elem: item} }

// ObjectOf returns the type of a closed object.
func ObjectOf(fields Fields) *Type { return &Type{Kind: Object, Fields: fields} }

// MapOf returns the type of an object with any keys.
func MapOf(value *Type) *Type { return &Type{Kind: Object, Elem: value} }

// EnumOf returns the type of text that is one of values.
func EnumOf(values ...string) *Type {
	t := &Type{Kind: String}
	for _, value := range values {
		t.Enum = append(t.Enum, value)
	}
	return t
}

// OfLiteral returns the type of exactly one scalar.
func OfLiteral(value any) *Type {
	t := &Type{Enum: []any{value}, Literal: true}
	switch value.(type) {
	case nil:
		return Null
	case bool:
		return Boolean
	case int:
		t.Kind = Int
	case float64:
		t.Kind = Float
	case string:
		t.Kind = String
	default:
		return Unknown
	}
	return t
}

// Is reports whether t can be one of the kinds, apart from being nil.
func (t *Type) Is(kinds Kind) bool { return t.Kind&(kinds|Any|Never) != 0 }

// Known reports whether anything is known about t.
func (t *Type) Known() bool { return t.Kind&(Any|Never) == 0 }

// OrNil returns t with nil added.
func (t *Type) OrNil() *Type {
	if t.Nullable || t.Kind&(Any|Nil) != 0 {
		return t
	}
	wider := *t
	wider.Nullable = true
	return &wider
}

// NotNil returns t with nil taken out.
func (t *Type) NotNil() *Type {
	if !t.Nullable {
		return t
	}
	narrower := *t
	narrower.Nullable = false
	return &narrower
}

// Plain returns t without its list of values.
func (t *Type) Plain() *Type {
	wider := *t
	wider.Enum, wider.Literal = nil, false
	return &wider
}

// Item returns the type of a list's items.
func (t *Type) Item() *Type {
	if t.Kind != List {
		return Unknown
	}
	return t.Elem
}

// Values returns the type of any one field of an object.
func (t *Type) Values() *Type {
	if t.Kind != Object {
		return Unknown
	}
	all := Nothing
	if t.Elem != nil {
		all = t.Elem
	}
	for _, name := range t.FieldNames() {
		all = Join(all, t.Fields[name])
	}
	return all
}

// FieldNames lists an object's fields in alphabetical order.
func (t *Type) FieldNames() []string { return slices.Sorted(maps.Keys(t.Fields)) }

// Choices lists the possible values for a message.
func (t *Type) Choices() string {
	shown := make([]string, len(t.Enum))
	for i, value := range t.Enum {
		shown[i] = jsonval.Show(value)
	}
	return strings.Join(shown, ", ")
}

func (t *Type) String() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Kind == List && t.Elem.Known():
		return "a list (each item " + t.Elem.String() + ")"
	}
	return t.Kind.String()
}

// Join returns the narrowest type that holds the values of both a and b.
func Join(a, b *Type) *Type {
	switch {
	case a == b || b.Kind == Never:
		return a
	case a.Kind == Never:
		return b
	case a.Kind == Nil:
		return b.OrNil()
	case b.Kind == Nil:
		return a.OrNil()
	case a.Kind == Any || a.Kind != b.Kind && a.Kind|b.Kind != Number:
		return Unknown
	}
	joined := &Type{Kind: max(a.Kind, b.Kind), Nullable: a.Nullable || b.Nullable, Elem: joinOptional(a.Elem, b.Elem)}
	if a.Name == b.Name {
		joined.Name = a.Name
	}
	if a.Enum != nil && b.Enum != nil {
		joined.Enum, joined.Literal = slices.Clone(a.Enum), a.Literal && b.Literal
		for _, value := range b.Enum {
			if !slices.Contains(a.Enum, value) {
				joined.Enum = append(joined.Enum, value)
			}
		}
	}
	if a.Kind == Object {
		joined.Fields = Fields{}
		for _, name := range append(a.FieldNames(), b.FieldNames()...) {
			if joined.Fields[name] == nil {
				joined.Fields[name] = Join(a.fieldOrNil(name), b.fieldOrNil(name))
			}
		}
	}
	return joined
}

func joinOptional(a, b *Type) *Type {
	switch {
	case a == nil:
		return b
	case b == nil:
		return a
	}
	return Join(a, b)
}

func (t *Type) fieldOrNil(name string) *Type {
	if field := t.Fields[name]; field != nil {
		return field
	}
	return Null
}
