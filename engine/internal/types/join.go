package types

import "slices"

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
	joined := &Type{Kind: max(a.Kind, b.Kind), Nullable: a.Nullable || b.Nullable, Elem: joinOptional(a.Elem, b.Elem), Filtered: a.Filtered || b.Filtered}
	if a.Name == b.Name {
		joined.Name = a.Name
	}
	if a.Range != nil && b.Range != nil {
		joined.Range = &Range{min(a.Range.Low, b.Range.Low), max(a.Range.High, b.Range.High)}
	}
	// A longer list of values is of no use and only costs time.
	const maxValues = 1000
	if a.Enum != nil && b.Enum != nil && len(a.Enum)+len(b.Enum) <= maxValues {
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
	if t.Elem != nil {
		return t.Elem.OrNil()
	}
	return Null
}

// Either is Join for the branches and items of an expression: it remembers mixed types, so that each of them is checked.
func Either(a, b *Type) *Type {
	const maxMixed = 8
	joined := Join(a, b)
	switch {
	case a.Kind == List && b.Kind == List && a != b:
		joined.Elem = Either(a.Elem, b.Elem)
	case joined.Kind == Any:
		mixed := slices.Concat(a.alternatives(), b.alternatives())
		return &Type{Kind: Any, Mixed: mixed[:min(len(mixed), maxMixed)]}
	}
	return joined
}

func (t *Type) alternatives() []*Type {
	if t.Known() && t.Kind != Nil {
		return []*Type{t.NotNil()}
	}
	return t.Mixed
}

// OneOf joins types, and remembers the objects among them as variants.
func OneOf(all []*Type) *Type {
	joined := Nothing
	var variants []*Type
	for _, t := range all {
		joined = Join(joined, t)
		if t.Kind == Object {
			variants = append(variants, t)
		}
	}
	if joined.Kind != Object || len(variants) < 2 {
		return joined
	}
	choice := *joined
	choice.Variants = variants
	return &choice
}
