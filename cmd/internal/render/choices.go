package render

import (
	"slices"
	"strings"

	"palabre/engine"
)

// SlashUsage spells a command that has a slash form, as "/use <agent>".
func SlashUsage(choice engine.Choice) string {
	usage := "/" + choice.Slash[0]
	if len(choice.Fields) > 0 {
		usage += " <" + choice.Fields[0].Name + ">"
	}
	return usage
}

// Choices spells a gate's commands as they are typed.
func Choices(gate *engine.Gate) string {
	takesText := slices.ContainsFunc(gate.Choices, func(c engine.Choice) bool { return c.Text != "" })
	var usages []string
	for _, choice := range gate.Choices {
		switch {
		case choice.Text != "":
			usages = append(usages, "<"+choice.Text+">")
		case len(choice.Slash) == 0: // only JSON gives it
			usages = append(usages, choice.Name)
		case takesText:
			usages = append(usages, SlashUsage(choice))
		default:
			usages = append(usages, strings.TrimPrefix(SlashUsage(choice), "/"))
		}
	}
	return strings.Join(usages, ", ")
}
