package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"palabre/engine/internal/spec"
	"palabre/engine/internal/workspace"
	"palabre/engine/journal"
)

// The types of record, besides journal.TypeStatus. docs/architecture.md describes the format.
const (
	typeHeader    = "header"
	typeChange    = "change"
	typeIntent    = "intent"
	typeResult    = "result"
	typeEdge      = "edge"
	typeWorkspace = "workspace"
	typeRescue    = "rescue"
	typeTakeover  = "takeover"
)

// A header is all that a run starts from.
type header struct {
	Session Session `json:"session"`
	Inputs  values  `json:"inputs"`
	settings
	Files   []File   `json:"files,omitempty"`
	Sources *sources `json:"sources"`
	// ExactCost is not set in journals of the first release, whose guards saw costs added as plain floats.
	ExactCost bool `json:"exactCost,omitempty"`
	// Rerun is nil for a run that takes nothing from another.
	Rerun *inheritance `json:"rerun,omitempty"`
}

// settings are the part of a header that a resume can change. They are also the change record.
type settings struct {
	Seating seating    `json:"seating"`
	Agents  []Agent    `json:"agents"`
	Budget  Budget     `json:"budget,omitzero"`
	Roles   outerRoles `json:"roles,omitzero"`
}

type resultRecord struct {
	*Effect
	// Unsent marks an item that failed without a call, since its agent could answer no more.
	Unsent bool `json:"unsent,omitempty"`
	// Decided marks an uncertain program or call that was taken as failed.
	Decided bool `json:"decided,omitempty"`
	// Changes is set when the step has made a commit. Copy names the copy that a program has made it in.
	Changes *workspace.State `json:"changes,omitempty"`
	Copy    string           `json:"copy,omitempty"`
	// Batch lists the programs that share the commit. Their results count only if all are stored.
	Batch []Key       `json:"batch,omitempty"`
	Turn  *turnRecord `json:"turn,omitempty"`
	// line is the record's place in the journal.
	line int
}

// A rescueRecord names the ref of an edit that the run has not gone on from.
type rescueRecord struct {
	Ref string `json:"ref"`
}

// An edgeRecord without To is the end of a branch.
type edgeRecord struct {
	Key
	To string `json:"to"`
}

type statusRecord struct {
	journal.Summary
	ActiveMs   int64    `json:"activeMs"`
	Failure    *Failure `json:"failure,omitempty"`
	ExportPath string   `json:"exportPath,omitempty"`
}

// history is a journal's records, indexed for replay.
type history struct {
	header  *header
	intents map[Key]bool
	results map[Key]*resultRecord
	edges   map[Key]string
	// calls lists the agent calls that were made, in the journal's order. branches holds those that have a record, at any depth.
	calls    []*Effect
	branches map[string]bool
	status   statusRecord
	// layout is nil until a workspace has been opened. changes lists the results that have made a commit.
	layout    *workspace.Layout
	changes   []*resultRecord
	rescued   []string
	takeovers []takeoverRecord
	// records are all that were read, those that the header holds too. inherited counts those.
	records   []journal.Record
	inherited int
	// updatedAt is the time of the last record.
	updatedAt time.Time
}

func newHistory() *history {
	return &history{intents: map[Key]bool{}, results: map[Key]*resultRecord{}, edges: map[Key]string{}, branches: map[string]bool{}}
}

func readHistory(records []journal.Record) (*history, error) {
	h := newHistory()
	for i, record := range records {
		if (i == 0) != (record.Type == typeHeader) {
			return nil, fmt.Errorf("%w at line %d: a journal starts with its one header", journal.ErrCorrupt, i+1)
		}
		if err := h.add(record); err != nil {
			return nil, fmt.Errorf("%w at line %d: %w", journal.ErrCorrupt, i+1, err)
		}
		h.updatedAt = record.At
	}
	h.dropCutBatches()
	return h, nil
}

// inherit adds the records that a rerun has taken over. They come before its own.
func (h *history) inherit(from *inheritance) error {
	if from == nil {
		return nil
	}
	for _, record := range from.Records {
		if record.Type == typeHeader {
			return errors.New("a header holds another")
		}
		if err := h.add(record); err != nil {
			return err
		}
	}
	h.inherited = len(from.Records)
	h.dropCutBatches()
	return nil
}

// dropCutBatches forgets the programs that share a commit with one whose result is missing.
func (h *history) dropCutBatches() {
	h.changes = slices.DeleteFunc(h.changes, func(result *resultRecord) bool {
		cut := slices.ContainsFunc(result.Batch, func(key Key) bool { return h.results[key] == nil })
		if cut {
			delete(h.results, result.Key)
		}
		return cut
	})
}

func (h *history) add(record journal.Record) (err error) {
	h.records = append(h.records, record)
	switch record.Type {
	case typeHeader:
		h.header = &header{Sources: &sources{}}
		if err := json.Unmarshal(record.Data, h.header); err != nil {
			return err
		}
		err = h.inherit(h.header.Rerun)
	case typeChange:
		h.header.settings = settings{}
		err = json.Unmarshal(record.Data, &h.header.settings)
	case typeIntent:
		var key Key
		err = json.Unmarshal(record.Data, &key)
		h.intents[key] = true
		h.addBranch(key.Branch)
	case typeResult:
		result := &resultRecord{Effect: &Effect{}, line: len(h.records)}
		err = json.Unmarshal(record.Data, result)
		h.results[result.Key] = result
		h.addBranch(result.Branch)
		if result.Action == spec.ActionAsk && !result.Unsent && !result.Reused {
			h.calls = append(h.calls, result.Effect)
		}
		if result.Changes != nil {
			h.changes = append(h.changes, result)
		}
		if result.Decided && result.Failure != nil {
			result.Failure.decided = true
		}
	case typeWorkspace:
		h.layout = &workspace.Layout{}
		err = json.Unmarshal(record.Data, h.layout)
	case typeRescue:
		var rescue rescueRecord
		err = json.Unmarshal(record.Data, &rescue)
		h.rescued = append(h.rescued, rescue.Ref)
	case typeTakeover:
		var takeover takeoverRecord
		err = json.Unmarshal(record.Data, &takeover)
		h.takeovers = append(h.takeovers, takeover)
	case typeEdge:
		var edge edgeRecord
		err = json.Unmarshal(record.Data, &edge)
		h.edges[edge.Key] = edge.To
		h.addBranch(edge.Branch)
	case journal.TypeStatus:
		h.status = statusRecord{}
		err = json.Unmarshal(record.Data, &h.status)
	}
	return err
}

// attempted reports whether an effect has a result, or was about to start.
func (h *history) attempted(key Key) bool { return h.results[key] != nil || h.intents[key] }

// addBranch notes a branch and those that it lies in, whose names its own starts with.
func (h *history) addBranch(name string) {
	for name != "" && !h.branches[name] {
		h.branches[name] = true
		name = name[:max(strings.LastIndexAny(name, "/["), 0)]
	}
}
