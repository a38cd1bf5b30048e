package jsonval

import (
	"encoding/json"
	"errors"
	"iter"
	"reflect"
	"strings"
)

// Find returns the value that a reply gives as its answer. Models wrap JSON in prose and code fences, and
// quote examples or drafts beside it. When it is not plain which value is the answer, none is.
func Find(reply string, schema *Schema) (any, Problems) {
	if _, answer, thought := strings.Cut(reply, "</think>"); thought && strings.HasPrefix(strings.TrimSpace(reply), "<think>") {
		reply = answer
	}
	bare := strings.TrimSpace(reply)
	if inner, fenced := strings.CutPrefix(bare, fence); fenced {
		bare = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(inner, "json"), fence))
	}
	if value, err := Decode([]byte(bare)); err == nil {
		return value, schema.Check(value)
	} else if errors.Is(err, ErrTooLarge) {
		return nil, problemsOf(err)
	}
	var best *candidate
	conflict := false
	for start, end := range spans(reply) {
		value, err := Decode([]byte(reply[start:end]))
		if err != nil || insideAnother(reply[:start]) {
			continue
		}
		next := &candidate{value: value, problems: schema.Check(value), end: end}
		switch {
		case next.problems != nil && !schema.sharesField(value):
		case startsLine(reply[:start]):
			next.rank = standsAlone
		default:
			next.rank = inSentence
		}
		if best == nil || next.rank >= best.rank {
			conflict = best != nil && next.rank == best.rank && (conflict || !reflect.DeepEqual(best.value, value))
			best = next
		}
	}
	switch {
	case (best == nil || best.rank == unrelated) && schema.Check(bare) == nil:
		return bare, nil
	case best == nil:
		return nil, Problems{{Message: "the reply holds no complete JSON value"}}
	case best.problems != nil:
		return nil, best.problems
	case conflict && strings.Trim(reply[best.end:], " \t\n`") != "":
		return nil, Problems{{Message: "the reply holds several different JSON values, and none closes it"}}
	}
	return best.value, nil
}

type candidate struct {
	value    any
	problems Problems
	end      int
	rank     int
}

// How much a value looks like the answer.
const (
	unrelated = iota
	inSentence
	standsAlone
)

// startsLine and insideAnother judge a value by the text before it.
func startsLine(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

func insideAnother(before string) bool {
	before = trimEnd(before)
	return strings.HasSuffix(before, `":`) || strings.HasSuffix(before, "[")
}

// spans yields the outermost objects and lists in s. It goes on from where a broken one broke, so it takes linear time.
func spans(s string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; ; {
			skip := strings.IndexAny(s[start:], "{[")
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
