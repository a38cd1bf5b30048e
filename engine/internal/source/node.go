package source

import (
	"strconv"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// A Kind is the shape of a Node.
type Kind int

// The shapes of YAML.
const (
	Scalar Kind = iota
	Map
	List
)

// A Node is a YAML value, with aliases and merge keys resolved.
type Node struct {
	Kind Kind
	Pos  Pos
	// Text is a scalar's text, and Value its meaning: nil, bool, int, float64 or string.
	Text  string
	Value any
	Items []*Node
	Pairs []Pair
	// Broken marks a value that has been reported already, and that later checks pass over.
	Broken bool

	style yaml.Style
	// verbatim marks a whole file taken as one scalar.
	verbatim bool
}

// A Pair is an entry of a Map.
type Pair struct{ Key, Value *Node }

// Verbatim returns the whole file as one text scalar.
func Verbatim(f *File) *Node {
	return &Node{Pos: f.Start(), Text: f.Text, Value: f.Text, verbatim: true}
}

// Get returns the value of a key, or nil when n is not a Map that has it.
func (n *Node) Get(key string) *Node {
	if n != nil {
		for _, pair := range n.Pairs {
			if pair.Key.Text == key {
				return pair.Value
			}
		}
	}
	return nil
}

// Follow walks a JSON pointer as far as it leads, and reports whether that is to its end.
func (n *Node) Follow(pointer string) (*Node, bool) {
	for _, step := range strings.Split(pointer, "/")[1:] {
		next := n.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Items) {
			next = n.Items[i]
		}
		if next == nil {
			return n, false
		}
		n = next
	}
	return n, true
}

// JSON returns n as nil, bool, int, float64, string, []any or map[string]any.
func (n *Node) JSON() any {
	switch n.Kind {
	case List:
		items := make([]any, len(n.Items))
		for i, item := range n.Items {
			items[i] = item.JSON()
		}
		return items
	case Map:
		fields := make(map[string]any, len(n.Pairs))
		for _, pair := range n.Pairs {
			fields[pair.Key.Text] = pair.Value.JSON()
		}
		return fields
	}
	return n.Value
}

// IsNull reports whether n is null or left empty.
func (n *Node) IsNull() bool { return n.Kind == Scalar && n.Value == nil }

// Quoted reports whether n is a scalar between quotes.
func (n *Node) Quoted() bool { return n.style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

func (n *Node) block() bool { return n.style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func (n *Node) plain() bool { return n.Kind == Scalar && !n.Quoted() && !n.block() && !n.verbatim }

// Comment returns the comment that ends an unquoted scalar, with its place, or "".
func (n *Node) Comment() (string, Pos) {
	// Finding the end is slow, and needless for a scalar that is the rest of its line.
	if !n.plain() || n.Text == "" || n.Pos.rest() == n.Text {
		return "", n.Pos
	}
	pos := n.At(len([]rune(n.Text)) - 1)
	pos.Column++
	rest := pos.rest()
	comment := strings.TrimLeft(rest, " \t")
	if !strings.HasPrefix(comment, "#") {
		return "", n.Pos
	}
	pos.Column += len(rest) - len(comment)
	return comment, pos
}

// At returns the place of a scalar's character, counted from 0. YAML folds, indents and
// escapes only around white space and backslashes, so the other characters are matched in order.
func (n *Node) At(offset int) Pos {
	text := []rune(n.Text)
	if n.Kind != Scalar || len(text) == 0 {
		return n.Pos
	}
	src, last := n.firstCharacter(), n.Pos
	for i, r := range text {
		if unicode.IsSpace(r) {
			continue
		}
		for more := true; more; {
			last = src.pos
			r, more = src.next(n.style)
			more = more && unicode.IsSpace(r)
		}
		if i >= offset {
			break
		}
	}
	return last
}

func (n *Node) firstCharacter() *cursor {
	c := &cursor{}
	if n.block() {
		c.moveTo(Pos{File: n.Pos.File, Line: n.Pos.Line + 1, Column: 1})
		return c
	}
	c.moveTo(n.Pos)
	if !n.verbatim && len(c.rest) > 0 && c.rest[0] == '&' {
		for len(c.rest) > 0 && c.rest[0] != ' ' {
			c.skip(1)
		}
		for len(c.rest) > 0 && c.rest[0] == ' ' {
			c.skip(1)
		}
	}
	if n.Quoted() {
		c.skip(1)
	}
	return c
}

type cursor struct {
	pos  Pos
	rest []rune
}

func (c *cursor) moveTo(pos Pos) { c.pos, c.rest = pos, []rune(pos.rest()) }

func (c *cursor) skip(count int) {
	count = min(count, len(c.rest))
	c.pos.Column, c.rest = c.pos.Column+count, c.rest[count:]
}

// next consumes one character of the value, which may be an escape, and reports false at the end of the file.
func (c *cursor) next(style yaml.Style) (rune, bool) {
	if len(c.rest) == 0 {
		c.moveTo(Pos{File: c.pos.File, Line: c.pos.Line + 1, Column: 1})
		return '\n', c.pos.Line <= len(c.pos.File.lines)
	}
	r, width := c.rest[0], 1
	switch {
	case r == '\'' && style&yaml.SingleQuotedStyle != 0:
		width = 2
	case r == '\\' && style&yaml.DoubleQuotedStyle != 0:
		if len(c.rest) == 1 || strings.ContainsRune("ntr ", c.rest[1]) {
			r = ' '
		}
		if width = 2; len(c.rest) > 1 {
			width += map[rune]int{'x': 2, 'u': 4, 'U': 8}[c.rest[1]]
		}
	}
	c.skip(width)
	return r, true
}
