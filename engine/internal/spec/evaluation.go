package spec

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"palabre/engine/internal/eval"
	"palabre/engine/internal/source"
)

// The globals of an eval file that no mode has.
const (
	Case    = "case"
	Answer  = "answer"
	Result  = "result"
	Outcome = "outcome"
	EvalDir = "evalDir"
)

// maxRepeat is far above what anybody pays for.
const maxRepeat = 100

// checkTimeout keeps an answer that loops for ever from holding an evaluation up for ever.
const checkTimeout = 30 * time.Minute

// An Evaluation is a parsed eval file.
type Evaluation struct {
	File        *source.File
	Description string
	// Cases is a file's name or a list. It is nil when it has been reported as missing.
	Cases    *source.Node
	Inputs   []Assignment
	Repeat   int
	Budget   Budget
	Variants []*Variant
	Checks   []*Check
}

// A Variant is one way to answer the cases. Own is what it says itself, over the preset that it names, if any.
type Variant struct {
	Ref
	Preset Ref
	Own    *Preset
}

// A Check passes or fails one answer. It has one of That, Run and Rubric, unless it has been reported.
type Check struct {
	Ref
	Description string
	That        *eval.Expr
	Run         *Run
	Judge       Pick
	Rubric      *eval.Template
	// Timeout is that of Run.
	Timeout time.Duration
}

// Expressions lists all that the check evaluates. Some may be nil.
func (c *Check) Expressions() []*eval.Expr {
	all := append(c.Rubric.Expressions(), c.That)
	if c.Run != nil {
		for _, template := range c.Run.Templates() {
			all = append(all, template.Expressions()...)
		}
		for _, arg := range c.Run.Args {
			all = append(all, arg.Spread)
		}
	}
	return all
}

// Evaluation parses an eval file, and returns nil when there is nothing left to check.
func (l *Loader) Evaluation(path, text string) *Evaluation {
	const what = "an eval file"
	p := &parser{Report: l.Report, loader: l, file: source.NewFile(path, text), folders: map[*source.File]string{}}
	root := source.Parse(p.file, l.Report)
	if root == nil {
		return nil
	}
	defer p.DropGuessed()
	if root.Get("phases") != nil || root.Get("tests") != nil {
		p.Errorf(root.Pos, source.RuleFile, "this is no eval file; one has cases, variants and checks, and names a mode in each variant")
		return nil
	}
	root.DropAnchors()
	if !p.versionAndFields(root, what, evaluationKeys) {
		return nil
	}
	e := &Evaluation{
		File: p.file, Description: p.description(root), Cases: p.Required(root, what, "cases"),
		Repeat: p.Int(root.Get("repeat"), "repeat", 1, maxRepeat, 1), Budget: p.budget(root.Get("budget")),
	}
	for _, entry := range p.filled(root, "inputs", "subject: case.question") {
		e.Inputs = append(e.Inputs, Assignment{Ref{entry.Key.Text, entry.Key.Pos}, p.caseInput(entry.Value)})
	}
	for _, entry := range p.filled(root, "variants", "solo: {mode: mine.yaml}") {
		if p.Fields(entry.Value, fmt.Sprintf("variant %q", entry.Key.Text), variantKeys...) {
			name := p.label(entry.Key)
			e.Variants = append(e.Variants, &Variant{name, p.ref(entry.Value.Get("preset"), "preset"), p.preset(name.Name, entry.Value)})
		}
	}
	for _, entry := range p.filled(root, "checks", "right: {that: answer contains case.expected}") {
		e.Checks = append(e.Checks, p.check(entry))
	}
	return e
}

// caseInput is nil for a template, which a rubric is and an input is not.
func (p *parser) caseInput(n *source.Node) *eval.Expr {
	if strings.Contains(strings.ReplaceAll(n.Text, " ", ""), "{{"+Case+".") {
		p.Errorf(n.Pos, source.RuleBadEval, `an input is an expression, not a template; join text with +, as in '"Answer this: " + case.question'`)
		return nil
	}
	return p.expr(n)
}

// filled reads a mapping of an eval file that needs at least one entry.
func (p *parser) filled(root *source.Node, key, example string) []source.Pair {
	n := p.Required(root, "an eval file", key)
	entries := p.Entries(n, key)
	if n != nil && len(entries) == 0 && (n.Kind == source.Map || n.IsNull()) {
		p.Errorf(n.Pos, source.RuleBadValue, "%s is empty; add one, as in `%s`", key, example)
	}
	return entries
}

// label reads a name that only reports show.
func (p *parser) label(key *source.Node) Ref {
	if strings.TrimSpace(key.Text) == "" && !key.Broken {
		p.Errorf(key.Pos, source.RuleBadName, "this needs a name")
	}
	return Ref{key.Text, key.Pos}
}

// checkKinds are the keys that make a check, and checkKeyKinds says which of them each other key goes with.
var (
	checkKinds    = []string{"that", "run", "judge"}
	checkKeyKinds = map[string]string{"rubric": "judge", "stdin": "run", "cwd": "run", "env": "run", "timeout": "run"}
)

func (p *parser) check(entry source.Pair) *Check {
	c, n := &Check{Ref: p.label(entry.Key), Timeout: checkTimeout}, entry.Value
	what := fmt.Sprintf("check %q", c.Name)
	if n.Kind == source.Scalar && !n.IsNull() && !n.Broken {
		p.Errorf(n.Pos, source.RuleBadValue, "%s must be a mapping; put the expression under `that:`", what)
		return c
	}
	if !p.Fields(n, what, checkKeys...) {
		return c
	}
	kinds := slices.DeleteFunc(slices.Clone(checkKinds), func(key string) bool { return n.Get(key) == nil })
	if len(kinds) != 1 {
		p.Errorf(c.Pos, source.RuleBadEval, "%s needs exactly one of that (an expression), run (a program) and judge (an agent)", what)
		return c
	}
	for _, pair := range n.Pairs {
		if goesWith := checkKeyKinds[pair.Key.Text]; goesWith != "" && goesWith != kinds[0] {
			p.Errorf(pair.Key.Pos, source.RuleMisplacedKey, "%s goes with %s, not with %s", pair.Key.Text, goesWith, kinds[0])
		}
	}
	c.Description = p.description(n)
	if timeout := n.Get("timeout"); timeout != nil {
		c.Timeout, _ = literalDuration(timeout)
		if c.Timeout <= 0 {
			p.Errorf(timeout.Pos, source.RuleBadValue, badTimeout)
		}
	}
	switch kinds[0] {
	case "that":
		c.That = p.expr(n.Get("that"))
	case "run":
		c.Run = p.run(n)
	case "judge":
		c.Judge, c.Rubric = p.judge(n.Get("judge")), p.template(p.Required(n, what, "rubric"), "rubric")
		if rubric := n.Get("rubric"); rubric != nil && rubric.Kind == source.Scalar && rubric.Value != nil && strings.TrimSpace(rubric.Text) == "" {
			p.Errorf(rubric.Pos, source.RuleBadValue, "the rubric is empty; say what an answer must do to pass")
		}
	}
	return c
}

func (p *parser) judge(n *source.Node) (pick Pick) {
	if n.Kind == source.Scalar {
		pick.Agent = p.String(n, "judge")
	} else if p.Fields(n, "a judge", "agent", "model") {
		pick.Agent, pick.Model = p.String(p.Required(n, "a judge", "agent"), "agent"), p.String(n.Get("model"), "model")
	}
	return pick
}
