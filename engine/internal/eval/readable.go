package eval

import (
	"cmp"

	"palabre/engine/internal/readable"
)

// Readable writes a value as Markdown for a person. Its fields come in those orders or, without any, in the mode's.
func (env *Env) Readable(value any, orders [][]string) string {
	// The layout takes many times the size of the value, and nobody reads that much.
	const longest = 1 << 20
	if s, isText := value.(string); isText {
		return env.ForPeople(s)
	}
	if encoded := Text(value); len(encoded) > longest {
		return fence(encoded)
	}
	if orders == nil && env.library.FieldOrders != nil {
		orders = env.library.FieldOrders()
	}
	return readable.Style{Orders: orders, None: env.Label("builtin:none", "none"), Text: env.ForPeople}.Markdown(value)
}

// Label is Message for one of the prelude's. A stored run keeps the prelude that it began with, which may lack it.
func (env *Env) Label(name, otherwise string) string { return cmp.Or(env.Message(name), otherwise) }
