package history

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const testID = "11111111-1111-4111-8111-111111111111"

func store(t testing.TB, lines ...string) Conversation {
	t.Helper()
	c := Conversation{ID: testID, Path: filepath.Join(t.TempDir(), "history.jsonl")}
	if err := os.WriteFile(c.Path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return c
}

func scanned(t rapid.TB, direction scan, path string) (lines []string) {
	err := direction(path, wholeFile, func(line []byte) bool {
		if text := strings.TrimSuffix(string(line), "\n"); text != "" {
			lines = append(lines, text)
		}
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestBothDirectionsSeeEveryLineWhereverChunksFall(t *testing.T) {
	length := rapid.OneOf(rapid.IntRange(0, 3), rapid.IntRange(chunkSize-4, chunkSize+2), rapid.Just(2*chunkSize))
	rapid.Check(t, func(rt *rapid.T) {
		var lines []string
		for i, n := range rapid.SliceOfN(length, 0, 5).Draw(rt, "lengths") {
			lines = append(lines, strings.Repeat(string(rune('a'+i)), n))
		}
		path := store(t, lines...).Path
		defer os.Remove(path)
		want := slices.DeleteFunc(lines, func(line string) bool { return line == "" })
		if !slices.Equal(scanned(rt, forward, path), want) {
			rt.Error("forward differs")
		}
		slices.Reverse(want)
		if !slices.Equal(scanned(rt, backward, path), want) {
			rt.Error("backward differs")
		}
	})
}

func TestAnOverlongLineIsSkipped(t *testing.T) {
	path := store(t, "same", strings.Repeat("x", maxLine+1), "same").Path
	for _, direction := range []scan{forward, backward} {
		if got := scanned(t, direction, path); !slices.Equal(got, []string{"same", "same"}) {
			t.Errorf("got %d lines", len(got))
		}
	}
}
