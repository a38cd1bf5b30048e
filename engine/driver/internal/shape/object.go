package shape

import (
	"bytes"
	"encoding/json"
	"slices"
)

// An object is a JSON object that keeps its order. A model writes fields in the order
// of the schema, so it matters when an author puts reasons before a verdict.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

func parseObject(data json.RawMessage) (o object, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if first, _ := decoder.Token(); first != json.Delim('{') || !json.Valid(data) {
		return nil, false
	}
	for decoder.More() {
		// The data is valid, so neither read can fail.
		token, _ := decoder.Token()
		var m member
		m.key, _ = token.(string)
		_ = decoder.Decode(&m.value)
		o = append(o, m)
	}
	return o, true
}

func (o object) get(key string) json.RawMessage {
	for _, m := range o {
		if m.key == key {
			return m.value
		}
	}
	return nil
}

func (o object) hasAny(keys ...string) bool {
	return slices.ContainsFunc(o, func(m member) bool { return slices.Contains(keys, m.key) })
}

func (o object) keys() []string {
	keys := make([]string, len(o))
	for i, m := range o {
		keys[i] = m.key
	}
	return keys
}

func (o object) encode() json.RawMessage {
	members := make([][]byte, len(o))
	for i, m := range o {
		members[i] = slices.Concat(encode(m.key), []byte(":"), encode(m.value))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}

// encode takes only strings, booleans, valid JSON and lists of them, which always encode.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}

// list returns the items of a JSON array, or nil for any other value.
func list[T any](data json.RawMessage) []T {
	var items []T
	if json.Unmarshal(data, &items) != nil {
		return nil
	}
	return items
}
