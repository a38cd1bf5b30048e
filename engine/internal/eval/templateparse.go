package eval

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/expr-lang/expr/parser"

	"palabre/engine/internal/lazy"
	"palabre/engine/internal/source"
)

// ParseTemplate reads a YAML scalar as a template, and returns nil for an absent one.
// The final line break of a block is dropped, so that a part fits inside a line.
func ParseTemplate(n *source.Node, what string, report *source.Report) *Template {
	if n == nil {
		return nil
	}
	if comment, pos := n.Comment(); len(comment) > 1 && !strings.HasPrefix(comment, "# ") || strings.Contains(comment, "}}") {
		report.Warnf(pos, source.RuleYAMLTrap, "YAML reads ` #` as a comment and drops %.40q from the text; put the text in quotes", comment)
	}
	p := templateParser{node: n, report: report, text: strings.TrimSuffix(report.String(n, what), "\n")}
	t := &Template{Pos: n.Pos, Source: n.Text}
	for {
		body, closer := p.block(0)
		t.Body = append(t.Body, body...)
		if closer.keyword == "" {
			return t
		}
		p.errorf(closer.offset, "{{ %s }} has no {{ if }} or {{ for }} before it", closer.keyword)
	}
}

type templateParser struct {
	node   *source.Node
	report *source.Report
	text   string
	next   int // bytes
	// counted and characters cache the conversion from bytes to characters.
	counted, characters int
	abandoned           bool
}

// A tag is what stands between {{ and }}. Offsets count characters.
type tag struct {
	keyword    string // if, for, else, else if, end, or "" for a value
	offset     int
	rest       string
	restOffset int
}

func (p *templateParser) errorf(offset int, format string, args ...any) {
	if !p.abandoned {
		p.report.Errorf(p.node.At(offset), source.RuleTemplateSyntax, format, args...)
	}
}

func (p *templateParser) abandon(offset int, format string, args ...any) {
	p.errorf(offset, format, args...)
	p.abandoned, p.next = true, len(p.text)
}

func (p *templateParser) offsetOf(index int) int {
	p.characters += utf8.RuneCountInString(p.text[p.counted:index])
	p.counted = index
	return p.characters
}

// block parses up to the next else or end, which it returns, or to the end of the text.
func (p *templateParser) block(depth int) (body []Tag, closer tag) {
	for {
		literal, t, ok := p.scan()
		if literal != "" {
			body = append(body, Literal(literal))
		}
		switch {
		case !ok:
			return body, tag{}
		case depth > source.MaxDepth:
			p.abandon(t.offset, "tags are nested more than %d deep", source.MaxDepth)
		case t.keyword == "":
			body = append(body, Insert{p.expr(t.rest, t.restOffset)})
		case t.keyword == "if":
			body = append(body, p.conditional(t, depth+1))
		case t.keyword == "for":
			body = append(body, p.loop(t, depth+1))
		default:
			return body, t
		}
	}
}

func (p *templateParser) conditional(open tag, depth int) If {
	parsed := If{Cond: p.expr(open.rest, open.restOffset)}
	var closer tag
	parsed.Then, closer = p.block(depth)
	if closer.keyword == "else if" {
		parsed.Else = []Tag{p.conditional(closer, depth+1)}
	} else {
		parsed.Else = p.finish(open, closer, depth)
	}
	return parsed
}

var loopHead = lazy.Regexp(`^(?:([A-Za-z_]\w*)\s*,\s*)?([A-Za-z_]\w*)\s+in\s+`)

func (p *templateParser) loop(open tag, depth int) For {
	head := loopHead().FindStringSubmatch(open.rest)
	if head == nil {
		p.abandon(open.offset, "a loop is written {{ for item in list }}, or {{ for i, item in list }}")
		return For{List: &Expr{node: p.node}}
	}
	parsed := For{Index: head[1], Item: head[2], List: p.expr(open.rest[len(head[0]):], open.restOffset+len(head[0]))}
	var closer tag
	parsed.Body, closer = p.block(depth)
	parsed.Empty = p.finish(open, closer, depth)
	return parsed
}

// finish parses the optional else branch and the end of a block.
func (p *templateParser) finish(open, closer tag, depth int) (otherwise []Tag) {
	if closer.keyword == "else" {
		otherwise, closer = p.block(depth)
	}
	switch closer.keyword {
	case "end":
	case "":
		p.errorf(open.offset, "this {{ %s }} has no {{ end }}", open.keyword)
	default:
		p.abandon(closer.offset, "{{ %s }} cannot stand here; {{ end }} was expected", closer.keyword)
	}
	return otherwise
}

func (p *templateParser) expr(text string, offset int) *Expr {
	e := &Expr{Source: text, node: p.node, inTag: true, pieces: []piece{{node: p.node, offset: offset}}}
	if text == "" {
		p.errorf(offset, `the tag has no expression; two literal braces are written {{ "{{" }}`)
	} else if !p.abandoned && !p.report.Full() {
		e.parse(p.report)
	}
	return e
}

// scan returns the text before the next tag, and that tag.
func (p *templateParser) scan() (literal string, t tag, ok bool) {
	from := p.next
	literal, after, found := strings.Cut(p.text[from:], "{{")
	p.checkLiteral(from, literal)
	if !found {
		p.next = len(p.text)
		return literal, tag{}, false
	}
	open := from + len(literal)
	t.offset = p.offsetOf(open)
	length := tagLength(after)
	if length < 0 {
		p.abandon(t.offset, `this {{ has no }}; two literal braces are written {{ "{{" }}`)
		return literal, tag{}, false
	}
	p.next = open + length + len("{{}}")
	inside := strings.TrimRightFunc(after[:length], unicode.IsSpace)
	if advice := foreignTag(after[:length]); advice != "" {
		p.abandon(t.offset, "%s", advice)
		return literal, tag{}, false
	}
	t.keyword, t.rest = splitKeyword(strings.TrimSpace(inside))
	t.restOffset = p.offsetOf(open + len("{{") + len(inside) - len(t.rest))

	// A block tag alone on its line takes the line with it.
	indented := strings.TrimRight(p.text[:open], " \t")
	following := strings.TrimLeft(p.text[p.next:], " \t")
	if t.keyword != "" && len(indented) >= from && (indented == "" || strings.HasSuffix(indented, "\n")) && (following == "" || following[0] == '\n') {
		literal, p.next = indented[from:], min(len(p.text), len(p.text)-len(following)+1)
	}
	return literal, t, true
}

func splitKeyword(inside string) (keyword, rest string) {
	if inside == "else" || inside == "end" {
		return inside, ""
	}
	for _, keyword := range []string{"else if", "if", "for"} {
		rest, found := strings.CutPrefix(inside, keyword)
		if !found || rest != "" && !strings.ContainsRune(" \t\n(", rune(rest[0])) {
			continue
		}
		if keyword == "if" && strings.HasSuffix(inside, "}") {
			if _, err := parser.Parse(inside); err == nil {
				break // the expression `if a { b } else { c }`
			}
		}
		return keyword, strings.TrimSpace(rest)
	}
	return "", inside
}

// tagLength finds the }} that closes a tag, passing over strings and the expression's own braces.
func tagLength(s string) int {
	depth, quote := 0, byte(0)
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case quote != 0 && quote != '`' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case strings.HasPrefix(s[i:], "}}"):
			return i
		}
	}
	return -1
}
