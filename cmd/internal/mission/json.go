package mission

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"palabre/engine/relay"
	"palabre/engine/text"
)

// A Time is in epoch milliseconds, as modes and the first release's files give it. It is written in ISO 8601, and read in either form.
type Time int64

func timeOf(t time.Time) Time  { return Time(t.UnixMilli()) }
func (t Time) time() time.Time { return time.UnixMilli(int64(t)) }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) { return json.Marshal(text.Timestamp(t.time())) }

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*int64)(t)) == nil {
		return nil
	}
	var written time.Time
	if written.UnmarshalJSON(data) != nil {
		return fmt.Errorf("%s is not a time such as \"2026-01-02T03:04:05.006Z\"", data)
	}
	*t = timeOf(written)
	return nil
}

// unknownFields are those that a newer Palabre has written. They are kept as they are.
type unknownFields map[string]json.RawMessage

// decodeKnown fills the struct that known points to, and returns the fields that it has no place for.
func decodeKnown[T any](data []byte, known *T) (unknownFields, error) {
	unknown := unknownFields{}
	if err := json.Unmarshal(data, &unknown); err != nil {
		return nil, err
	}
	for field := range reflect.TypeFor[T]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		delete(unknown, name)
	}
	return unknown, json.Unmarshal(data, known)
}

// encodeAfter writes the fields of known, then the unknown ones.
func (u unknownFields) encodeAfter(known any) ([]byte, error) {
	object, err := encode(known)
	if err != nil || len(u) == 0 {
		return object, err
	}
	rest, err := encode(u)
	if err != nil {
		return nil, err
	}
	return append(append(bytes.TrimSuffix(object, []byte("}")), ','), rest[1:]...), nil
}

func encode(value any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(buf.Bytes()), err
}

// MarshalJSON implements json.Marshaler.
func (s State) MarshalJSON() ([]byte, error) {
	type known State
	return s.unknown.encodeAfter(known(s))
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *State) UnmarshalJSON(data []byte) (err error) {
	type known State
	s.unknown, err = decodeKnown(data, (*known)(s))
	return err
}

// MarshalJSON implements json.Marshaler.
func (s Step) MarshalJSON() ([]byte, error) {
	type known Step
	return s.unknown.encodeAfter(known(s))
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Step) UnmarshalJSON(data []byte) (err error) {
	type known Step
	s.unknown, err = decodeKnown(data, (*known)(s))
	return err
}

// A Result is a relay's, whether this program or any Palabre made it.
type Result struct {
	// Known is as much of it as has the form that this program writes.
	Known  relay.Result
	stored json.RawMessage
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Result) UnmarshalJSON(data []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	// One by one, so that a field of another form costs only itself.
	for name, value := range fields {
		field, _ := json.Marshal(map[string]json.RawMessage{name: value})
		_ = json.Unmarshal(field, &r.Known)
	}
	r.stored = bytes.Clone(data)
	return nil
}

// MarshalJSON writes the result as it was stored, and in the usual order of fields if that loses nothing.
func (r Result) MarshalJSON() ([]byte, error) {
	ordered, err := encode(r.Known)
	var got, want any
	if err == nil && json.Unmarshal(ordered, &got) == nil && json.Unmarshal(r.stored, &want) == nil && reflect.DeepEqual(got, want) {
		return ordered, nil
	}
	return r.stored, err
}
