package page

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"palabre/cmd/internal/french"
)

// A value is JSON as the page shows it. One of its fields is set, or none when it is empty.
type value struct {
	// Word is a number, a truth value or a few words, and Prose is Markdown.
	Word, Prose string
	// Raw is JSON with too many parts to lay out.
	Raw string
	// Link is the anchor of the reply that says the same.
	Link   string
	Items  []value
	Fields []field
}

type field struct {
	Name string
	value
}

// IsTitle reports whether the field can head its object.
func (f field) IsTitle() bool { return f.Name == "title" }

// Wide reports whether the value needs lines of its own.
func (v value) Wide() bool {
	return v.Prose != "" || v.Raw != "" || v.Fields != nil || slices.ContainsFunc(v.Items, value.Wide)
}

func (v value) isEmpty() bool {
	return v.Word == "" && v.Prose == "" && v.Raw == "" && v.Link == "" && v.Items == nil && v.Fields == nil
}

// Columns names the fields of a list whose items are all alike and short enough for a table.
func (v value) Columns() (names []string) {
	const most = 6
	sameName := func(a, b field) bool { return a.Name == b.Name }
	for _, item := range v.Items {
		if len(item.Fields) > most || slices.ContainsFunc(item.Fields, field.Wide) || !slices.EqualFunc(item.Fields, v.Items[0].Fields, sameName) {
			return nil
		}
	}
	if len(v.Items) > 1 {
		for _, f := range v.Items[0].Fields {
			names = append(names, f.Name)
		}
	}
	return names
}

// valueOf takes anything that can be written as JSON.
func (l labels) valueOf(data any) value {
	// It has come out of a journal as JSON, so neither step can fail.
	encoded, _ := json.Marshal(data)
	if hasTooManyParts(encoded) {
		return value{Raw: string(encoded)}
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var plain any
	_ = decoder.Decode(&plain)
	v := l.convert(plain)
	v.order(true)
	return v
}

// hasTooManyParts bounds the memory of a layout, in which each part takes hundreds of bytes.
func hasTooManyParts(encoded []byte) bool {
	const mostTokens = 100_000
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	for range mostTokens {
		if _, err := decoder.Token(); err != nil {
			return false
		}
	}
	return true
}

func (l labels) convert(data any) (v value) {
	const longestWord = 60
	switch data := data.(type) {
	case []any:
		for _, item := range data {
			v.Items = append(v.Items, l.convert(item))
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(data)) {
			v.Fields = append(v.Fields, field{l.name(name), l.convert(data[name])})
		}
	case string:
		v.Word = data
		if strings.Contains(data, "\n") || utf8.RuneCountInString(data) > longestWord {
			v.Word, v.Prose = "", data
		}
	case bool:
		v.Word = l.text("no")
		if data {
			v.Word = l.text("yes")
		}
	case json.Number:
		v.Word = data.String()
	}
	return v
}

// linkReplies replaces the prose of a list's item with a link, when it is the reply of an agent that the item names.
func (v *value) linkReplies(cards []*card) {
	for _, item := range v.Items {
		for i, f := range item.Fields {
			at := slices.IndexFunc(cards, func(c *card) bool {
				return f.Prose != "" && f.Prose == c.Prose && slices.ContainsFunc(item.Fields, func(f field) bool { return f.Word == c.Who })
			})
			if at >= 0 {
				item.Fields[i].value = value{Link: cards[at].Anchor}
			}
		}
	}
	for i := range v.Fields {
		v.Fields[i].linkReplies(cards)
	}
}

// order sorts fields, since stored JSON has lost their order. The top value starts with its prose,
// and a nested one with its title and its short fields. Lists come last.
func (v *value) order(whole bool) {
	rank := func(f field) int {
		return slices.Index([]bool{f.IsTitle(), whole && f.Prose != "", !f.Wide(), f.Prose != "", true}, true)
	}
	slices.SortStableFunc(v.Fields, func(a, b field) int { return rank(a) - rank(b) })
	for i := range v.Items {
		v.Items[i].order(false)
	}
	for i := range v.Fields {
		v.Fields[i].order(false)
	}
}

// name spells a name from a mode for reading.
func (l labels) name(name string) string { return l.translate(spaced(name)) }

// translate gives a built-in mode's name or description in the page's language.
func (l labels) translate(english string) string {
	if l.french {
		return french.Of(english)
	}
	return english
}

// spaced turns outOfTurns and out_of_turns into words.
func spaced(name string) string {
	var words strings.Builder
	previous := ' '
	for _, r := range strings.ReplaceAll(name, "_", " ") {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			words.WriteByte(' ')
		}
		words.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return words.String()
}

func shorten(s string, most int) string {
	if utf8.RuneCountInString(s) <= most {
		return s
	}
	return fmt.Sprintf("%.*s…", most-1, s)
}
