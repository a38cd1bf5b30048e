package eval

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/vm"

	"palabre/engine/internal/jsonval"
	"palabre/engine/text"
)

// Limits on one evaluation, far above real use.
const (
	maxSteps = 2_000_000
	// maxAllocations counts the items of new lists, and the bytes by which text grows.
	maxAllocations = 8_000_000
	maxTextBytes   = jsonval.MaxTextBytes
	// maxDepth ends defs and parts that use themselves. The checker refuses those, but cannot refuse a stored mode.
	maxDepth = 1000
)

// memoryBudgetExceeded is expr's message for passing maxAllocations.
const memoryBudgetExceeded = "memory budget exceeded"

// LaterGlobals were added after the first release, so a mode's local name may hide one. A def still sees the global.
var LaterGlobals = []string{"programs", Workspace}

// Workspace is the global that a mode with a workspace has.
const Workspace = "workspace"

// These globals are the prelude's, under names that no mode has used.
const (
	// PreludeWorkspace is Workspace or nil.
	PreludeWorkspace = "$workspace"
	// PreludeGrants lists those of the ask under way.
	PreludeGrants = "$allow"
	// PreludeResult is the result as a person is to read it.
	PreludeResult = "$result"
)

// A Library holds what a mode has named.
type Library struct {
	Defs  map[string]*Expr
	Parts map[string]*Template
	// Messages holds each message by language; "en" is always there.
	Messages map[string]map[string]*Template
	// FieldOrders gives the orders in which the mode writes the fields of objects.
	FieldOrders func() [][]string
}

// Has reports whether a group has a member of that name.
func (l *Library) Has(group, name string) (has bool) {
	switch group {
	case Defs:
		_, has = l.Defs[name]
	case Parts:
		_, has = l.Parts[name]
	default:
		_, has = l.Messages[name]
	}
	return has
}

// An Env is the values that expressions see. It is not safe for concurrent use.
type Env struct {
	// ForPeople gives prose and readable another text in place of a structured reply's. It returns any other as it is.
	ForPeople func(string) string
	library   *Library
	language  string
	// values holds the local names over the globals. defs caches the defs' values.
	values, globals, defs map[string]any
	cache                 *cache
	// These meter the outermost evaluation under way: collected is the text that its closures gave, joined the items that concat copied.
	steps, collected, depth int
	joined                  uint
	// growable is the list that concat may append to in place, and grown the result. See Reassign.
	growable, grown []any
}

// NewEnv returns an Env with no values, whose messages are in the given language.
func NewEnv(library *Library, language string) *Env {
	env := &Env{ForPeople: func(s string) string { return s }, library: library, language: language, globals: map[string]any{}, defs: map[string]any{}, cache: &cache{}}
	env.values = map[string]any{envName: env}
	return env
}

// Set gives a global its value. Call it after changing a value in place too, since defs are cached.
func (env *Env) Set(name string, value any) {
	env.values[name], env.globals[name] = value, value
	clear(env.defs)
}

// WithItem returns an Env in which `item` and `index` keep these values. The two share
// their globals, so Set must not be called on either while the new one is in use.
func (env *Env) WithItem(item any, index int) *Env {
	inner := &Env{ForPeople: env.ForPeople, library: env.library, language: env.language, values: maps.Clone(env.values), globals: env.globals, defs: env.defs, cache: env.cache}
	inner.values[envName], inner.values["item"], inner.values["index"] = inner, item, index
	return inner
}

// Detach gives an Env from WithItem globals of its own, so that Set can be called on it.
func (env *Env) Detach() { env.globals, env.defs = maps.Clone(env.globals), map[string]any{} }

// Member returns a member of a global, or nil.
func (env *Env) Member(global, member string) any {
	fields, _ := env.globals[global].(map[string]any)
	return fields[member]
}

// Has reports whether a global is set and, when member is not empty, whether it has that member.
func (env *Env) Has(global, member string) bool {
	value, has := env.values[global]
	if fields, isObject := value.(map[string]any); isObject && member != "" {
		_, has = fields[member]
	}
	return has
}

// Bind gives a local name a value until the returned function is called. Defs never see locals.
func (env *Env) Bind(name string, value any) (unbind func()) {
	earlier := env.values[name]
	env.values[name] = value
	return func() { env.values[name] = earlier }
}

func (env *Env) enter() (leave func()) {
	env.depth++
	if env.depth == 1 {
		env.steps, env.collected, env.joined = 0, 0, 0
	}
	return func() { env.depth-- }
}

func (env *Env) run(e *Expr) (any, error) {
	defer env.enter()()
	program, err := e.program()
	if err == nil {
		var value any
		machine := vm.VM{MemoryBudget: maxAllocations}
		if value, err = machine.Run(program, env.values); err == nil {
			return value, nil
		}
	}
	if inner, ok := errors.AsType[*Error](err); ok {
		return nil, inner
	}
	pos, message := e.locate(err)
	if message == memoryBudgetExceeded {
		message = fmt.Sprintf("the expression builds more than %d items or bytes; put long text together with a template", maxAllocations)
	}
	return nil, &Error{Pos: pos, Message: message}
}

// Value evaluates e to a value that shares nothing with the Env.
func (env *Env) Value(e *Expr) (any, error) {
	value, err := env.run(e)
	if err != nil {
		return nil, err
	}
	if value, err = jsonval.Normalize(value); err != nil {
		return nil, e.Errorf("%v", err)
	}
	return value, nil
}

// Bool evaluates a guard. An absent guard holds, and nil does not.
func (env *Env) Bool(e *Expr) (bool, error) {
	if e == nil {
		return true, nil
	}
	value, err := env.run(e)
	holds, ok := value.(bool)
	if err == nil && !ok && value != nil {
		err = e.Errorf("the guard gave %s, not true or false", jsonval.Show(value))
	}
	return holds, err
}

// Int evaluates a whole number from low to high. An absent expression, or nil, gives absent.
func (env *Env) Int(e *Expr, low, high, absent int) (int, error) {
	if e == nil {
		return absent, nil
	}
	value, err := env.Value(e)
	if err != nil || value == nil {
		return absent, err
	}
	number, ok := value.(int)
	if !ok || number < low || number > high {
		return 0, e.Errorf("%s gave %s, not a whole number from %d to %d", e.Source, jsonval.Show(value), low, high)
	}
	return number, nil
}

// List evaluates a list; nil is an empty one.
func (env *Env) List(e *Expr) ([]any, error) {
	value, err := env.Value(e)
	items, ok := value.([]any)
	if err == nil && !ok && value != nil {
		err = e.Errorf("%s gave %s, not a list", e.Source, jsonval.Show(value))
	}
	return items, err
}

func (env *Env) named(group, name string) (any, error) {
	if err := env.step(nil); err != nil {
		return nil, err
	}
	if !env.library.Has(group, name) || env.depth > maxDepth {
		return nil, fmt.Errorf("%s.%s does not exist, or uses itself", group, name)
	}
	switch group {
	case Parts:
		return env.Render(env.library.Parts[name])
	case Messages:
		translations := env.library.Messages[name]
		base, _, _ := strings.Cut(env.language, "-")
		for _, language := range []string{env.language, base} {
			if message := translations[language]; message != nil {
				return env.Render(message)
			}
		}
		return env.Render(translations["en"])
	}
	if value, cached := env.defs[name]; cached {
		return value, nil
	}
	for _, global := range LaterGlobals {
		defer env.Bind(global, env.globals[global])()
	}
	// Each def has all the steps to itself, so whether an expression fits does not depend on which defs are cached.
	before := env.steps
	defer func() { env.steps = before }()
	env.steps = 0
	value, err := env.run(env.library.Defs[name])
	if err == nil {
		err = env.step(value)
	}
	if err != nil {
		return nil, err
	}
	env.defs[name] = value
	return value, nil
}

// Message returns a message in the run's language, or "" when there is none of that name or it fails.
func (env *Env) Message(name string) string {
	defer env.enter()()
	message, err := env.named(Messages, name)
	if err != nil {
		return ""
	}
	return Text(message)
}

// step meters loops, and the text that they build.
func (env *Env) step(value any) error {
	if s, ok := value.(string); ok && len(s) > maxTextBytes {
		return fmt.Errorf("the text passes %d MiB", maxTextBytes>>20)
	}
	env.count(value)
	if env.steps > maxSteps {
		return fmt.Errorf("the expression takes more than %d steps", maxSteps)
	}
	return nil
}

// count takes a step for each part of a value, since a list that holds another
// many times over is cheap to build and costly to compare or to flatten.
func (env *Env) count(value any) {
	env.steps++
	if env.steps > maxSteps {
		return
	}
	switch v := value.(type) {
	case []int:
		env.steps += len(v)
	case []any:
		for _, item := range v {
			env.count(item)
		}
	case map[string]any:
		for _, field := range v {
			env.count(field)
		}
	}
}

// collect meters one turn of a closure, whose results a list may keep.
func (env *Env) collect(value any) error {
	s, _ := value.(string)
	env.collected += len(s)
	if env.collected > maxTextBytes {
		return fmt.Errorf("the texts together pass %d MiB", maxTextBytes>>20)
	}
	return env.step(value)
}

// writable refuses a value too large to write out. One that holds the same text or list many times is small until then.
func writable(value any) error {
	if _, err := jsonval.Normalize(value); errors.Is(err, jsonval.ErrTooLarge) {
		return err
	}
	return nil
}

func (env *Env) agent(name any) (any, error) {
	agents, _ := env.values["agents"].([]any)
	var names []string
	for _, agent := range agents {
		fields, _ := agent.(map[string]any)
		if fields["name"] == name {
			return agent, nil
		}
		names = append(names, Text(fields["name"]))
	}
	return nil, fmt.Errorf("there is no agent %q; %s", Text(name), text.Hint(Text(name), names))
}

// Explain lists the values that e reads, as `visits.draft = 2`.
func (env *Env) Explain(e *Expr) []string {
	var reads []string
	inner, seen := map[ast.Node]bool{}, map[string]bool{}
	var members []*ast.MemberNode
	ast.Find(e.Tree, func(node ast.Node) bool {
		if member, ok := node.(*ast.MemberNode); ok {
			members = append(members, member)
			inner[member.Node] = true
		}
		return false
	})
	for _, member := range members {
		if value, ok := env.follow(member); ok && !inner[member] && !seen[member.String()] {
			seen[member.String()] = true
			reads = append(reads, member.String()+" = "+jsonval.Show(value))
		}
	}
	return reads
}

// follow evaluates a plain path of names.
func (env *Env) follow(node ast.Node) (any, bool) {
	if group, name, ok := Named(node); ok {
		value, err := env.named(group, name)
		return value, err == nil
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		value, ok := env.values[n.Value]
		return value, ok
	case *ast.MemberNode:
		base, ok := env.follow(n.Node)
		if property, isText := n.Property.(*ast.StringNode); isText {
			fields, _ := base.(map[string]any)
			return fields[property.Value], ok
		}
	}
	return nil, false
}

// Text is how a value reads in a template: text as it is, nil as nothing, anything else as JSON.
func Text(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case string:
		return v
	}
	if normal, err := jsonval.Normalize(value); err == nil {
		if data, err := jsonval.Encode(normal); err == nil {
			return string(data)
		}
	}
	return "(not a JSON value)"
}
