package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"

	"palabre/engine/driver"
	"palabre/engine/internal/eval"
	"palabre/engine/internal/events"
	"palabre/engine/internal/spec"
	"palabre/engine/journal"
)

// An Event is one line of a run's stream. JSON is that line, already checked against
// the bundled schema "event", which says which of the other fields each Type has.
type Event struct {
	JSON []byte `json:"-"`
	// Key is the effect or the visit that the event comes from, if any.
	Key Key `json:"-"`

	Type           string `json:"type"`
	Branch         string `json:"branch"`
	Agent          string `json:"agent"`
	Role           string `json:"role"`
	Content        string `json:"content"`
	Cut            string `json:"cut"`
	Message        string `json:"message"`
	Turn           int    `json:"turn"`
	TotalTurns     int    `json:"totalTurns"`
	Response       int    `json:"response"`
	TotalResponses int    `json:"totalResponses"`

	Mode           string  `json:"mode"`
	Topic          string  `json:"topic"`
	Turns          int     `json:"turns"`
	Agents         []Agent `json:"agents"`
	SummaryEnabled bool    `json:"summaryEnabled"`
	SummaryAgent   string  `json:"summaryAgent"`
	FilesCount     int     `json:"filesCount"`

	Phase      string            `json:"phase"`
	Kind       driver.Kind       `json:"kind"`
	RetryAfter driver.RetryAfter `json:"retryAfter"`
	Budget     string            `json:"budget"`
	Prompt     string            `json:"prompt"`
	Commands   []string          `json:"commands"`

	// Command is a program's, as one line. Stdout and Stderr are the ends of its output.
	Command string `json:"command"`
	Stdout  string `json:"stdout"`
	Stderr  string `json:"stderr"`

	OutputPath string          `json:"outputPath"`
	SessionID  string          `json:"sessionId"`
	Status     journal.Status  `json:"status"`
	Outcome    string          `json:"outcome"`
	Resumable  bool            `json:"resumable"`
	Uncertain  bool            `json:"uncertain"`
	ExitCode   int             `json:"exitCode"`
	Result     json.RawMessage `json:"result"`
	Usage      Usage           `json:"usage"`
	// Work goes with a done event whose Branch is a git branch. It has no Diff.
	Work *Work `json:"work"`

	// Readable is Markdown to show a person in place of a structured reply's Content, or of a done event's Result.
	// Structured marks a delta of such a reply, which is a piece of JSON.
	Readable   string `json:"-"`
	Structured bool   `json:"-"`
	// Quiet marks a reply or a program that the mode keeps out of the terminal.
	Quiet bool `json:"-"`

	// fields are what JSON was made from. earlierTurns counts the asks of the branches before the event's own.
	fields       map[string]any
	earlierTurns int
	// once marks the events of which only the first is sent.
	once string
}

// A turnNumber is counted by a branch as if it were the fork's only one, and moved on when it is delivered.
type turnNumber int

// Notice returns a notice event, for a host that has something to say in a run's stream.
func Notice(message string) Event { return mustEvent("notice", map[string]any{"message": message}) }

// Warning returns a warning event.
func Warning(message string) Event { return mustEvent("warning", map[string]any{"message": message}) }

// Event returns the failure as an error event.
func (f *Failure) Event() Event { return mustEvent("error", f.fields()) }

// mustEvent is for events whose shape this package alone decides.
func mustEvent(name string, fields map[string]any) Event {
	event, err := newEvent(name, fields)
	if err != nil {
		panic(err)
	}
	return event
}

func newEvent(name string, fields map[string]any) (event Event, err error) {
	event.fields = fields
	if event.JSON, err = events.Encode(name, fields); err == nil {
		err = json.Unmarshal(event.JSON, &event)
	}
	return event, err
}

// warnOnce returns a warning that the run sends only the first time.
func warnOnce(message string) Event {
	event := Warning(message)
	event.once = message
	return event
}

// deliver hands an event to the host.
func (r *run) deliver(event Event) {
	if event.Type == "error" {
		// Every branch at work would report a cancellation.
		if event.Kind == driver.KindCancelled && r.sentErrors[event.Kind] {
			return
		}
		r.sentErrors[event.Kind] = true
	}
	if event.once != "" {
		if r.sentOnce[event.once] {
			return
		}
		r.sentOnce[event.once] = true
	}
	if event.Key.Branch != "" {
		event = event.inBranch()
	}
	event.fields, event.earlierTurns, event.once = nil, 0, ""
	r.host.Event(event)
}

// inBranch returns the event with the name of its branch, and its turn as the whole run counts it.
func (e Event) inBranch() Event {
	fields := map[string]any{events.BranchField: e.Key.Branch}
	maps.Copy(fields, e.fields)
	if turn, counted := fields["turn"].(turnNumber); counted {
		fields["turn"] = int(turn) + e.earlierTurns
		switch total := fields["totalTurns"].(type) {
		case turnNumber:
			fields["totalTurns"] = max(int(total), int(turn)+e.earlierTurns)
		case int: // the mode's own total is that of one branch
			fields["totalTurns"] = max(total, int(turn)) + e.earlierTurns
		}
	}
	placed := mustEvent(e.Type, fields) // it fitted its schema without these changes
	placed.Key, placed.Readable, placed.Structured, placed.Quiet = e.Key, e.Readable, e.Structured, e.Quiet
	return placed
}

// build evaluates an event that the mode describes, over the fields that the engine supplies.
func (f *frame) build(name string, described *spec.Event, fields map[string]any) (Event, error) {
	if described == nil {
		return newEvent(name, fields)
	}
	var err error
	if described.Message != nil {
		if fields["message"], err = f.env.Render(described.Message); err != nil {
			return Event{}, err
		}
	}
	for _, field := range described.Fields {
		value, err := f.env.Value(field.Value)
		if err != nil {
			return Event{}, err
		}
		fields[field.Name] = withoutModels(value)
	}
	event, err := newEvent(name, fields)
	if err != nil && described.Fields != nil {
		err = &eval.Error{Pos: described.Pos, Message: "the event does not fit its schema: " + cmp.Or(errors.Unwrap(err), err).Error()}
	}
	return event, err
}

// emit sends an event that the mode describes. A nil one is switched off.
func (f *frame) emit(key Key, described *spec.Event, fields map[string]any) error {
	if described == nil {
		return nil
	}
	event, err := f.build(described.Name, described, fields)
	if err == nil {
		f.send(key, event)
	}
	return err
}

// withoutModels shows of each agent in a list only what clients know: its name, role and type.
func withoutModels(value any) any {
	items, _ := value.([]any)
	for i, item := range items {
		if agent, ok := agentOf(item); ok {
			agent.Model = ""
			items[i] = agent
		}
	}
	return value
}
