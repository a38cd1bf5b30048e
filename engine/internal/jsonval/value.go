// Package jsonval handles the values that modes compute with: nil, bool, int, float64, string,
// []any and map[string]any. It decodes them, finds them in replies and checks them against schemas.
package jsonval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
)

// Decode reads one JSON value. Whole numbers become int, so that they can index and divide.
func Decode(data []byte) (any, error) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	var value any
	if err := dec.Decode(&value); err != nil {
		return nil, err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("text follows the JSON value")
	}
	return Normalize(value)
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
	data, err := Encode(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	if len(data) > longest {
		return strings.ToValidUTF8(string(data[:longest]), "") + "..."
	}
	return string(data)
}

// MaxValues bounds the size of one value, counting every item and field.
const MaxValues = 1_000_000

// Normalize returns a deep copy of value made of this package's types alone.
func Normalize(value any) (any, error) {
	n := normalizer{}
	value = n.copy(value)
	return value, n.err
}

type normalizer struct {
	count int
	err   error
}

func (n *normalizer) copy(value any) any {
	if n.count++; n.count > MaxValues {
		n.err = fmt.Errorf("the value has more than %d parts", MaxValues)
	}
	if n.err != nil {
		return nil
	}
	switch v := value.(type) {
	case nil, bool, int, string:
		return v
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
