package history

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const nonce = "PR-0123456789abcdef"

func entry(kind, uuid, parent, text string) string {
	return fmt.Sprintf(`{"parentUuid":%q,"type":%q,"uuid":%q,"message":{"content":[{"type":"text","text":%q}]}}`, parent, kind, uuid, text)
}

func leaf(uuid string) string { return fmt.Sprintf(`{"type":"last-prompt","leafUuid":%q}`, uuid) }

func TestActiveBranch(t *testing.T) {
	root, ours := entry("user", "root", "", "hello"), entry("user", "ours", "root", nonce)
	reply, fork := entry("assistant", "reply", "ours", "hi"), entry("user", "fork", "root", "meanwhile")
	for name, c := range map[string]struct {
		lines []string
		want  bool
		err   error
	}{
		"the newest message follows ours":   {lines: []string{root, ours, reply}, want: true},
		"through an attachment":             {lines: []string{root, ours, entry("attachment", "a", "ours", ""), entry("assistant", "b", "a", "")}, want: true},
		"through a compaction":              {lines: []string{root, ours, `{"type":"system","uuid":"a","parentUuid":null,"logicalParentUuid":"ours"}`, entry("user", "b", "a", "")}, want: true},
		"a sidechain is no branch":          {lines: []string{root, ours, `{"type":"user","uuid":"s","isSidechain":true}`}, want: true},
		"a newer fork wins":                 {lines: []string{root, ours, reply, fork}},
		"the leaf wins over a newer fork":   {lines: []string{root, ours, reply, leaf("reply"), fork}, want: true},
		"the leaf is on the fork":           {lines: []string{root, fork, ours, reply, leaf("fork")}},
		"a killed call leaves the old leaf": {lines: []string{root, leaf("root"), ours}, want: true},
		"a missing parent":                  {lines: []string{root, ours, entry("user", "b", "gone", "")}, err: errBrokenChain},
		"a cycle":                           {lines: []string{ours, entry("user", "a", "b", ""), entry("user", "b", "a", "")}, err: errBrokenChain},
	} {
		if got, err := Claude("").InActiveBranch(store(t, c.lines...), nonce); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestOnlyAUserMessagePersistsTheNonce(t *testing.T) {
	c := store(t, `{"type":"queue-operation","content":"`+nonce+`"}`, entry("assistant", "a", "", nonce), `{"type":"user","cut`+nonce)
	if held, err := Claude("").Holds(c, nonce); held || err != nil {
		t.Errorf("got %v, %v", held, err)
	}
}

func TestRegistry(t *testing.T) {
	const unusedPID = 1<<22 + 4
	for name, c := range map[string]struct {
		fields             string
		open, doubt, linux bool
	}{
		"live":                   {fields: fmt.Sprintf(`"pid":%d`, os.Getpid()), open: true},
		"killed":                 {fields: fmt.Sprintf(`"pid":%d`, unusedPID)},
		"no pid":                 {fields: `"pid":null`, doubt: true},
		"half written":           {fields: `"pid`, doubt: true},
		"a pid that was reused":  {fields: fmt.Sprintf(`"pid":%d,"procStart":"1"`, os.Getpid()), linux: true},
		"in another's container": {fields: fmt.Sprintf(`"pid":%d,"pidDomain":"linux:x:pid:[1]"`, unusedPID), doubt: true, linux: true},
	} {
		if c.linux && runtime.GOOS != "linux" {
			continue
		}
		dir := filepath.Join(t.TempDir(), "sessions")
		data := fmt.Appendf(nil, `{"sessionId":%q,%s}`, testID, c.fields)
		if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "1.json"), data, 0o600)); err != nil {
			t.Fatal(err)
		}
		if open, err := Claude(filepath.Dir(dir)).IsOpen(testID); open != c.open || (err != nil) != c.doubt {
			t.Errorf("%s: got %v, %v", name, open, err)
		}
	}
}

// longHistory is one chain of about that many megabytes, with the nonce in its first or its last message.
func longHistory(t testing.TB, megabytes int, nonceFirst bool) Conversation {
	c := store(t)
	file, err := os.Create(c.Path)
	if err != nil {
		t.Fatal(err)
	}
	w, filler := bufio.NewWriter(file), strings.Repeat("some words ", 4<<10/11)
	parent, last := "", megabytes<<20/len(filler)
	for i := range last + 1 {
		text, uuid := filler, fmt.Sprintf("id-%08d", i)
		if nonceFirst && i == 0 || !nonceFirst && i == last {
			text = nonce
		}
		fmt.Fprintln(w, entry("user", uuid, parent, text))
		parent = uuid
	}
	fmt.Fprintln(w, leaf(parent))
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestSearchingDoesNotLoadTheHistory(t *testing.T) {
	c := longHistory(t, 24, true)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	held, err := Claude("").Holds(c, nonce)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !held || err != nil || allocated > 1<<20 {
		t.Errorf("got %v, %v, after allocating %d bytes", held, err, allocated)
	}
}

func BenchmarkNonceIn500MB(b *testing.B) {
	c := longHistory(b, 500, false)
	b.Run("present", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if active, err := Claude("").InActiveBranch(c, nonce); !active {
				b.Fatal("not found", err)
			}
		}
	})
	b.Run("absent", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if held, err := Claude("").Holds(c, "PR-ffffffffffffffff"); held || err != nil {
				b.Fatal("found", err)
			}
		}
	})
}
