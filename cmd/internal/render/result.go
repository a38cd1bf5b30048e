package render

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"palabre/engine"
)

// ReplyText is what a person is shown of a reply's event.
func ReplyText(e engine.Event) string { return cmp.Or(e.Readable, e.Content) }

// Shown remembers the latest reply and notice, so that the end of a run does not repeat them.
type Shown struct{ reply, notice string }

// Reply takes the event of a reply. A result that holds a branch's reply sums up the others too, so that one does not count.
func (s *Shown) Reply(e engine.Event) {
	s.reply = ""
	if e.Branch == "" {
		s.reply = ReplyText(e)
	}
}

// Notice takes the event of a notice.
func (s *Shown) Notice(e engine.Event) { s.notice = e.Message }

// Result is what a done event has to say that is new, or "".
func (s *Shown) Result(done engine.Event) string {
	var result any
	_ = json.Unmarshal(done.Result, &result) // a missing one is nil
	if s.reply != "" && (holds(result, s.reply) || done.Readable == strings.TrimSpace(s.reply)) {
		return ""
	}
	return strings.TrimSpace(strings.TrimSuffix("\n"+done.Readable, "\n"+s.notice))
}

func holds(value any, reply string) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return holds(item, reply) })
	case map[string]any:
		return holds(slices.Collect(maps.Values(v)), reply)
	}
	return value == reply
}
