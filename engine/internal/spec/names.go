package spec

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"palabre/engine/internal/source"
)

// ReservedFlags belong to the command line, so no input or seat may take them.
// The list is frozen: a later flag gives way to a mode's flag of that name.
// --topic is only an alias, and gives way to an input of that name.
var ReservedFlags = strings.Fields(`
	checkpoint config context dry-run files h help input json lang language max-calls max-cost max-duration
	max-tokens mode no-checkpoint no-tui ollama-url plain preset pull-models renderer s seat show-prompt stream
	subject terminal trace trust-config tui v version`)

// ReservedNames are commands, so no mode or preset may take them.
// The list is frozen: a later command gives way to a mode or a preset of that name.
var ReservedNames = strings.Fields(`
	agent agent-role agents completion config context demo doctor graph help historique history init mcp modes new
	preset presets relay resume run schema sessions setup show skill test update validate version`)

// IsIdentifier reports whether expressions can use a name.
func IsIdentifier(name string) bool { return spelt(name, "_", "_") }

// spelt reports whether name has only ASCII letters, digits after the first character, and those others.
func spelt(name, othersFirst, othersLater string) bool {
	for i, r := range name {
		letter := r <= unicode.MaxASCII && unicode.IsLetter(r)
		if !letter && (i == 0 && !strings.ContainsRune(othersFirst, r) || i > 0 && !strings.ContainsRune(othersLater+"0123456789", r)) {
			return false
		}
	}
	return name != ""
}

// identifier reads a name that expressions will use.
func (p *parser) identifier(key *source.Node, what string) Ref {
	if !IsIdentifier(key.Text) && !key.Broken {
		p.Errorf(key.Pos, source.RuleBadName,
			"expressions cannot use the %s name %q; keep to ASCII letters, digits and _, as in firstDraft", what, key.Text)
	}
	return Ref{key.Text, key.Pos}
}

// word reads a name that people will type.
func (p *parser) word(n *source.Node, what string) string {
	name := p.String(n, what)
	const longest = 64
	if name != "" && (!spelt(name, "", "_-") || len(name) > longest) {
		p.Errorf(n.Pos, source.RuleBadName, "%s must start with a letter and keep to %d ASCII letters, digits, - and _, unlike %.80q", what, longest, name)
	}
	return name
}

// runnableName reads the name of a mode or a preset.
func (p *parser) runnableName(n *source.Node) string {
	if n == nil {
		return ""
	}
	name := p.word(n, "name")
	dir, file := filepath.Split(n.Pos.File.Path)
	stem := strings.TrimSuffix(file, filepath.Ext(file))
	listed := filepath.Base(filepath.Dir(filepath.Clean(dir))) == ".palabre" && spelt(stem, "", "_-")
	switch {
	case slices.Contains(ReservedNames, name):
		p.Errorf(n.Pos, source.RuleReservedName, "%q is a palabre command; choose another name", name)
	case listed && name != "" && !strings.EqualFold(name, stem):
		p.Warnf(n.Pos, source.RuleBadName, "this file is found as %q and calls itself %q; write `name: %s`, or rename the file", stem, name, stem)
	}
	return name
}

// flagOwners says which input or seat has taken each flag.
type flagOwners map[string]string

func (p *parser) claim(flags flagOwners, flag, owner string, pos source.Pos) {
	switch earlier, taken := flags[flag]; {
	case flags == nil:
	case slices.Contains(ReservedFlags, flag):
		p.Errorf(pos, source.RuleReservedName, "--%s belongs to palabre; rename %s, or give it other flags with `flags`", flag, owner)
	case taken:
		p.Errorf(pos, source.RuleReservedName, "--%s is already the flag of %s; rename %s, or give it other flags with `flags`", flag, earlier, owner)
	default:
		flags[flag] = owner
	}
}

// kebab turns earlyStop and early_stop into early-stop.
func kebab(name string) string {
	var out strings.Builder
	previous := '-'
	for _, r := range strings.Trim(name, "_") {
		if unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)) {
			out.WriteByte('-')
		}
		previous = r
		if r == '_' {
			r = '-'
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// CheckName returns what a file would be told if it declared this name.
func CheckName(name string) error {
	if name == "" {
		return errors.New("the name is empty")
	}
	p := &parser{Report: &source.Report{}}
	p.runnableName(source.Verbatim(source.NewFile("", name)))
	if p.Errors() > 0 {
		return errors.New(p.Findings()[0].Message)
	}
	return nil
}
