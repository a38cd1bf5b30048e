package source

import (
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// Limits far above real use, which keep a damaged file from exhausting memory.
const (
	MaxFileBytes = 1 << 20
	MaxNodes     = 100_000
	MaxDepth     = 64
)

// Parse reads f, and returns nil when it is not YAML.
func Parse(f *File, report *Report) *Node {
	decoder := yaml.NewDecoder(strings.NewReader(f.Text))
	var doc, second yaml.Node
	switch err := decoder.Decode(&doc); {
	case errors.Is(err, io.EOF):
		report.Errorf(f.Start(), RuleYAMLSyntax, "the file is empty")
		return nil
	case err != nil:
		reportSyntax(f, err, report)
		return nil
	}
	switch err := decoder.Decode(&second); {
	case err == nil && second.Content[0].Tag != "!!null":
		report.Errorf(Pos{f, second.Line, 1}, RuleYAMLSyntax, "a second YAML document starts here; keep one to a file")
	case err != nil && !errors.Is(err, io.EOF):
		reportSyntax(f, err, report)
	}
	b := builder{file: f, report: report}
	root := b.build(doc.Content[0], 0)
	if b.tooLarge {
		return nil
	}
	return root
}

type builder struct {
	file     *File
	report   *Report
	count    int
	tooLarge bool
}

func (b *builder) build(y *yaml.Node, depth int) *Node {
	n := &Node{Pos: Pos{b.file, y.Line, y.Column}, style: y.Style}
	if b.count++; !b.tooLarge && (b.count > MaxNodes || depth > MaxDepth) {
		b.tooLarge = true
		b.report.Errorf(n.Pos, RuleTooLarge,
			"with its aliases expanded the file passes %d values or %d levels of nesting; simplify it", MaxNodes, MaxDepth)
	}
	if b.tooLarge {
		return n
	}
	switch y.Kind {
	case yaml.AliasNode:
		return b.build(y.Alias, depth+1)
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			n.Items = append(n.Items, b.build(item, depth+1))
		}
	case yaml.MappingNode:
		n.Kind = Map
		b.pairs(n, y, depth)
	default:
		b.scalar(n, y)
	}
	return n
}

func (b *builder) scalar(n *Node, y *yaml.Node) {
	n.Text, n.Value = y.Value, y.Value
	if written := n.Pos.rest(); strings.HasPrefix(written, "!") && !strings.HasPrefix(written, "!!") {
		n.Broken = true
		b.report.Errorf(n.Pos, RuleYAMLTrap,
			"YAML reads a leading ! as a tag and drops it; write `not` instead, or put the whole value in quotes")
		return
	}
	if tag := y.ShortTag(); tag == "!!str" || tag == "!!timestamp" || y.Decode(&n.Value) != nil {
		return
	}
	switch v := n.Value.(type) {
	case uint64:
		n.Value = float64(v)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			n.Value = y.Value
		}
	}
}

func (b *builder) pairs(n *Node, y *yaml.Node, depth int) {
	var merged []*Node
	first := make(map[string]Pos, len(y.Content)/2)
	cutByComma := false
	for i := 0; i < len(y.Content); i += 2 {
		key, value := b.build(y.Content[i], depth+1), b.build(y.Content[i+1], depth+1)
		switch earlier, duplicate := first[key.Text]; {
		case key.Kind != Scalar:
			n.Broken = true
			b.report.Errorf(n.Pos, RuleYAMLTrap, "YAML reads a leading { as a mapping; put the text in quotes, or on the next line after |")
		case y.Content[i].ShortTag() == "!!merge":
			merged = append(append(merged, value), value.Items...)
		case y.Style&yaml.FlowStyle != 0 && len(n.Pairs) > 0 && isLoneWord(key, value):
			cut := n.Pairs[len(n.Pairs)-1]
			if cut.Value.Broken = true; !cutByComma {
				b.report.Errorf(cut.Value.Pos, RuleYAMLTrap,
					"inside { } a comma ends the value, so %s is only `%s`; put the value in quotes, or each key on its own line",
					cut.Key.Text, cut.Value.Text)
			}
			cutByComma = true
		case duplicate:
			b.report.Errorf(key.Pos, RuleDuplicateKey, "%q is already on line %d; remove or rename one of them", key.Text, earlier.Line)
		default:
			first[key.Text], cutByComma = key.Pos, false
			n.Pairs = append(n.Pairs, Pair{key, value})
		}
	}
	for _, base := range merged {
		for _, pair := range base.Pairs {
			if _, overridden := first[pair.Key.Text]; !overridden {
				first[pair.Key.Text] = pair.Key.Pos
				n.Pairs = append(n.Pairs, pair)
			}
		}
	}
}

// isLoneWord reports whether a key of a flow mapping was written with no colon after it.
func isLoneWord(key, value *Node) bool {
	after := strings.TrimLeft(strings.TrimPrefix(key.Pos.rest(), key.Text), " ")
	return key.plain() && value.IsNull() && value.Text == "" && !strings.HasPrefix(after, ":")
}

// syntaxTraps explain the errors that an expression or a template most often causes.
var syntaxTraps = []struct{ pattern, advice string }{
	{`^ *(\t)`, "indent with spaces, not tabs"},
	{`:\s+(\{\{)`, "text that starts with {{ must be in quotes, or on the next line after |"},
	{`:\s+(!)`, "YAML reads a leading ! as a tag; write `not` instead"},
	{`^[\s-]*\w+:\s+[^\s"'{\[|>#].*\?.*\s(:)\s`, "YAML reads `: ` as a key; write `if a { b } else { c }` instead of `a ? b : c`"},
	{`^[\s-]*\w+:\s+[^\s"'{\[|>#][^#]*?(:)(\s|$)`, "YAML reads `: ` as a key; put the value in quotes, or on the next line after >-"},
	{`^[\s-]*\w+:\s+("[^"]*"|'[^']*'|\[[^\]]*\])\s*[^\s#"']`, "a value that only starts with a quote or [ must go on the next line after >-"},
	{`\{\s*\w+:\s+[^\s"'{\[][^,}]*([\[?{])`, "inside { } YAML keeps [, { and ? for itself; put the value in quotes, or each key on its own line"},
	{`\[[^"']*(\{\{)`, "inside [ ], text with {{ must be in quotes"},
}

func reportSyntax(f *File, err error, report *Report) {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if match := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); match != nil {
		line, _ = strconv.Atoi(match[1]) // the pattern allows only digits
		message = match[2]
	}
	line = firstBadLine(f, line, message)
	written := f.Line(line)
	offset := len(written) - len(strings.TrimLeft(written, " "))
	rule, advice := RuleYAMLSyntax, "check the indentation, quotes and brackets"
	for _, trap := range syntaxTraps {
		if match := regexp.MustCompile(trap.pattern).FindStringSubmatchIndex(written); match != nil {
			offset, rule, advice = match[2], RuleYAMLTrap, trap.advice
			break
		}
	}
	report.Errorf(Pos{f, line, len([]rune(written[:offset])) + 1}, rule, "%s; %s", message, advice)
}

// firstBadLine finds the line at fault. The YAML library often names the line where the
// enclosing mapping began, so the file is cut ever later until the same error appears.
func firstBadLine(f *File, from int, message string) int {
	low, high := min(from, len(f.lines)), len(f.lines)
	for low < high {
		middle := (low + high) / 2
		err := yaml.Unmarshal([]byte(strings.Join(f.lines[:middle], "\n")), new(yaml.Node))
		if err != nil && strings.HasSuffix(err.Error(), message) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low
}
