package journal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"palabre/engine/journal"
)

// Peek lists a run without replaying it, even while another process holds it.
func ExamplePeek() {
	dir, err := os.MkdirTemp("", "runs")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "run.jsonl")

	j, err := journal.Create(path)
	if err != nil {
		panic(err)
	}
	defer j.Close()
	// The engine writes such records as a run goes on.
	if err := j.Append(journal.TypeStatus, time.Now(), journal.Summary{Status: journal.Running, Mode: "debate", Replies: 2}); err != nil {
		panic(err)
	}

	summary, err := journal.Peek(path)
	fmt.Println(summary.Mode, summary.Status, summary.Replies, journal.Live(path), err)
	// Output: debate running 2 true <nil>
}
