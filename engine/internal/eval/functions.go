package eval

import (
	"crypto/sha256"
	"fmt"
	"net/url"

	"github.com/git-pkgs/gitignore"

	"palabre/engine/internal/jsonval"
	"palabre/engine/text"
)

// laterFunctions are known to expr as $name, which leaves the plain word free for a mode's local names.
// Every function that is added after the first release belongs here. The checker has counted the arguments.
var laterFunctions = map[string]func(env *Env, args []any) (any, error){
	"agent": func(env *Env, args []any) (any, error) { return env.agent(args[0]) },
	"prose": func(env *Env, args []any) (any, error) {
		topLevel := 0
		if len(args) > 1 {
			topLevel, _ = args[1].(int)
		}
		return prose(env.ForPeople(Text(args[0])), topLevel), writable(args[0])
	},
	"readable": func(env *Env, args []any) (any, error) {
		value, err := jsonval.Normalize(args[0])
		return env.Readable(value, nil), err
	},
	"rotate":         func(_ *Env, args []any) (any, error) { return rotate(args[0], args[1]) },
	"tally":          func(_ *Env, args []any) (any, error) { return tally(args[0]) },
	"pack":           func(_ *Env, args []any) (any, error) { return pack(args[0], args[1]) },
	"parseDiff":      func(env *Env, args []any) (any, error) { return env.parseDiff(args[0]) },
	"glob":           func(env *Env, args []any) (any, error) { return env.glob(args[0], args[1]) },
	"attributeGlobs": func(_ *Env, args []any) (any, error) { return attributeGlobs(args[0], args[1]) },
	"annotation":     func(_ *Env, args []any) (any, error) { return annotation(args[0]) },
	"isSecret":       ofText("isSecret", func(path string) any { return text.IsSecretFile(path) }),
	"sha256":         ofText("sha256", func(s string) any { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) }),
	"uri":            ofText("uri", func(path string) any { return (&url.URL{Path: path}).String() }),
}

// A cache holds what is costly to compute. Defs are evaluated anew at each step of a run, mostly from the same values.
type cache struct {
	diffs     map[string]any
	diffBytes int
	matchers  map[string]*gitignore.Matcher
}

func ofText(name string, compute func(string) any) func(*Env, []any) (any, error) {
	return func(_ *Env, args []any) (any, error) {
		s, isText := args[0].(string)
		if !isText {
			return nil, needs(name, "text", args[0])
		}
		return compute(s), nil
	}
}

// plainValue gives expr's many types of lists and maps as JSON's two, and nil for what JSON cannot hold.
func plainValue(value any) any {
	normal, _ := jsonval.Normalize(value)
	return normal
}

func needs(function, what string, given any) error {
	return fmt.Errorf("%s needs %s, not %s", function, what, jsonval.Show(plainValue(given)))
}

func annotation(value any) (any, error) {
	fields, _ := plainValue(value).(map[string]any)
	level := fields["level"]
	if level != "error" && level != "warning" && level != "notice" {
		return nil, needs("annotation", `a level of "error", "warning" or "notice"`, level)
	}
	line, _ := fields["line"].(int)
	return text.Annotation{
		Level: Text(level), File: Text(fields["file"]), Line: line, Title: Text(fields["title"]), Message: Text(fields["message"]),
	}.String(), nil
}
