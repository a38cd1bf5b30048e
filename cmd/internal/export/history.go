package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Record is one export in the history.
type Record struct {
	Fields
	Path     string
	Modified time.Time
}

// History returns the latest exports in folder, newest first. Only those are opened.
func History(folder string, limit int) ([]Record, error) {
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the exports: %w", err)
	}
	var records []Record
	for _, entry := range entries {
		name, listed := listedName(entry.Name())
		if !listed || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil {
			fields := Fields{Mode: name.mode, Topic: strings.ReplaceAll(name.slug, "-", " ")}
			records = append(records, Record{fields, filepath.Join(folder, entry.Name()), info.ModTime()})
		}
	}
	slices.SortFunc(records, func(a, b Record) int {
		return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(b.Path, a.Path))
	})
	records = records[:min(len(records), limit)]
	for i, record := range records {
		read := readFields(record.Path)
		read.Mode, read.Topic = cmp.Or(read.Mode, record.Mode), cmp.Or(read.Topic, record.Topic)
		records[i].Fields = read
	}
	return records, nil
}

// listedName accepts the names that palabre gives to exports and, for Palabre's three modes, a renamed file too.
func listedName(name string) (exportNameParts, bool) {
	if parts, ok := parseExportName(name); ok {
		return parts, parts.mode != "relay" && parts.mode != "mission"
	}
	for _, mode := range []string{"debate", "ask", "chat"} {
		if stem, ok := strings.CutSuffix(name, "."+mode+".md"); ok {
			return exportNameParts{strings.TrimPrefix(stem, "palabre-"), mode}, true
		}
	}
	return exportNameParts{}, false
}

// readFields reads the leading comment or else the opening table, and nothing after it,
// since what follows was written by agents. An unreadable file has no fields.
func readFields(path string) Fields {
	const longestLine = 64 << 20 // a subject can be a whole document
	file, err := os.Open(path)
	if err != nil {
		return Fields{}
	}
	defer file.Close()
	lines := bufio.NewScanner(decoded(file))
	lines.Buffer(nil, longestLine)
	rows := map[string]string{}
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimSpace(lines.Text())
		if comment, ok := strings.CutPrefix(line, commentOpen); ok && number == 1 {
			var fields Fields
			_ = json.Unmarshal([]byte(strings.TrimSuffix(comment, commentClose)), &fields) // damaged by hand: no fields
			return fields
		}
		if row, ok := strings.CutPrefix(line, "|"); ok {
			label, value, _ := strings.Cut(strings.TrimSuffix(row, "|"), "|")
			if _, known := rows[slug(label)]; !known {
				rows[slug(label)] = cellText(value)
			}
		} else if len(rows) > 0 || strings.HasPrefix(line, "##") {
			break
		}
	}
	return tableFields(rows)
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// cellText undoes a cell's escapes, and drops bold or code marks around the whole of it.
func cellText(cell string) string {
	cell = strings.TrimSpace(cell)
	for _, mark := range []string{"**", "`"} {
		if parts := strings.Split(cell, mark); len(parts) == 3 && parts[0]+parts[2] == "" {
			cell = parts[1]
		}
	}
	return strings.NewReplacer(`\|`, "|", "<br>", "\n", "&lt;", "<", `!\[`, "![").Replace(cell)
}

// tableFields takes rows by the slug of their English or French label.
func tableFields(rows map[string]string) Fields {
	first := func(labels ...string) (value string) {
		for _, label := range labels {
			value = cmp.Or(value, rows[label])
		}
		return value
	}
	done := first("played-turns", "tours-joues", "received-responses", "reponses-recues")
	planned := first("requested-turns", "tours-demandes", "expected-responses", "reponses-attendues")
	if done != "" && planned != "" {
		done += "/" + planned
	}
	return Fields{
		Topic:  first("subject", "sujet", "initial-context", "contexte-initial"),
		Agents: first("agents"),
		Date:   first("local-date", "date-locale", "session-started-at", "session-demarree-a", "session-started", "session-demarree"),
		Count:  cmp.Or(done, first("messages")),
	}
}
