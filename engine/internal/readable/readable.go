// Package readable writes a JSON value as Markdown for a person: paragraphs, lists and tables.
// Text stays as it is, so the result needs the same care as a reply before it enters a document.
package readable

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Style says how values are written.
type Style struct {
	// Orders holds lists of field names. An object takes the order of the one that fits it best.
	Orders [][]string
	// None stands for null and for what is empty.
	None string
	// Text, unless it is nil, gives what to write for a text.
	Text func(string) string
}

// The limits of a table, past which a list is easier to read.
const (
	mostColumns = 6
	longestCell = 60
)

// Markdown takes nil, a bool, a number, a string, []any or map[string]any.
func (s Style) Markdown(value any) string {
	fields, isObject := value.(map[string]any)
	if !isObject || len(fields) == 0 {
		return s.block(value)
	}
	return strings.Join(s.fields(fields, "\n\n"), "\n\n")
}

func (s Style) fields(object map[string]any, gap string) (written []string) {
	for _, name := range s.order(object) {
		written = append(written, s.field(name, object[name], gap))
	}
	return written
}

// field puts gap between the name and a list.
func (s Style) field(name string, value any, gap string) string {
	label, body := "**"+strings.Join(strings.Fields(name), " ")+"**", s.block(value)
	_, isText := value.(string)
	_, isShort := s.word(value)
	switch {
	case isShort || isText && !strings.Contains(body, "\n"):
		return label + ": " + body
	case strings.HasPrefix(body, "- "):
		return label + gap + body
	}
	return label + "\n\n" + body
}

func (s Style) block(value any) string {
	if word, isShort := s.word(value); isShort {
		return word
	}
	var items []string
	switch v := value.(type) {
	case map[string]any:
		for _, field := range s.fields(v, "\n") {
			items = append(items, hang("- ", field))
		}
	case []any:
		if table := s.table(v); table != "" {
			return table
		}
		numbered := slices.ContainsFunc(v, func(item any) bool { _, isObject := item.(map[string]any); return isObject })
		for i, item := range v {
			if numbered {
				items = append(items, hang(strconv.Itoa(i+1)+". ", s.entry(item)))
			} else {
				items = append(items, hang("- ", s.block(item)))
			}
		}
	case string:
		return closeFence(s.text(v))
	}
	return strings.Join(items, "\n")
}

// entry writes an item of a numbered list. An object's short fields share a line, and each other has a paragraph.
func (s Style) entry(item any) string {
	object, _ := item.(map[string]any)
	if len(object) == 0 {
		return s.block(item)
	}
	var out strings.Builder
	afterShort := false
	for i, name := range s.order(object) {
		_, isShort := s.word(object[name])
		if afterShort && isShort {
			out.WriteString("; ")
		} else if i > 0 {
			out.WriteString("\n\n")
		}
		out.WriteString(s.field(name, object[name], "\n\n"))
		afterShort = isShort
	}
	return out.String()
}

func (s Style) text(v string) string {
	if s.Text != nil {
		v = s.Text(v)
	}
	return strings.TrimSpace(v)
}

// closeFence keeps a code block that a text leaves open from swallowing the fields after it.
func closeFence(text string) string {
	open := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
			continue
		}
		rest := strings.TrimLeft(line, line[:1])
		switch bar := line[:len(line)-len(rest)]; {
		case open == "" && !strings.Contains(rest, "`"):
			open = bar
		case open != "" && rest == "" && strings.HasPrefix(bar, open):
			open = ""
		}
	}
	return strings.TrimSuffix(text+"\n"+open, "\n")
}

// hang puts a mark before a text, and indents its other lines by as much.
func hang(mark, text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines[1:] {
		if line != "" {
			lines[i+1] = strings.Repeat(" ", len(mark)) + line
		}
	}
	return mark + strings.Join(lines, "\n")
}

// word writes a value that is short enough for a table's cell.
func (s Style) word(value any) (word string, isShort bool) {
	switch v := value.(type) {
	case nil:
	case string:
		word = s.text(v)
	case map[string]any:
		return s.None, len(v) == 0
	case []any:
		words := make([]string, len(v))
		for i, item := range v {
			_, isList := item.([]any)
			words[i], isShort = s.word(item)
			if !isShort || isList || strings.ContainsAny(words[i], " ,") {
				return "", false
			}
		}
		word = strings.Join(words, ", ")
	default:
		encoded, _ := json.Marshal(v) // a number or a bool
		word = string(encoded)
	}
	return cmp.Or(word, s.None), !strings.ContainsAny(word, "\r\n") && utf8.RuneCountInString(word) <= longestCell
}

// table is empty unless the items are several objects with few fields, all short.
func (s Style) table(items []any) string {
	all := map[string]any{}
	for _, item := range items {
		fields, _ := item.(map[string]any)
		maps.Copy(all, fields)
		if len(fields) == 0 || len(all) > mostColumns || len(items) == 1 {
			return ""
		}
	}
	names := s.order(all)
	rows := [][]string{slices.Clone(names), slices.Repeat([]string{"---"}, len(names))}
	for _, item := range items {
		var row []string
		for _, name := range names {
			word, isShort := s.word(item.(map[string]any)[name])
			if !isShort {
				return ""
			}
			row = append(row, word)
		}
		rows = append(rows, row)
	}
	return aligned(rows)
}

// aligned pads the cells, so that the table also reads well as plain text.
func aligned(rows [][]string) string {
	escape := strings.NewReplacer("|", `\|`, "\n", " ")
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i := range row {
			row[i] = escape.Replace(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		for column, cell := range row {
			lines[i] += fmt.Sprintf("| %-*s ", widths[column], cell)
		}
		lines[i] += "|"
	}
	return strings.Join(lines, "\n")
}

// order takes the list that has the most of the object's fields and, among those, the fewest others. Fields that it lacks come last.
func (s Style) order(object map[string]any) []string {
	var best []string
	var bestExtra int
	for _, order := range s.Orders {
		shared := slices.DeleteFunc(slices.Clone(order), func(name string) bool {
			_, has := object[name]
			return !has
		})
		if extra := len(order) - len(shared); len(shared) > len(best) || len(shared) == len(best) && extra < bestExtra {
			best, bestExtra = shared, extra
		}
	}
	ordered := len(best)
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(best[:ordered], name) {
			best = append(best, name)
		}
	}
	return best
}
