package jsonval

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"
)

// Find returns the value in a reply that fits the schema. Models wrap JSON in prose and
// code fences, and think aloud before they answer, so the last value that fits wins.
func Find(reply string, schema *Schema) (any, Problems) {
	bare := strings.TrimSpace(reply)
	if inner, fenced := strings.CutPrefix(bare, "```"); fenced {
		bare = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```"))
	}
	if value, err := Decode([]byte(bare)); err == nil {
		return value, schema.Check(value)
	} else if errors.Is(err, ErrTooLarge) {
		return nil, problemsOf(err)
	}
	var found any
	problems, longest := Problems{{Message: "the reply holds no complete JSON value"}}, 0
	for start, end := range spans(reply, "{[") {
		value, err := Decode([]byte(reply[start:end]))
		if err != nil {
			continue
		}
		if broken := schema.Check(value); broken == nil {
			found = value
		} else if end-start > longest {
			problems, longest = broken, end-start
		}
	}
	switch {
	case found != nil:
		return found, nil
	case schema.Check(bare) == nil:
		return bare, nil
	}
	return nil, problems
}

// spans yields the outermost JSON values in s that start with one of the openers. It goes on
// from where a broken value broke, so it takes linear time and never mistakes a part for the whole.
func spans(s, openers string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; ; {
			skip := strings.IndexAny(s[start:], openers)
			if skip < 0 {
				return
			}
			start += skip
			length, state := scan(s[start:])
			if state == complete && !yield(start, start+length) {
				return
			}
			start += length
		}
	}
}

type scanState int

const (
	complete scanState = iota
	unfinished
	broken
)

// scan reads the JSON value that s starts with, and returns how far it got.
func scan(s string) (length int, state scanState) {
	var raw json.RawMessage
	err := json.NewDecoder(strings.NewReader(s)).Decode(&raw)
	if err == nil {
		return len(raw), complete
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return max(1, int(syntax.Offset)-1), broken
	}
	return len(s), unfinished
}
