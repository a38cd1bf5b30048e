// Package jsonval handles the values that modes compute with: nil, bool, int, float64, string,
// []any and map[string]any. It decodes them, finds them in replies and checks them against schemas.
package jsonval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"
)

// Decode reads one JSON value. Whole numbers become int, so that they can index and divide.
func Decode(data []byte) (any, error) {
	if len(data) > MaxValues && countCommas(data) > MaxValues {
		return nil, errTooManyParts
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var value any
	if err := dec.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	n := normalizer{Size: new(Size), inPlace: true}
	value = n.copy(value)
	return value, n.err
}

// countCommas counts those outside strings, which tells of too many parts before memory is spent on them.
func countCommas(data []byte) (count int) {
	for i, quoted := 0, false; i < len(data); i++ {
		switch c := data[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			count++
		}
	}
	return count
}

// Encode writes a value on one line, with keys in alphabetical order.
func Encode(value any) (json.RawMessage, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(value)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// Show writes a value for a message, cut short when it is long.
func Show(value any) string {
	const longest = 120
	if value == nil {
		return "nil"
	}
	data, err := Encode(beginning(value, new(longest+1)))
	if err != nil {
		return fmt.Sprint(value)
	}
	if len(data) > longest {
		return strings.ToValidUTF8(string(data[:longest]), "") + "..."
	}
	return string(data)
}

// beginning returns enough of a value to fill room bytes of JSON, so that showing a long one costs no more than a short one.
func beginning(value any, room *int) any {
	*room--
	switch v := value.(type) {
	case string:
		v = v[:min(len(v), max(*room, 0)+utf8.UTFMax)]
		*room -= len(v)
		return v
	case []any:
		items := []any{}
		for i := 0; i < len(v) && *room > 0; i++ {
			items = append(items, beginning(v[i], room))
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if *room > 0 {
				fields[name] = beginning(v[name], room)
			}
		}
		return fields
	}
	return value
}

// Limits on one value: its items and fields at any depth, all its text together, and its nesting.
const (
	MaxValues    = 1_000_000
	MaxTextBytes = 64 << 20
	maxDepth     = 10_000
)

// ErrTooLarge is in the error for a value that is past a limit.
var ErrTooLarge = errors.New("the value is too large")

var (
	errTooManyParts = fmt.Errorf("%w: it has more than %d parts", ErrTooLarge, MaxValues)
	errTooMuchText  = fmt.Errorf("%w: its text passes %d MiB", ErrTooLarge, MaxTextBytes>>20)
	errTooDeep      = fmt.Errorf("%w: it nests more than %d deep", ErrTooLarge, maxDepth)
)

// Normalize returns a deep copy of value made of this package's types alone.
func Normalize(value any) (any, error) { return new(Size).Normalize(value) }

// A Size is how much of the limits a value has used, for one that is built piece by piece.
type Size struct{ count, text int }

// Normalize is the function of that name, for one more piece of the value.
func (s *Size) Normalize(piece any) (any, error) {
	n := normalizer{Size: s}
	piece = n.copy(piece)
	return piece, n.err
}

type normalizer struct {
	*Size
	// inPlace spares the copy of a value that nobody else holds.
	inPlace bool
	depth   int
	err     error
}

func (n *normalizer) copy(value any) any {
	s, _ := value.(string)
	n.count++
	n.text += len(s)
	n.depth++
	defer func() { n.depth-- }()
	switch {
	case n.count > MaxValues:
		n.err = errTooManyParts
	case n.text > MaxTextBytes:
		n.err = errTooMuchText
	case n.depth > maxDepth:
		n.err = errTooDeep
	}
	if n.err != nil {
		return nil
	}
	switch v := value.(type) {
	case nil, bool, int, string:
		return v
	case []any:
		items := v
		if !n.inPlace {
			items = make([]any, len(v))
		}
		for i, item := range v {
			items[i] = n.copy(item)
		}
		return items
	case map[string]any:
		fields := v
		if !n.inPlace {
			fields = make(map[string]any, len(v))
		}
		for name, field := range v {
			fields[name] = n.copy(field)
		}
		return fields
	case json.RawMessage: // not a list of bytes
		value, n.err = Decode(v)
		return value
	case json.Number:
		if i, err := v.Int64(); err == nil {
			return int(i)
		}
		f, _ := v.Float64() // out of range gives infinity, which is refused next
		return n.copy(f)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			n.err = fmt.Errorf("%v is not a number that JSON can hold", v)
		} else if v == math.Trunc(v) && math.Abs(v) < 1<<53 {
			return int(v)
		}
		return v
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return int(v.Int())
	case v.Kind() == reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = n.copy(v.Index(i).Interface())
		}
		return items
	case v.Kind() == reflect.Map:
		fields := make(map[string]any, v.Len())
		for iter := v.MapRange(); iter.Next(); {
			fields[fmt.Sprint(iter.Key())] = n.copy(iter.Value().Interface())
		}
		return fields
	}
	data, err := json.Marshal(value)
	if err == nil {
		value, err = Decode(data)
	}
	n.err = err
	return value
}
