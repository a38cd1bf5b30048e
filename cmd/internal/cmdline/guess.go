package cmdline

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/legacy"
	"palabre/engine"
)

// guessArity says what a flag takes while the command is not known yet, as in `palabre --turns 6 debate "subject"`.
// A reserved flag means one thing. For any other, a mode that the line names comes before palabre's own commands.
func (r Reader) guessArity(at int) arity {
	g := r.line.groups[at]
	if flag := FindFlag(slices.Concat(r.Model.Flags, r.runCommand().Flags), g.name); flag != nil && !flag.Tag.Has(TagLater) {
		return arityOf(flag)
	}
	first := g.words[0]
	// With one plain word after it, the flag takes that word, and no mode need be loaded to tell.
	if g.attached == nil && len(g.words) == 1 && !strings.Contains(first, " ") && r.kindOf(first) == catalog.Nothing {
		return takesOne
	}
	if flag := r.findInModes(r.modesNamedFrom(at), g.name); flag != nil {
		return arityOf(flag)
	}
	if flag := FindFlag(flagsBelow(r.Model.Node), strings.TrimPrefix(g.name, engine.BuiltinPrefix)); flag != nil {
		return arityOf(flag)
	}
	if flag := r.findInModes(legacy.FlagModes, g.name); flag != nil {
		return arityOf(flag)
	}
	if r.kindOf(first) != catalog.Nothing {
		return takesNone
	}
	return takesOne
}

// modesNamedFrom lists the modes that the line may be about: the one already taken, those that later words name, and that of --mode.
func (r Reader) modesNamedFrom(at int) []string {
	var refs []string
	if r.line.Word != "" {
		refs = append(refs, r.line.Word)
	}
	for _, g := range r.line.groups[at:] {
		for _, word := range g.words {
			switch r.kindOf(word) {
			case catalog.Mode, catalog.Command: // ask and chat are both
				refs = append(refs, word)
			case catalog.Preset:
				if preset, err := r.Project.Catalog().Preset(word); err == nil {
					refs = append(refs, preset.ModePath())
				}
			}
		}
	}
	return append(refs, r.line.Value("mode"))
}

func (r Reader) findInModes(refs []string, name string) *kong.Flag {
	for _, ref := range refs {
		if _, loaded := r.modeFlags[ref]; !loaded {
			r.modeFlags[ref] = nil
			if mode, _, err := r.Project.Catalog().Mode(ref); err == nil {
				r.modeFlags[ref] = newModeFlags(mode, nil).flags
			}
		}
		if flag := FindFlag(r.modeFlags[ref], name); flag != nil {
			return flag
		}
	}
	return nil
}
