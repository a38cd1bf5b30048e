package modetest

import (
	"encoding/json"
	"fmt"
	"slices"

	"palabre/engine"
	"palabre/engine/internal/workspace"
	"palabre/engine/journal"
)

// An editScript changes the same files as a stored run did. A journal holds no file's content, so that is made up.
type editScript struct {
	start    map[string]string
	byEffect map[engine.Key]map[string]*string
}

func recordedEdits(records []journal.Record) editScript {
	script := editScript{start: map[string]string{}, byEffect: map[engine.Key]map[string]*string{}}
	for _, record := range records {
		var result struct {
			engine.Key
			Changes *workspace.State
		}
		if json.Unmarshal(record.Data, &result) != nil || result.Changes == nil {
			continue
		}
		edits := map[string]*string{}
		for _, path := range result.Changes.Files {
			edits[path] = new(fmt.Sprintf("scripted edit %d\n", len(script.byEffect)+1))
			if !slices.Contains(result.Changes.Added, path) {
				script.start[path] = "scripted content\n"
			}
		}
		for _, path := range result.Changes.Removed {
			edits[path] = nil
		}
		script.byEffect[result.Key] = edits
	}
	return script
}

func withEdits(entry map[string]any, edits map[string]*string) map[string]any {
	if len(edits) > 0 {
		entry[keyEdit] = edits
	}
	return entry
}
