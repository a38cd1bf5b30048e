package spec

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/types"
	"palabre/engine/text"
	"palabre/schemas"
)

// A Schema is a JSON Schema of a mode, with its references written out.
type Schema struct {
	Node *source.Node
	// JSON keeps the author's order of properties, which is the order in which a model writes them.
	JSON json.RawMessage
	Type *types.Type
	// Compiled is nil when the schema has been reported as broken.
	Compiled *jsonval.Schema
}

// Report adds a finding for each way in which a YAML value breaks the schema.
func (s *Schema) Report(value *source.Node, report *source.Report, rule source.Rule, lead string) {
	if s.Compiled == nil || value.HasBroken() {
		return
	}
	for _, problem := range s.Compiled.Check(value.JSON()) {
		at, _ := value.Follow(problem.Pointer)
		report.Errorf(at.Pos, rule, "%s: %s%s", lead, problem.Message, adviceFor(at, problem.Message))
	}
}

// adviceFor explains a value that YAML has read as another type than its author meant.
func adviceFor(n *source.Node, problem string) string {
	switch wanted, _, _ := strings.Cut(strings.TrimPrefix(problem, "expected "), ", but got"); {
	case wanted == problem || n.Kind != source.Scalar:
	case n.IsNull():
		return `; give a value, or add "null" to the schema's types`
	case wanted == "string":
		return fmt.Sprintf(`; for text, write "%s" in quotes`, n.Text)
	case wanted == "boolean":
		return "; write true or false"
	case wanted == "array":
		return fmt.Sprintf("; write [%.40s]", n.Text)
	case n.Quoted() && strings.Trim(n.Text, "-.0123456789") == "":
		return "; leave out the quotes"
	}
	return ""
}

// The keywords of JSON Schema, by what they hold.
var (
	schemaKeywords = strings.Fields("items additionalProperties propertyNames contains not if then else unevaluatedItems unevaluatedProperties")
	listKeywords   = strings.Fields("allOf anyOf oneOf prefixItems")
	mapKeywords    = strings.Fields("properties patternProperties dependentSchemas")
	valueKeywords  = strings.Fields(`type enum const default description title examples format required minimum maximum
		exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems uniqueItems minContains maxContains
		minProperties maxProperties dependentRequired deprecated readOnly writeOnly contentEncoding contentMediaType`)
	// droppedKeywords mean nothing once references are written out.
	droppedKeywords = strings.Fields("$ref $defs definitions $schema $id $comment")
	allKeywords     = slices.Concat(valueKeywords, mapKeywords, schemaKeywords, listKeywords, droppedKeywords)
	partialKeywords = strings.Fields("allOf anyOf oneOf not if then else dependentSchemas")
	typeNames       = strings.Fields("string integer number boolean object array null")
)

// schema reads a schema. The name of a file stands for a reference to it.
func (p *parser) schema(n *source.Node, extraKeys ...string) *Schema {
	if n == nil {
		return nil
	}
	before := p.Errors()
	in := inliner{parser: p, roots: map[*source.File]*source.Node{p.file: n}}
	for _, parent := range p.parents {
		in.roots[parent.File] = n
	}
	s := &Schema{Type: types.Unknown}
	if name, isText := n.Value.(string); isText && IsPath(name) {
		s.Node = in.follow(n)
	} else {
		s.Node = in.inline(n, extraKeys)
	}
	if p.Errors() > before || n.HasBroken() || s.Node.HasBroken() {
		return s
	}
	s.JSON = appendJSON(nil, s.Node)
	usable, problems := compileSchema(s.JSON)
	for _, problem := range problems {
		at, _ := s.Node.Follow(problem.Pointer)
		p.Errorf(at.Pos, source.RuleBadSchema, "this is not valid JSON Schema: %v", jsonval.Problems{problem})
	}
	if usable != nil {
		s.Compiled, s.Type = usable, types.FromSchema(s.Node.JSON())
	}
	return s
}

// compiled holds small schemas by their text. The same few recur in nearly every mode, and compiling is slow.
var compiled struct {
	sync.Mutex
	byText map[string]*jsonval.Schema
}

func compileSchema(data json.RawMessage) (*jsonval.Schema, jsonval.Problems) {
	const longest, most = 4 << 10, 500
	compiled.Lock()
	schema := compiled.byText[string(data)]
	compiled.Unlock()
	if schema != nil {
		return schema, nil
	}
	schema, problems := jsonval.Compile(data)
	if len(data) <= longest {
		compiled.Lock()
		defer compiled.Unlock()
		if compiled.byText == nil || len(compiled.byText) >= most {
			compiled.byText = map[string]*jsonval.Schema{}
		}
		compiled.byText[string(data)] = schema
	}
	return schema, problems
}

type inliner struct {
	*parser
	// roots says what # means in each file.
	roots     map[*source.File]*source.Node
	following []source.Pos
	// partial counts the keywords, such as allOf and if, under which a schema only adds to another.
	partial int
}

// inline returns a checked copy of a schema, without references and without the extra keys.
func (in *inliner) inline(n *source.Node, extraKeys []string) *source.Node {
	// At the top, true or false is a default without its schema.
	if _, isBool := n.Value.(bool); isBool && n != in.roots[in.file] || n.Broken {
		return n
	}
	// The count is the loader's, since many schemas can refer to one large file.
	const maxSchemaParts = 20_000
	in.loader.schemaParts++
	if in.loader.schemaParts > maxSchemaParts || len(in.following) > source.MaxDepth {
		in.Errorf(in.file.Start(), source.RuleTooLarge, "with their references written out the schemas have more than %d parts, or are nested more than %d deep",
			maxSchemaParts, source.MaxDepth)
		return n
	}
	if n.Kind != source.Map {
		in.Errorf(n.Pos, source.RuleBadSchema, "a schema is a mapping; write %s", exampleSchema(n))
		return n
	}
	out := &source.Node{Kind: source.Map, Pos: n.Pos}
	for _, pair := range n.Pairs {
		switch key := pair.Key.Text; {
		case slices.Contains(extraKeys, key), slices.Contains(droppedKeywords, key), strings.HasPrefix(key, "x-"):
		case !slices.Contains(allKeywords, key):
			in.Errorf(pair.Key.Pos, source.RuleBadSchema, "a schema has no keyword %q; %s", key, keywordHint(pair, extraKeys))
		default:
			out.Pairs = append(out.Pairs, source.Pair{Key: pair.Key, Value: in.keyword(key, pair.Value)})
		}
	}
	if ref := n.Get("$ref"); ref != nil {
		for _, pair := range in.follow(ref).Pairs {
			if out.Get(pair.Key.Text) == nil {
				out.Pairs = append(out.Pairs, pair)
			}
		}
	}
	in.lint(out)
	return out
}

func (in *inliner) keyword(key string, value *source.Node) *source.Node {
	out := &source.Node{Kind: value.Kind, Pos: value.Pos}
	if slices.Contains(partialKeywords, key) {
		in.partial++
		defer func() { in.partial-- }()
	}
	switch {
	case slices.Contains(schemaKeywords, key):
		return in.inline(value, nil)
	case slices.Contains(listKeywords, key) && value.Kind == source.List:
		for _, item := range value.Items {
			out.Items = append(out.Items, in.inline(item, nil))
		}
	case slices.Contains(mapKeywords, key) && value.Kind == source.Map:
		for _, pair := range value.Pairs {
			out.Pairs = append(out.Pairs, source.Pair{Key: pair.Key, Value: in.inline(pair.Value, nil)})
		}
	default:
		const bytesAPart = 100
		in.loader.schemaParts += len(appendJSON(nil, value)) / bytesAPart
		return value
	}
	return out
}

// follow returns the schema that a reference names: `#/pointer`, `file#/pointer` or `palabre:name`.
func (in *inliner) follow(ref *source.Node) *source.Node {
	if slices.Contains(in.following, ref.Pos) {
		in.Errorf(ref.Pos, source.RuleRecursion, "the schema refers to itself, which agents cannot be asked for; write out the levels you need")
		return ref
	}
	name, pointer, _ := strings.Cut(in.String(ref, "$ref"), "#")
	root := in.roots[ref.Pos.File]
	if name != "" {
		file := in.open(ref, name)
		if file == nil {
			return ref
		}
		root = source.Parse(file, in.Report)
		if root == nil {
			return ref
		}
		in.roots[file] = root
	}
	target, found := root.Follow(pointer)
	if !found {
		in.Errorf(ref.Pos, source.RuleBadSchema, "there is no schema at #%s", pointer)
		return ref
	}
	in.following = append(in.following, ref.Pos)
	defer func() { in.following = in.following[:len(in.following)-1] }()
	return in.inline(target, nil)
}

func (in *inliner) open(ref *source.Node, name string) *source.File {
	for file := range in.roots {
		if in.roots[file] != in.roots[in.file] && (file.Path == name || file.Path == besidePath(ref, name)) {
			return file
		}
	}
	if bundled, ok := strings.CutPrefix(name, "palabre:"); ok {
		if data, ok := schemas.Source(bundled); ok {
			return source.NewFile(name, string(data))
		}
		in.Errorf(ref.Pos, source.RuleBadSchema, "there is no bundled schema %q; %s", bundled, text.Hint(bundled, schemas.Names()))
		return nil
	}
	if strings.Contains(name, "://") {
		in.Errorf(ref.Pos, source.RuleBadSchema, "schemas are never fetched; save %s beside the mode and refer to that file", name)
		return nil
	}
	return in.beside(ref, name)
}

func appendJSON(out []byte, n *source.Node) []byte {
	switch n.Kind {
	case source.List:
		out = append(out, '[')
		for i, item := range n.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(out, item)
		}
		return append(out, ']')
	case source.Map:
		out = append(out, '{')
		for i, pair := range n.Pairs {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(appendJSON(out, &source.Node{Value: pair.Key.Text}), ':'), pair.Value)
		}
		return append(out, '}')
	}
	scalar, _ := jsonval.Encode(n.Value) // a Node holds only scalars that JSON has
	return append(out, scalar...)
}
