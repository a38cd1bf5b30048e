package cmdline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"palabre/engine/text"
)

// selects reports whether a word that is a subcommand's name chooses it. The default subcommand
// has no name on the line, and with one of its own flags, as in `relay list --to X`, the word is its message.
func (l *Line) selects(child *kong.Node) bool {
	fallback := child.Parent.DefaultCmd
	if fallback == nil {
		return true
	}
	ownFlagOfDefault := func(g group) bool {
		return FindFlag(fallback.Flags, g.name) != nil && FindFlag(child.Flags, g.name) == nil
	}
	return child != fallback && !slices.ContainsFunc(l.groups[1:], ownFlagOfDefault)
}

func noSuchAction(command *kong.Node, word string) error {
	var names []string
	for _, child := range command.Children {
		names = append(names, child.Name)
	}
	if word == "" {
		return fmt.Errorf("give an action: %s or %s", strings.Join(names[:len(names)-1], ", "), names[len(names)-1])
	}
	return fmt.Errorf("there is no action %q; %s", word, text.Hint(word, slices.Sorted(slices.Values(names))))
}

// strictGlobals keeps the global flags that a strict command takes.
func strictGlobals(command *kong.Node, globals []*kong.Flag) []*kong.Flag {
	allowed := append(strings.Split(command.Tag.Get(TagStrict), ","), "json", "language", "help")
	return slices.DeleteFunc(globals, func(flag *kong.Flag) bool { return !slices.Contains(allowed, flag.Name) })
}

// checkStrictly takes only `--name value` and `--name`, each at most once.
func (l *Line) checkStrictly() {
	seen := map[*kong.Flag]bool{}
	for _, given := range l.Flags {
		written := given.group.written
		switch {
		case given.Flag == nil || given.group.isShort() && given.Values != nil:
			l.fail(l.unknownOption(given.group))
		case given.group.attached != nil:
			l.fail(fmt.Errorf("--%s cannot be written with =; put a space before its value", given.group.name))
		case !given.IsBool() && strings.Join(given.Values, "") == "":
			l.fail(fmt.Errorf("%s needs a value", written))
		case seen[given.Flag]:
			l.fail(fmt.Errorf("%s is given twice", written))
		}
		seen[given.Flag] = true
	}
	if slices.Contains(l.Words[:len(l.Words)-len(l.literal)], "-") {
		l.fail(l.unknownOption(group{written: "-"}))
	}
}

func (l *Line) unknownOption(g group) error {
	var names []string
	for _, flag := range l.Known {
		names = append(names, flag.Name)
	}
	name, _, _ := strings.Cut(strings.TrimLeft(g.written, "-"), "=")
	if meant := text.Closest(name, names); meant != "" {
		return fmt.Errorf("unknown option %q; did you mean --%s?", g.written, meant)
	}
	return fmt.Errorf("unknown option %q; text that starts with a dash goes after --", g.written)
}
