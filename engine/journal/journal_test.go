package journal_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"palabre/engine/journal"
)

var noon = time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)

func check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func fileWith(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func contentOf(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

const (
	running   = `{"v":1,"type":"status","at":"2026-01-02T12:00:00Z","data":{"status":"running","mode":"","topic":"été","phase":"","replies":0}}` + "\n"
	note      = `{"v":1,"type":"note","at":"2026-01-02T12:00:00Z","data":"two\nlines"}` + "\n"
	fromLater = `{"v":99,"type":"status"}` + "\n"
)

func TestEachRecordIsOneLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	j, err := journal.Create(path)
	check(t, err)
	check(t, j.Append(journal.TypeStatus, noon, journal.Summary{Status: journal.Running, Topic: "été"}), j.Append("note", noon, "two\nlines"), j.Sync(), j.Close())
	if got := contentOf(t, path); got != running+note {
		t.Errorf("the file holds\n%s", got)
	}
	if _, err := journal.Create(path); !errors.Is(err, os.ErrExist) {
		t.Errorf("creating it again gave %v", err)
	}
	if err := j.Append("note", noon, 1); err == nil {
		t.Error("a closed journal took a record")
	}
}

func TestCutAtEveryByteOpensToTheLastWholeRecord(t *testing.T) {
	const whole = running + note + note
	path := fileWith(t, "")
	for cut := range len(whole) + 1 {
		// A power cut can leave zeros where the rest should be.
		for _, rest := range []string{"", "\x00\x00\x00"} {
			check(t, os.WriteFile(path, []byte(whole[:cut]+rest), 0o600))
			kept := whole[:strings.LastIndex(whole[:cut], "\n")+1]
			if rest == "" && strings.HasPrefix(whole[cut:], "\n") {
				kept = whole[:cut+1] // only the line's end is missing
			}
			j, err := journal.Open(path)
			if kept == "" {
				if !errors.Is(err, journal.ErrCorrupt) {
					t.Fatalf("cut at %d, inside the first record: %v", cut, err)
				}
				continue
			}
			check(t, err)
			check(t, j.Append("note", noon, "two\nlines"), j.Close())
			if got := contentOf(t, path); got != kept+note || len(j.Records()) != strings.Count(got, "\n") {
				t.Fatalf("cut at %d, then one more record, gives %d records in\n%s", cut, len(j.Records()), got)
			}
		}
	}
}

func TestWhatCannotBeOpenedIsLeftAsItIs(t *testing.T) {
	for content, want := range map[string]error{
		running + "{broken\n" + note: journal.ErrCorrupt,
		running + fromLater:          journal.ErrNewer,
		"Some other file.\n":         journal.ErrCorrupt,
	} {
		path := fileWith(t, content)
		if _, err := journal.Open(path); !errors.Is(err, want) || contentOf(t, path) != content || journal.Live(path) {
			t.Errorf("opening %q gave %v, want %v, the same bytes and no lock", content, err, want)
		}
	}
}

func TestOnlyOneHolderAtATime(t *testing.T) {
	path := fileWith(t, running)
	held, err := journal.Open(path)
	check(t, err)
	_, openErr := journal.Open(path)
	if removeErr := journal.Remove(path); !journal.Live(path) || !errors.Is(openErr, journal.ErrBusy) || !errors.Is(removeErr, journal.ErrBusy) {
		t.Errorf("while it is held, Open gave %v and Remove %v", openErr, removeErr)
	}
	_, err = journal.Read(path)
	check(t, err, held.Close(), journal.RequestStop(path, "enough", noon), journal.Remove(path))
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) > 0 {
		t.Errorf("Remove left %v", left)
	}
}

func TestTheFirstStopRequestStands(t *testing.T) {
	path := fileWith(t, running)
	if stop := journal.Stopped(path); stop != nil {
		t.Fatalf("nobody asked for %v", stop)
	}
	check(t, journal.RequestStop(path, "first", noon), journal.RequestStop(path, "second", noon))
	if stop := journal.Stopped(path); stop == nil || stop.Reason != "first" {
		t.Errorf("the request is %v", stop)
	}
}

func TestPeekFindsTheLastStatusBehindOtherRecords(t *testing.T) {
	failed := strings.Replace(running, "running", "failed", 1)
	summary, err := journal.Peek(fileWith(t, running+failed+strings.Repeat(note, 1000)+running[:40]))
	if want := (journal.Summary{Status: journal.Failed, Topic: "été", UpdatedAt: noon}); err != nil || summary != want {
		t.Errorf("got %v, %v", summary, err)
	}
	for content, want := range map[string]error{"": journal.ErrCorrupt, note: journal.ErrCorrupt, running + fromLater: journal.ErrNewer} {
		if _, err := journal.Peek(fileWith(t, content)); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", content, err, want)
		}
	}
}
