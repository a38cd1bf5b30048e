package cmdline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/catalog"
	"palabre/cmd/internal/project"
	"palabre/engine"
	"palabre/engine/text"
)

// A Reader reads one command line. For a run, it adds the mode's flags to the Model.
type Reader struct {
	Model   *kong.Application
	Project project.Project
	// ReadFile returns the file of an input that has fromFile.
	ReadFile func(path string) ([]byte, error)
	// BeforeMode, unless it is nil, is called once the line is known to start a run.
	BeforeMode func()

	line *Line
	// modeFlags caches the flags of the modes that were asked about, by reference. It holds nil for one that does not load.
	modeFlags map[string][]*kong.Flag
}

// Read decides what each argument is. It loads the mode and the preset of a run, and runs nothing.
func (r Reader) Read(args Args) *Line {
	r.line, r.modeFlags = &Line{Args: args}, map[string][]*kong.Flag{}
	r.Project.ConfigPath = args.Value("config")
	r.line.Known = slices.Clone(r.Model.Flags)
	r.readCommand()
	switch {
	case r.line.Command == nil:
	case r.line.StartsRun():
		r.readMode()
	default:
		r.readSubcommand()
	}
	r.readFlags()
	r.line.refusePalabreOnly()
	if r.line.IsStrict() {
		r.line.checkStrictly()
	}
	if r.line.Mode != nil {
		r.line.checkStdin()
	}
	return r.line
}

// readCommand takes the first positional word when it names a command or a mode. Flags may come before it.
func (r Reader) readCommand() {
	l := r.line
	word, take := r.firstWord(r.guessArity)
	if word == "help" {
		take()
		l.groups = append(l.groups, flagGroup("--help"))
		word, take = r.firstWord(r.guessArity)
	}
	kind := r.kindOf(word)
	if kind == catalog.Command || kind == catalog.Mode {
		take()
		l.Word = word
	} else if at := slices.IndexFunc(l.groups, func(g group) bool { return g.written == agentsFlag }); at >= 0 {
		l.groups[at] = group{words: l.groups[at].words}
		l.Word, kind = agentsCommand, catalog.Command
	}
	if kind == catalog.Command {
		l.Command = findCommand(r.Model.Node, strings.TrimPrefix(l.Word, engine.BuiltinPrefix))
	}
	namesRun := l.Word != "" || kind == catalog.Preset || l.Value("mode") != "" || l.Value("preset") != ""
	if (l.Command == nil || l.StartsRun()) && (namesRun || !l.Has("h", "help")) {
		l.Command = r.runCommand()
	}
}

// firstWord returns the first positional word, or "", with a function that takes it off the line.
func (r Reader) firstWord(arityAt func(group int) arity) (word string, take func()) {
	for i := range r.line.groups {
		g := &r.line.groups[i]
		at := 0
		if g.written != "" && len(g.words) > 0 {
			at = g.valueCount(arityAt(i))
		}
		if at < len(g.words) {
			return g.words[at], func() { g.words = slices.Delete(g.words, at, at+1) }
		}
	}
	return "", func() {}
}

func (r Reader) kindOf(word string) catalog.Kind {
	switch {
	case word == "" || strings.ContainsAny(word, " \t\n"):
		return catalog.Nothing
	case strings.HasSuffix(word, ".yaml") || strings.HasSuffix(word, ".yml"):
		return catalog.Mode
	}
	isCommand := word == "help" || findCommand(r.Model.Node, strings.TrimPrefix(word, engine.BuiltinPrefix)) != nil
	return r.Project.Catalog().KindOf(word, isCommand)
}

func (r Reader) runCommand() *kong.Node {
	return r.Model.Children[slices.IndexFunc(r.Model.Children, func(command *kong.Node) bool { return command.Tag.Has(TagMode) })]
}

func findCommand(parent *kong.Node, word string) *kong.Node {
	for _, command := range parent.Children {
		if command.Name == word || slices.Contains(command.Aliases, word) {
			return command
		}
	}
	return nil
}

// readMode takes a preset's name off the line, loads the mode, and gives the run command that mode's flags.
func (r Reader) readMode() {
	if r.BeforeMode != nil {
		r.BeforeMode()
	}
	l, run := r.line, r.line.Command
	word, take := r.firstWord(r.guessArity)
	if r.isPreset(word) {
		take()
		l.PresetWord = word
	} else if l.Word == "" && l.Value("mode") == "" {
		l.fail(r.refuseCommandTypo(word))
	}
	modeRef := l.Value("mode")
	if l.Word != "" && l.Word != run.Name {
		modeRef = l.Word
	}
	var err error
	l.Choice, err = r.Project.Choose(modeRef, cmp.Or(l.Value("preset"), l.PresetWord))
	l.fail(err)
	if err == nil {
		l.ModeFlags = newModeFlags(l.Mode, r.ReadFile)
		fitHelp(run, l.Mode)
		giveWay(slices.Concat(l.Known, run.Flags), l.ModeFlags.flags)
		run.Flags = append(l.ModeFlags.flags, run.Flags...)
		run.Name, run.Help = cmp.Or(l.Word, run.Name), text.Clean(l.Mode.Description())
	}
	l.Known = slices.Concat(run.Flags, l.Known)
}

func (r Reader) isPreset(word string) bool {
	if strings.HasPrefix(word, engine.BuiltinPrefix) {
		return r.kindOf(word) == catalog.Preset
	}
	return word != "" && slices.Contains(catalog.Names(r.Project.Catalog().Presets()), word)
}

// readSubcommand takes the next word when it names one.
func (r Reader) readSubcommand() {
	l, parent := r.line, r.line.Command
	below := slices.Concat(flagsBelow(parent), l.Known)
	word, take := r.firstWord(func(at int) arity {
		if flag := FindFlag(below, l.groups[at].name); flag != nil {
			return arityOf(flag)
		}
		return takesNone
	})
	if child := findCommand(parent, word); child != nil && (!l.IsStrict() || l.selects(child)) {
		take()
		l.Command = child
	} else if l.IsStrict() && parent.DefaultCmd != nil {
		l.Command = parent.DefaultCmd
	} else if l.IsStrict() {
		l.fail(noSuchAction(parent, word))
	}
	if l.IsStrict() {
		l.Known = strictGlobals(l.Command, l.Known)
	}
	l.Known = slices.Concat(l.Command.Flags, l.Known)
	if fallback := l.Command.DefaultCmd; fallback != nil {
		l.Known = append(l.Known, fallback.Flags...)
	}
}

// readFlags gives each flag its values. The words that are left are the positional ones.
func (r Reader) readFlags() {
	l := r.line
	for i := 0; i < len(l.groups); i++ {
		g := l.groups[i]
		if g.written == "" {
			l.Words = append(l.Words, g.words...)
			continue
		}
		given := Flag{Flag: l.findFlag(g.name), group: g}
		takes := takesNone
		if given.Flag != nil {
			takes = arityOf(given.Flag)
		}
		if rest, ok := g.nextInCluster(); ok && given.Flag != nil && takes == takesNone {
			l.groups = slices.Insert(l.groups, i+1, rest)
			g.attached, g.words = nil, nil
		}
		lacksValue := takes == takesOne && g.attached == nil && len(g.words) == 0
		// A strict command takes `--reason -x` as it stands.
		if lacksValue && l.IsStrict() && i+1 < len(l.groups) && l.groups[i+1].isShort() {
			i++
			g.words = append([]string{l.groups[i].written}, l.groups[i].words...)
			lacksValue = false
		}
		if g.attached != nil {
			given.Values = []string{*g.attached}
		}
		count := g.valueCount(takes)
		given.Values = append(given.Values, g.words[:count]...)
		l.Flags = append(l.Flags, given)
		l.Words = append(l.Words, g.words[count:]...)

		l.Open = nil
		if (lacksValue || takes == takesAll) && !l.hasLiteral {
			l.Open = given.Flag
		}
		if lacksValue && !l.IsStrict() {
			l.fail(fmt.Errorf("%s: it needs a value; one that starts with - is written after =", g.written))
		}
	}
	l.Words = append(l.Words, l.literal...)
}

func (l *Line) findFlag(name string) *kong.Flag {
	if flag := FindFlag(l.Known, name); flag != nil {
		return flag
	}
	// The prefix also works where no mode has taken the name.
	if plain, prefixed := strings.CutPrefix(name, engine.BuiltinPrefix); prefixed {
		return FindFlag(slices.DeleteFunc(slices.Clone(l.Known), isModeFlag), plain)
	}
	return nil
}
