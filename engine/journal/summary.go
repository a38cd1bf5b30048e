package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"
)

// A Status says where a run stands.
type Status string

// A run is Completed once it has reached an end phase, be that a success or a failure.
// One whose process was killed stays Running.
const (
	Running   Status = "running"
	Suspended Status = "suspended"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	Completed Status = "completed"
)

// TypeStatus is the type of the records that hold a Summary.
const TypeStatus = "status"

// A Summary is what a list of runs shows of one.
type Summary struct {
	Status  Status `json:"status"`
	Mode    string `json:"mode"`
	Topic   string `json:"topic"`
	Phase   string `json:"phase"`
	Replies int    `json:"replies"`
	// Final is set when a resume would only repeat the run's failure.
	Final bool `json:"final,omitempty"`
	// Uncertain is set when a resume needs a decision about a program that was stopped midway.
	Uncertain bool `json:"uncertain,omitempty"`
	// Usage is zero in the journals of the first release.
	Usage Usage `json:"usage,omitzero"`
	// UpdatedAt is the time of the record.
	UpdatedAt time.Time `json:"-"`
}

// Usage is what a run's calls have consumed so far. It converts to engine.Usage, which describes its fields.
type Usage struct {
	Calls        int     `json:"calls"`
	InputTokens  int     `json:"inputTokens"`
	CachedTokens int     `json:"cachedTokens"`
	OutputTokens int     `json:"outputTokens"`
	CostUSD      float64 `json:"costUsd"`
	Partial      bool    `json:"partial"`
	CostPartial  bool    `json:"costPartial"`
}

// Peek returns the latest Summary of the journal at path, reading only as much of its end as it must.
func Peek(path string) (Summary, error) {
	file, err := os.Open(path)
	if err != nil {
		return Summary{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return Summary{}, err
	}
	for length := min(4096, info.Size()); ; length = min(length*8, info.Size()) {
		tail := make([]byte, length)
		if _, err := file.ReadAt(tail, info.Size()-length); err != nil {
			return Summary{}, err
		}
		for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
			var record Record
			var summary Summary
			err := json.Unmarshal(line, &record)
			switch {
			case record.V > newestVersion:
				return Summary{}, ErrNewer
			case err == nil && record.Type == TypeStatus && json.Unmarshal(record.Data, &summary) == nil:
				summary.UpdatedAt = record.At
				return summary, nil
			}
		}
		if length == info.Size() {
			return Summary{}, fmt.Errorf("%w: it holds no status", ErrCorrupt)
		}
	}
}
