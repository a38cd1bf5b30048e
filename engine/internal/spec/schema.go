package spec

import (
	"encoding/json"
	"slices"
	"strings"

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
	if s.Compiled == nil {
		return
	}
	for _, problem := range s.Compiled.Check(value.JSON()) {
		at, _ := value.Follow(problem.Pointer)
		report.Errorf(at.Pos, rule, "%s: %s", lead, problem.Message)
	}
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
	typeNames       = strings.Fields("string integer number boolean object array null")
)

// schema reads a schema. The name of a file stands for a reference to it.
func (p *parser) schema(n *source.Node, extraKeys ...string) *Schema {
	if n == nil {
		return nil
	}
	before := p.Errors()
	in := inliner{parser: p, roots: map[*source.File]*source.Node{p.file: n}}
	s := &Schema{Type: types.Unknown}
	if name, isText := n.Value.(string); isText && IsPath(name) {
		s.Node = in.follow(n)
	} else {
		s.Node = in.inline(n, extraKeys)
	}
	if p.Errors() > before {
		return s
	}
	s.JSON = appendJSON(nil, s.Node)
	compiled, problems := jsonval.Compile(s.JSON)
	for _, problem := range problems {
		at, _ := s.Node.Follow(problem.Pointer)
		p.Errorf(at.Pos, source.RuleBadSchema, "this is not valid JSON Schema: %v", jsonval.Problems{problem})
	}
	if compiled != nil {
		s.Compiled, s.Type = compiled, types.FromSchema(s.Node.JSON())
	}
	return s
}

type inliner struct {
	*parser
	// roots says what # means in each file.
	roots     map[*source.File]*source.Node
	following []source.Pos
	count     int
}

// inline returns a checked copy of a schema, without references and without the extra keys.
func (in *inliner) inline(n *source.Node, extraKeys []string) *source.Node {
	if _, isBool := n.Value.(bool); isBool || n.Broken {
		return n
	}
	const maxSubschemas = 5000
	if in.count++; in.count > maxSubschemas {
		in.Errorf(in.roots[in.file].Pos, source.RuleTooLarge, "with its references written out the schema has more than %d parts", maxSubschemas)
		return n
	}
	if n.Kind != source.Map {
		in.Errorf(n.Pos, source.RuleBadSchema, "a schema is a mapping, such as {type: string}")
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

func keywordHint(pair source.Pair, extraKeys []string) string {
	known := slices.Concat(extraKeys, allKeywords)
	if pair.Value.Get("type") != nil || pair.Value.Get("enum") != nil {
		known = slices.Concat(schemaKeywords, mapKeywords)
		if text.Closest(pair.Key.Text, known) == "" {
			return "the fields of an object go under `properties`"
		}
	}
	return text.Hint(pair.Key.Text, known)
}

func (in *inliner) keyword(key string, value *source.Node) *source.Node {
	out := &source.Node{Kind: value.Kind, Pos: value.Pos}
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
		if root = source.Parse(file, in.Report); root == nil {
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
		if file != in.file && (file.Path == name || file.Path == besidePath(ref, name)) {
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

// lint finds what JSON Schema allows, or refuses obscurely, and no author means.
func (in *inliner) lint(n *source.Node) {
	if kind := n.Get("type"); kind != nil {
		for _, name := range append([]*source.Node{kind}, kind.Items...) {
			if name.IsNull() {
				in.Errorf(name.Pos, source.RuleBadSchema, `YAML reads a bare null as no value; write "null" in quotes`)
			} else if name.Kind == source.Scalar && !slices.Contains(typeNames, name.Text) {
				in.Errorf(name.Pos, source.RuleBadSchema, "there is no type %q; %s", name.Text, text.Hint(name.Text, typeNames))
			}
		}
	}
	if required := n.Get("required"); required != nil && required.Kind != source.List {
		in.Errorf(required.Pos, source.RuleBadSchema, "required lists the fields that an object must have; an input is required when it has no default")
	} else if properties := n.Get("properties"); required != nil && properties != nil {
		var names []string
		for _, pair := range properties.Pairs {
			names = append(names, pair.Key.Text)
		}
		for _, name := range required.Items {
			if properties.Get(name.Text) == nil {
				in.Errorf(name.Pos, source.RuleBadSchema, "%q is required but is not among the properties; %s", name.Text, text.Hint(name.Text, names))
			}
		}
	}
	for _, bounds := range [][2]string{{"minimum", "maximum"}, {"minLength", "maxLength"}, {"minItems", "maxItems"}} {
		if low, high := n.Get(bounds[0]), n.Get(bounds[1]); low != nil && high != nil {
			from, _ := number(low)
			if to, ok := number(high); ok && from > to {
				in.Errorf(low.Pos, source.RuleBadSchema, "%s is above %s, so no value can fit", bounds[0], bounds[1])
			}
		}
	}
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
