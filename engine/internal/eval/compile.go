package eval

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"palabre/engine/internal/jsonval"
)

// The globals whose members are defined by the mode and computed when they are read.
const (
	Defs     = "defs"
	Parts    = "parts"
	Messages = "t"
)

// ClockFunctions are expr's functions that a replay could not repeat, or whose values are not JSON.
var ClockFunctions = []string{"now", "date", "duration", "timezone"}

// envName is the hidden global through which patched expressions reach their Env.
const envName = "$self"

// compile does what expr.Compile does, but builds the tables only once and checks the expression once, not three times.
func compile(source string) (*vm.Program, error) {
	config := *language()
	tree, err := parser.ParseWithConfig(source, &config)
	if err != nil {
		return nil, err
	}
	ast.Walk(&tree.Node, patcher{})
	if _, err := checker.Check(tree, &config); err != nil {
		return nil, err
	}
	return compiler.Compile(tree, &config)
}

// language is the configuration of expr for modes. Copies share its tables, which nothing changes.
var language = sync.OnceValue(func() *conf.Config {
	config := conf.CreateNew()
	options := []expr.Option{
		expr.Optimize(false),
		expr.Function("$named", func(args ...any) (any, error) { return args[0].(*Env).named(args[1].(string), args[2].(string)) }),
		expr.Function("$step", func(args ...any) (any, error) { return args[1], args[0].(*Env).step(args[1]) }),
		expr.Function("$collect", func(args ...any) (any, error) { return args[1], args[0].(*Env).collect(args[1]) }),
		expr.Function("$writable", func(args ...any) (any, error) { return args[1], writable(args[1]) }),
		expr.Function("$json", func(args ...any) (any, error) { return jsonval.Normalize(args[1]) }),
		expr.Function("$concat", func(args ...any) (any, error) { return args[0].(*Env).concat(args[1:]) }),
		expr.Function("fence", func(args ...any) (any, error) { return fence(Text(args[0])), writable(args[0]) }),
		expr.Function("cell", func(args ...any) (any, error) { return Cell(Text(args[0])), writable(args[0]) }),
		// expr's own versions give floats, which can neither index nor divide.
		toInteger("ceil", math.Ceil), toInteger("floor", math.Floor), toInteger("round", math.Round),
		// Go's maps have no order, and a replay must see the one that the run saw.
		inKeyOrder("keys", func(key string, _ any) any { return key }),
		inKeyOrder("values", func(_ string, value any) any { return value }),
		inKeyOrder("toPairs", func(key string, value any) any { return []any{key, value} }),
	}
	for name, function := range laterFunctions {
		options = append(options, expr.Function("$"+name, func(args ...any) (any, error) { return function(args[0].(*Env), args[1:]) }))
	}
	for _, option := range options {
		option(config)
	}
	for _, name := range ClockFunctions {
		config.Disabled[name] = true
		delete(config.Builtins, name)
	}
	return config
})

type patcher struct{}

func (patcher) Visit(node *ast.Node) {
	call := func(name string, args ...ast.Node) ast.Node {
		return &ast.CallNode{
			Callee:    &ast.IdentifierNode{Value: name},
			Arguments: append([]ast.Node{&ast.IdentifierNode{Value: envName}}, args...),
		}
	}
	switch n := (*node).(type) {
	case *ast.MemberNode:
		if group, name, ok := Named(n); ok {
			ast.Patch(node, call("$named", &ast.StringNode{Value: group}, &ast.StringNode{Value: name}))
		}
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok && laterFunctions[callee.Value] != nil {
			ast.Patch(node, call("$"+callee.Value, n.Arguments...))
		}
	case *ast.BinaryNode:
		if n.Operator == ".." {
			ast.Patch(node, call("$step", n))
		}
	case *ast.BuiltinNode:
		if n.Name == "concat" {
			ast.Patch(node, call("$concat", n.Arguments...))
		}
		if n.Name == "string" && len(n.Arguments) == 1 {
			ast.Patch(&n.Arguments[0], call("$writable", n.Arguments[0]))
		}
		// toJSON cannot write the maps that merge and groupBy give.
		if n.Name == "toJSON" && len(n.Arguments) == 1 {
			ast.Patch(&n.Arguments[0], call("$json", n.Arguments[0]))
		}
	case *ast.PredicateNode:
		ast.Patch(&n.Node, call("$collect", n.Node))
	case *ast.VariableDeclaratorNode:
		ast.Patch(&n.Value, call("$step", n.Value))
	}
}

// Member recognises `root.name`.
func Member(node ast.Node) (root, name string, ok bool) {
	if member, isMember := node.(*ast.MemberNode); isMember {
		base, isName := member.Node.(*ast.IdentifierNode)
		if property, isText := member.Property.(*ast.StringNode); isName && isText {
			return base.Value, property.Value, true
		}
	}
	return "", "", false
}

// Named recognises a def, a part or a message.
func Named(node ast.Node) (group, name string, ok bool) {
	group, name, ok = Member(node)
	return group, name, ok && IsGroup(group)
}

// IsGroup reports whether name is Defs, Parts or Messages.
func IsGroup(name string) bool { return name == Defs || name == Parts || name == Messages }

func toInteger(name string, round func(float64) float64) expr.Option {
	return expr.Function(name, func(args ...any) (any, error) {
		if number, ok := args[0].(float64); ok {
			return int(round(number)), nil
		}
		return args[0], nil
	})
}

func inKeyOrder(name string, pick func(key string, value any) any) expr.Option {
	return expr.Function(name, func(args ...any) (any, error) {
		value, err := jsonval.Normalize(args[0])
		if err != nil {
			return nil, err
		}
		fields, ok := value.(map[string]any)
		if !ok {
			return nil, needs(name, "an object", value)
		}
		picked := make([]any, 0, len(fields))
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			picked = append(picked, pick(key, fields[key]))
		}
		return picked, nil
	})
}
