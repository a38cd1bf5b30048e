package types

import (
	"fmt"
	"slices"

	"palabre/engine/internal/jsonval"
	"palabre/engine/text"
)

// A Mismatch says why a value cannot go where it is put.
type Mismatch struct {
	Message string
	// OnlyNil marks a value that fits unless it is nil; Enum one that is not among the allowed values.
	OnlyNil, Enum bool
}

// Fit returns nil when a value of type got may go where want is expected.
// The Mismatch's message continues a sentence whose subject is the place.
func Fit(got, want *Type) *Mismatch {
	for _, alternative := range got.Mixed {
		if mismatch := Fit(alternative, want); mismatch != nil {
			return mismatch
		}
	}
	switch {
	case !got.Known() || !want.Known(), got.Kind == Nil && want.Nullable:
		return nil
	case got.Kind == Float && want.Kind == Int:
		return &Mismatch{Message: "must be an integer, but this may have a fraction; use int(), round(), floor() or ceil()"}
	case got.Kind != want.Kind && (got.Kind != Int || want.Kind != Float), want.Name != "" && got.Name != want.Name:
		return &Mismatch{Message: fmt.Sprintf("must be %s, not %s", want, got)}
	}
	if impossible, ok := DisallowedValue(got, want); ok {
		return &Mismatch{Enum: true, Message: fmt.Sprintf("cannot be %s; %s", jsonval.Show(impossible), want.Hint(impossible))}
	}
	for _, value := range got.Enum {
		if n, ok := AsNumber(value); ok && got.Literal && !want.Range.Holds(n) {
			return &Mismatch{Message: fmt.Sprintf("must be %s, not %v", want.Range, value)}
		}
	}
	if mismatch := fitParts(got, want); mismatch != nil {
		return mismatch
	}
	if got.Nullable && !want.Nullable {
		return &Mismatch{OnlyNil: true, Message: fmt.Sprintf("must be %s, but this may be nil; give a fallback with ??", want)}
	}
	return nil
}

func fitParts(got, want *Type) *Mismatch {
	within := func(part string, mismatch *Mismatch) *Mismatch {
		if mismatch != nil {
			mismatch.Message = "has " + part + " that " + mismatch.Message
		}
		return mismatch
	}
	if want.Kind == List {
		return within("an item", Fit(got.Elem, want.Elem))
	}
	for _, name := range got.FieldNames() {
		field := want.Fields[name]
		if field == nil {
			field = want.Elem
		}
		if field == nil {
			return &Mismatch{Message: fmt.Sprintf("has no field %q; %s", name, text.Hint(name, want.FieldNames()))}
		}
		if mismatch := Fit(got.Fields[name], field); mismatch != nil {
			return within(fmt.Sprintf("a field %q", name), mismatch)
		}
	}
	for _, name := range want.FieldNames() {
		if field := want.Fields[name]; got.Elem == nil && got.Fields[name] == nil && field.Known() && !field.Nullable {
			return &Mismatch{Message: fmt.Sprintf("needs the field %q", name)}
		}
	}
	return nil
}

// DisallowedValue returns a value of got that want does not allow. If got is made of literals, that is the first one
// that want lacks. Otherwise it returns a value only when the two have none in common.
func DisallowedValue(got, want *Type) (any, bool) {
	if got.Enum == nil || want.Enum == nil {
		return nil, false
	}
	disallowed := func(value any) bool {
		return !slices.ContainsFunc(want.Enum, func(allowed any) bool { return Comparable(allowed) == Comparable(value) })
	}
	first := slices.IndexFunc(got.Enum, disallowed)
	if first < 0 || !got.Literal && slices.ContainsFunc(got.Enum, func(value any) bool { return !disallowed(value) }) {
		return nil, false
	}
	return got.Enum[first], true
}

// Comparable converts a scalar so that == compares it by value: 1 and 1.0 are equal.
func Comparable(value any) any {
	if n, ok := AsNumber(value); ok {
		return n
	}
	return value
}

// Hint says which of t's values was probably meant.
func (t *Type) Hint(impossible any) string {
	word, _ := impossible.(string)
	var words []string
	for _, value := range t.Enum {
		if s, ok := value.(string); ok {
			words = append(words, s)
		}
	}
	if closest := text.Closest(word, words); closest != "" {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return "it is one of " + t.Choices()
}
