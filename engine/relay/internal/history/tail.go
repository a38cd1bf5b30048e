package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"unicode/utf8"
)

const (
	maxAdded   = 50 << 20
	anchorSize = 64 << 10
)

// A Tail reads what Codex adds to a rollout, and ties a reply to one message.
type Tail struct {
	conversation Conversation
	// The file's first bytes and those just before start show that it is still the same history.
	head, anchor []byte
	start, next  int64
	records      []*codexRecord
}

// ErrPartialLine reports a history whose last line is still being written.
var ErrPartialLine = errors.New("its history ends in the middle of a line")

// Follow starts a Tail at the present end of a rollout.
func Follow(c Conversation) (*Tail, error) {
	file, err := os.Open(c.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	t := &Tail{conversation: c, start: size, next: size}
	if t.head, t.anchor, err = t.ends(file); err != nil {
		return nil, err
	}
	if !bytes.HasSuffix(t.anchor, []byte("\n")) {
		return nil, ErrPartialLine
	}
	return t, nil
}

func (t *Tail) ends(file *os.File) (head, anchor []byte, err error) {
	length := min(t.start, anchorSize)
	head, anchor = make([]byte, length), make([]byte, length)
	if _, err = file.ReadAt(head, 0); err == nil {
		_, err = file.ReadAt(anchor, t.start-length)
	}
	return head, anchor, err
}

// Correlate reads the lines added since the last call, and says what has become of the message.
func (t *Tail) Correlate(message, nonce string) Finding {
	problem := t.advance()
	finding := correlate(t.records, t.conversation.ID, message, nonce)
	if problem != "" {
		return Finding{Status: Unreadable, Reason: problem, Seen: finding.Seen}
	}
	return finding
}

// advance returns the reason why the history cannot be read any further, or "".
func (t *Tail) advance() string {
	const replaced = "history-replaced"
	file, err := os.Open(t.conversation.Path)
	if err != nil {
		return replaced
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || size < t.next {
		return replaced
	}
	if head, anchor, err := t.ends(file); err != nil || !bytes.Equal(head, t.head) || !bytes.Equal(anchor, t.anchor) {
		return replaced
	}
	if size-t.start > maxAdded {
		return "added-too-large"
	}
	added := bufio.NewReader(io.NewSectionReader(file, t.next, size-t.next))
	for {
		line, err := added.ReadBytes('\n')
		if err != nil {
			return "" // the rest of the line is yet to be written
		}
		if problem := t.add(line); problem != "" {
			return problem
		}
		t.next += int64(len(line))
	}
}

func (t *Tail) add(line []byte) (problem string) {
	if len(bytes.TrimSpace(line)) == 0 {
		return ""
	}
	if !utf8.Valid(line) {
		return "invalid-utf8"
	}
	if !json.Valid(line) {
		return "invalid-json-line"
	}
	// A kind of record that is not read here may give a field another type, so only Type is required.
	record := new(codexRecord)
	_ = json.Unmarshal(line, record)
	if record.Type == "" {
		return "invalid-record"
	}
	if record.Type == "session_meta" && record.Payload.ID != t.conversation.ID {
		return "identity-mismatch"
	}
	t.records = append(t.records, record)
	return ""
}
