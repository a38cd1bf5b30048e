package config

import (
	"bytes"
	"encoding/json"
	"slices"
)

// A node is a JSON value that remembers its place in the source and the order of its keys,
// which encoding/json forgets. The zero node is a missing value.
type node struct {
	raw    json.RawMessage
	offset int
	object []member
}

type member struct {
	key string
	node
}

// newNode takes valid JSON. A repeated key keeps its first place and its last value, as in JavaScript.
func newNode(raw []byte, offset int) node {
	n := node{raw: raw, offset: offset}
	if !n.isObject() {
		return n
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	_, err := dec.Token()
	for err == nil && dec.More() {
		token, _ := dec.Token()
		key, _ := token.(string)
		var value json.RawMessage
		err = dec.Decode(&value)
		n.object = withMember(n.object, member{key, newNode(value, offset+int(dec.InputOffset())-len(value))})
	}
	return n
}

func withMember(members []member, m member) []member {
	if i := slices.IndexFunc(members, func(other member) bool { return other.key == m.key }); i >= 0 {
		members[i] = m
		return members
	}
	return append(members, m)
}

func (n node) isObject() bool { return bytes.HasPrefix(n.raw, []byte("{")) }

func (n node) missing() bool { return n.raw == nil || string(n.raw) == "null" }

func (n node) empty() bool {
	compact := string(bytes.Join(bytes.Fields(n.raw), nil))
	return n.missing() || compact == `""` || compact == "[]"
}

// at returns the value under a path of keys.
func (n node) at(path ...string) node {
	if len(path) == 0 {
		return n
	}
	for _, m := range n.object {
		if m.key == path[0] {
			return m.at(path[1:]...)
		}
	}
	return node{}
}

// with returns n with value under path, making objects on the way. A nil value removes the key.
// Offsets mean nothing in the result.
func (n node) with(path []string, value json.RawMessage) node {
	if len(path) == 0 {
		return newNode(value, 0)
	}
	if value == nil && n.at(path...).raw == nil {
		return n
	}
	members := withMember(slices.Clone(n.object), member{path[0], n.at(path[0]).with(path[1:], value)})
	members = slices.DeleteFunc(members, func(m member) bool { return m.raw == nil })
	pairs := make([][]byte, len(members))
	for i, m := range members {
		pairs[i] = slices.Concat(encode(m.key), []byte(":"), m.raw)
	}
	return node{raw: slices.Concat([]byte("{"), bytes.Join(pairs, []byte(",")), []byte("}")), object: members}
}

// indented is n as a file's content.
func (n node) indented() []byte {
	var out bytes.Buffer
	_ = json.Indent(&out, n.raw, "", "  ") // a node holds valid JSON
	return append(out.Bytes(), '\n')
}

// encode leaves <, > and & readable. It is given only plain data, which cannot fail.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(value); err != nil {
		panic("config: " + err.Error())
	}
	return bytes.TrimSpace(out.Bytes())
}
