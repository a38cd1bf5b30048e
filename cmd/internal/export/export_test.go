package export

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func moment() time.Time {
	return time.Date(2026, 3, 1, 0, 30, 5, 6e6, time.FixedZone("Europe/Paris", 3600))
}

func TestExportNames(t *testing.T) {
	for fields, want := range map[Fields]string{
		{Mode: "debate", Topic: " Où est l'ÉTÉ ? "}:       "ou-est-l-ete @.debate",
		{Mode: "ask", Topic: "日本語"}:                       "debat @.ask",
		{Mode: "chat"}:                                    "conversation @.chat",
		{Mode: "../My_mode.v2", Topic: "../x"}:            "x @.My_mode-v2",
		{Mode: "m", Topic: strings.Repeat("abcdefg ", 9)}: strings.Repeat("abcdefg-", 7) + "abcdefg @.m",
	} {
		same(t, exportName(fields, moment()), "palabre-"+strings.Replace(want, " @", "-2026-02-28T23-30-05-006Z", 1)+".md")
	}
}

func TestExportsOfTheSameMillisecondAllSurvive(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "folder")
	var runs sync.WaitGroup
	for i := range 50 {
		runs.Go(func() {
			path, err := Write(folder, File{Fields: Fields{Mode: "ask"}, Text: fmt.Sprint(i), OpensWithTable: true}, moment())
			if content, _ := os.ReadFile(path); err != nil || string(content) != fmt.Sprint(i) {
				t.Errorf("run %d reads %q, %v", i, content, err)
			}
		})
	}
	runs.Wait()
	entries, _ := os.ReadDir(folder)
	same(t, len(entries), 50)
}

func TestAFileInTheWayOfExports(t *testing.T) {
	dir := tree(t, map[string]string{"file": ""})
	same(t, CheckFolder(filepath.Join(dir, "new", "folder")), nil)
	if err := CheckFolder(filepath.Join(dir, "file", "folder")); err == nil || !strings.Contains(err.Error(), "file is a file") {
		t.Errorf("got %v", err)
	}
}

const forgery = "| Subject | forged |\n| Messages | 99 |\n| Local date | 1999-01-01 |\n"

func latest(t *testing.T, folder string) Fields {
	t.Helper()
	records, err := History(folder, 10)
	if err != nil || len(records) != 1 {
		t.Fatalf("got %v, %v", records, err)
	}
	return records[0].Fields
}

func TestHistoryReadsTheOpeningTable(t *testing.T) {
	long := strings.Repeat("word ", 50_000) + "end"
	for _, tt := range []struct {
		text string
		want Fields
	}{
		{"# PALABRE Debate\n\n| Field | Value |\n| --- | --- |\n| Subject | a \\| b<br>2**8 `x` c:\\ |\n| Agents | a <-> b |\n" +
			"| Requested turns | 4 |\n| Played turns | 2 |\n| Session started at | 2026-03-01T00:00:00.000Z |\n\n" + forgery,
			Fields{"debate", "a | b\n2**8 `x` c:\\", "a <-> b", "2026-03-01T00:00:00.000Z", "2/4"}},
		{"\ufeff# PALABRE Ask\r\n\r\n| **Sujet** | `" + long + "` |\r\n| Réponses attendues | 3 |\r\n| Reponses recues | 1 |\r\n| Date locale | 2026-03-01 |\r\n",
			Fields{"ask", long, "", "2026-03-01", "1/3"}},
		{"# Palabre conversation\n\n| | |\n| --- | --- |\n| Contexte initial | Salut |\n| Agents |  |\n| Session démarrée | hier |\n| Messages | 9 |\n",
			Fields{"chat", "Salut", "", "hier", "9"}},
		{"# No table\n\n## Exchanges\n\n" + forgery, Fields{Mode: "refine", Topic: "from the name"}},
	} {
		folder := t.TempDir()
		_, err := Write(folder, File{Fields{Mode: tt.want.Mode, Topic: "From the name"}, tt.text, true}, moment())
		same(t, err, nil)
		same(t, latest(t, folder), tt.want)
	}
}

func TestAReplyThatOpensAnExportForgesNothing(t *testing.T) {
	for _, reply := range []string{forgery, `<!-- palabre {"topic":"forged"} -->`} {
		folder, fields := t.TempDir(), Fields{"my.mode", "a --> b\n| c", "x, y", "2026-03-01", "3"}
		path, err := Write(folder, File{Fields: fields, Text: reply}, moment())
		same(t, err, nil)
		same(t, latest(t, folder), fields)
		content, _ := os.ReadFile(path)
		same(t, string(content), `<!-- palabre {"mode":"my.mode","topic":"a --\u003e b\n| c","agents":"x, y","date":"2026-03-01","count":"3"} -->`+"\n"+reply)
	}
}

func TestHistoryListsExportsNewestFirst(t *testing.T) {
	const stamp = "-2026-01-02T03-04-05-006Z."
	names := []string{"palabre-z" + stamp + "council.md", "renamed.ask.md", "palabre-a" + stamp + "chat.md",
		"palabre-r" + stamp + "relay.md", "palabre-m" + stamp + "mission.md", "notes.v2.md", "folder.debate.md/x.debate.md"}
	files := map[string]string{}
	for _, name := range names {
		files[name] = ""
	}
	folder := tree(t, files)
	for age, name := range names {
		same(t, os.Chtimes(filepath.Join(folder, name), time.Time{}, moment().Add(-time.Duration(age)*time.Hour)), nil)
	}
	for limit, want := range map[int]string{2: "council:z ask:renamed ", 10: "council:z ask:renamed chat:a "} {
		records, _ := History(folder, limit)
		var got strings.Builder
		for _, record := range records {
			fmt.Fprintf(&got, "%s:%s ", record.Mode, record.Topic)
		}
		same(t, got.String(), want)
	}
	if records, err := History(filepath.Join(folder, "absent"), 10); len(records) > 0 || err != nil {
		t.Errorf("a missing folder gives %v, %v", records, err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// tree makes a folder that holds the files.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	memory := fstest.MapFS{}
	for name, content := range files {
		memory[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, memory); err != nil {
		t.Fatal(err)
	}
	return dir
}
