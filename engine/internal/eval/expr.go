// Package eval parses and evaluates expressions and templates. It knows nothing of types:
// package check has proved them before anything runs.
package eval

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"palabre/engine/internal/source"
)

// An Expr is a parsed expression. It is safe for concurrent use.
type Expr struct {
	Source string
	// Tree is nil when the expression has been reported as broken.
	Tree ast.Node

	node *source.Node
	// pieces say where each stretch of Source was written.
	pieces  []piece
	program func() (*vm.Program, error)
}

type piece struct {
	start  int // in Source
	node   *source.Node
	offset int // in node.Text
}

// Pos is where the expression starts.
func (e *Expr) Pos() source.Pos { return e.At(0) }

// At returns the place of the expression's character at offset.
func (e *Expr) At(offset int) source.Pos {
	for i := len(e.pieces) - 1; i >= 0; i-- {
		if p := e.pieces[i]; p.start <= offset {
			return p.node.At(p.offset + offset - p.start)
		}
	}
	return e.node.Pos
}

// ParseExpr reads a YAML value as an expression, and returns nil for an absent one.
// A list or mapping of expressions builds a list or an object.
func ParseExpr(n *source.Node, report *source.Report) *Expr {
	if n == nil {
		return nil
	}
	e := &Expr{node: n}
	var text exprWriter
	if text.write(e, n, report) {
		e.Source = text.String()
		e.parse(report)
	}
	return e
}

type exprWriter struct {
	strings.Builder
	characters int
}

func (w *exprWriter) add(s string) {
	w.WriteString(s)
	w.characters += utf8.RuneCountInString(s)
}

// write adds the text of n, and reports whether all its scalars are sound.
func (w *exprWriter) write(e *Expr, n *source.Node, report *source.Report) bool {
	e.pieces = append(e.pieces, piece{start: w.characters, node: n})
	sound := !n.Broken
	switch {
	case n.Broken:
	case n.Kind == source.List:
		w.add("[")
		for _, item := range n.Items {
			w.add("(")
			sound = w.write(e, item, report) && sound
			w.add("\n),")
		}
		w.add("]")
	case n.Kind == source.Map:
		w.add("{")
		for _, pair := range n.Pairs {
			e.pieces = append(e.pieces, piece{start: w.characters, node: pair.Key})
			w.add(strconv.Quote(pair.Key.Text) + ": (")
			sound = w.write(e, pair.Value, report) && sound
			w.add("\n),")
		}
		w.add("}")
	case n.IsNull() && n.Text != "":
		w.add("nil")
	default:
		w.add(strings.TrimRight(n.Text, "\n"))
		return soundScalar(n, n != e.node, report)
	}
	return sound
}

var (
	wordsOnly = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\pL[\pL\pN_ ,!-]*\.?$`) })
	// loneNames are the expressions of one word that make sense between YAML's quotes.
	loneNames = strings.Fields("true false nil item index self reply command inputs seats agents vars transcript files session usage")
)

// soundScalar reports the ways in which YAML changes an expression without a word.
func soundScalar(n *source.Node, nested bool, report *source.Report) bool {
	if strings.TrimSpace(n.Text) == "" {
		report.Errorf(n.Pos, source.RuleExprSyntax, `an expression is missing; empty text is written '""'`)
		return false
	}
	if n.Quoted() && wordsOnly().MatchString(n.Text) && !startsWithName(n.Text) {
		report.Errorf(n.Pos, source.RuleYAMLTrap,
			`YAML takes these quotes for itself, which leaves the expression %s; for text, write '"%s"'`, n.Text, n.Text)
		return false
	}
	comment, pos := n.Comment()
	if comment == "" && !nested {
		return true
	}
	alone := Expr{Source: n.Text, node: n, pieces: []piece{{node: n}}}
	if _, err := parser.Parse(n.Text); err != nil && comment != "" && strings.Count(n.Text, "(") > strings.Count(n.Text, ")") {
		report.Errorf(pos, source.RuleYAMLTrap, "YAML reads ` #` as a comment and cuts the expression here; put it on the next line after >-")
	} else {
		alone.parse(report)
	}
	return alone.Tree != nil
}

func startsWithName(s string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(s, "not "), " ")
	return slices.Contains(loneNames, first)
}

func (e *Expr) parse(report *source.Report) {
	tree, err := parser.Parse(e.Source)
	if err != nil {
		pos, message := e.locate(err)
		switch {
		case strings.Contains(e.Source, "{{"):
			message += "; this is an expression already, so leave out {{ and }}"
		case strings.Contains(message, `Operator("=")`):
			message += "; compare with =="
		}
		report.Errorf(pos, source.RuleExprSyntax, "%s", message)
		return
	}
	e.Tree = tree.Node
	e.program = sync.OnceValues(func() (*vm.Program, error) { return compile(e.Source) })
}

// Compile reports what the compiler refuses although it parsed, such as a bad regular expression.
func (e *Expr) Compile(report *source.Report) {
	if _, _, plain := Member(e.Tree); plain {
		return // most are `root.name`, in which there is nothing to refuse
	}
	if _, err := e.program(); err != nil {
		pos, message := e.locate(err)
		report.Errorf(pos, source.RuleExprSyntax, "%s", message)
	}
}

func (e *Expr) locate(err error) (source.Pos, string) {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return e.At(located.From), located.Message
	}
	return e.Pos(), err.Error()
}

// An Error is a failure while evaluating, with its place in the mode.
type Error struct {
	Pos     source.Pos
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Pos, e.Message) }

// Errorf returns an Error at the start of the expression.
func (e *Expr) Errorf(format string, args ...any) error {
	return &Error{Pos: e.Pos(), Message: fmt.Sprintf(format, args...)}
}
