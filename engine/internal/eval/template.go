package eval

import (
	"cmp"
	"strings"

	"palabre/engine/internal/source"
)

// A Template is parsed text with tags in it. It is safe for concurrent use.
type Template struct {
	Pos source.Pos
	// Source is the text as written.
	Source string
	Body   []Tag
}

// A Tag is a Literal, an Insert, an If or a For.
type Tag interface {
	render(*Env, *strings.Builder) error
}

type (
	// Literal is text outside any {{ }}.
	Literal string
	// Insert is {{ Value }}.
	Insert struct{ Value *Expr }
	// If is {{ if Cond }} Then {{ else }} Else {{ end }}.
	If struct {
		Cond       *Expr
		Then, Else []Tag
	}
	// For is {{ for Index, Item in List }} Body {{ else }} Empty {{ end }}; Index may be "".
	For struct {
		Index, Item string
		List        *Expr
		Body, Empty []Tag
	}
)

// Constant returns the template's text when it has no tags.
func (t *Template) Constant() (string, bool) {
	var text strings.Builder
	for _, tag := range t.Body {
		literal, ok := tag.(Literal)
		if !ok {
			return "", false
		}
		text.WriteString(string(literal))
	}
	return text.String(), true
}

// Render fills t in. A value is inserted once, and never read as a template. An absent template is empty.
func (env *Env) Render(t *Template) (string, error) {
	if t == nil {
		return "", nil
	}
	defer env.enter()()
	var out strings.Builder
	err := renderAll(t.Body, env, &out)
	return out.String(), err
}

func renderAll(tags []Tag, env *Env, out *strings.Builder) error {
	for _, tag := range tags {
		if err := tag.render(env, out); err != nil {
			return err
		}
	}
	return nil
}

func (l Literal) render(_ *Env, out *strings.Builder) error {
	out.WriteString(string(l))
	return nil
}

func (i Insert) render(env *Env, out *strings.Builder) error {
	value, err := env.run(i.Value)
	if err != nil {
		return err
	}
	out.WriteString(Text(value))
	if err := cmp.Or(writable(value), env.step(out.String())); err != nil {
		return i.Value.Errorf("%v", err)
	}
	return nil
}

func (i If) render(env *Env, out *strings.Builder) error {
	holds, err := env.Bool(i.Cond)
	switch {
	case err != nil:
		return err
	case holds:
		return renderAll(i.Then, env, out)
	}
	return renderAll(i.Else, env, out)
}

func (f For) render(env *Env, out *strings.Builder) error {
	items, err := env.List(f.List)
	if err != nil {
		return err
	}
	if len(items) == 0 {
		return renderAll(f.Empty, env, out)
	}
	defer env.Bind(f.Item, nil)()
	defer env.Bind(f.Index, nil)()
	for i, item := range items {
		env.values[f.Index], env.values[f.Item] = i, item
		if err := env.step(out.String()); err != nil {
			return f.List.Errorf("%v", err)
		}
		if err := renderAll(f.Body, env, out); err != nil {
			return err
		}
	}
	return nil
}
