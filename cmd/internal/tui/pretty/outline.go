package pretty

import (
	"bytes"
	"encoding/json"
	"strings"
)

// A member is an entry of a JSON object, or of a list, where it has no name.
type member struct {
	name  string
	value json.RawMessage
}

func (m member) text() string {
	s := string(m.value)
	_ = json.Unmarshal(m.value, &s) // anything but a string stays as it is written
	return s
}

// members lists the entries of an object or a list in their written order, and nothing for other data.
func members(data []byte) (all []member) {
	if !json.Valid(data) {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	opening, _ := decoder.Token()
	if _, nested := opening.(json.Delim); !nested {
		return nil
	}
	for decoder.More() {
		var m member
		if opening == json.Delim('{') {
			name, _ := decoder.Token()
			m.name, _ = name.(string)
		}
		if decoder.Decode(&m.value) != nil {
			break
		}
		all = append(all, m)
	}
	return all
}

// outline writes a JSON object or list as nested Markdown lists.
func outline(data []byte) (string, bool) {
	var items []string
	for _, m := range members(data) {
		body, nested := outline(m.value)
		switch {
		case m.name != "" && nested:
			body = "**" + m.name + "**\n" + body
		case m.name != "":
			body = "**" + m.name + "**: " + m.text()
		case !nested:
			body = m.text()
		}
		items = append(items, "- "+strings.ReplaceAll(body, "\n", "\n  "))
	}
	return strings.Join(items, "\n"), items != nil
}
