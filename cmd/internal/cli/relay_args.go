package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"palabre/cmd/internal/config"
	"palabre/engine/text"
)

// strictArgs is a command line in which nothing was guessed, since a misread one would send a message.
type strictArgs struct {
	// flags holds each option by its name without dashes; a switch has an empty value.
	flags map[string]string
	words []string
}

// parseStrict takes `--name value` for the options and `--name` for the switches, each at most once.
// It reads on after a mistake and returns the first, so that --json and --help are still honoured.
func parseStrict(args, options, switches []string) (parsed strictArgs, first error) {
	options, switches = append([]string{"language"}, options...), append([]string{"json", "help"}, switches...)
	parsed.flags = map[string]string{}
	mistake := func(format string, args ...any) {
		if first == nil {
			first = fmt.Errorf(format, args...)
		}
	}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		name, value := strings.TrimPrefix(arg, "--"), ""
		switch arg {
		case "--lang":
			name = "language"
		case "-h":
			name = "help"
		}
		switch {
		case arg == "--":
			parsed.words, args = append(parsed.words, args...), nil
			continue
		case !strings.HasPrefix(arg, "-"):
			parsed.words = append(parsed.words, arg)
			continue
		case slices.Contains(switches, name):
		case !slices.Contains(options, name):
			mistake("%s", unknownOption(arg, slices.Concat(options, switches)))
			continue
		case len(args) == 0 || args[0] == "" || strings.HasPrefix(args[0], "--"):
			mistake("%s needs a value", arg)
			continue
		default:
			value, args = args[0], args[1:]
		}
		if parsed.has(name) {
			mistake("%s is given twice", arg)
		}
		parsed.flags[name] = value
	}
	if language, given := parsed.flags["language"]; given {
		if _, err := config.ParseLanguage(language); err != nil {
			mistake("%w", err)
		}
	}
	return parsed, first
}

func unknownOption(arg string, names []string) string {
	name, _, joined := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
	if joined && slices.Contains(names, name) {
		return fmt.Sprintf("--%s cannot be written with =; put a space before its value", name)
	}
	if meant := text.Closest(name, names); meant != "" {
		return fmt.Sprintf("unknown option %q; did you mean --%s?", arg, meant)
	}
	return fmt.Sprintf("unknown option %q; text that starts with a dash goes after --", arg)
}

func (s strictArgs) has(name string) bool {
	_, given := s.flags[name]
	return given
}

// require returns an error for the first of the options that is missing.
func (s strictArgs) require(names ...string) error {
	for _, name := range names {
		if !s.has(name) {
			return fmt.Errorf("--%s is required", name)
		}
	}
	return nil
}

// number returns a whole number within bounds, or 0 when the option is absent.
func (s strictArgs) number(name string, least, most uint64) (int, error) {
	if !s.has(name) {
		return 0, nil
	}
	n, err := strconv.ParseUint(s.flags[name], 10, 31)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("--%s takes a whole number from %d to %d, not %q", name, least, most, s.flags[name])
	}
	return int(n), nil
}

// apply makes these arguments the global flags, which kong did not see.
func (s strictArgs) apply(flags *globalFlags) {
	*flags = globalFlags{Config: s.flags["config"], Language: s.flags["language"], TrustConfig: s.has("trust-config"), JSON: s.has("json")}
}
