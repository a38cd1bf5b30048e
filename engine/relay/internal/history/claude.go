package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Claude is the store of Claude Code.
type Claude string

// ClaudeStore returns the store that Claude Code would use.
func ClaudeStore() Claude { return Claude(root("CLAUDE_CONFIG_DIR", ".claude")) }

// titleScanBytes is how much of each end of a history is read for a title.
const titleScanBytes = 1 << 20

type claudeRecord struct {
	Type, UUID, Cwd, CustomTitle, LeafUUID string
	IsSidechain, IsMeta, IsCompactSummary  bool
	Message                                struct{ Content content }
}

// Files implements Store. A project's folder name is a lossy form of its path, so all are searched.
func (s Claude) Files() (map[string][]string, error) {
	projects := filepath.Join(string(s), "projects")
	folders, err := os.ReadDir(projects)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files := map[string][]string{}
	for _, folder := range folders {
		entries, _ := os.ReadDir(filepath.Join(projects, folder.Name())) // not every entry is a folder
		for _, entry := range entries {
			if id, ok := strings.CutSuffix(entry.Name(), ".jsonl"); ok && IsID(id) {
				files[id] = append(files[id], filepath.Join(projects, folder.Name(), entry.Name()))
			}
		}
	}
	return files, nil
}

// Dir implements Store.
func (Claude) Dir(c Conversation) (string, error) {
	record, err := search(forward, c.Path, wholeFile, `"cwd"`, func(r *claudeRecord) bool { return r.Cwd != "" })
	if record == nil {
		return "", err
	}
	return record.Cwd, nil
}

// Title implements Store.
func (Claude) Title(c Conversation) string {
	named := func(r *claudeRecord) bool { return r.Type == "custom-title" && r.CustomTitle != "" }
	if record, _ := search(backward, c.Path, titleScanBytes, "custom-title", named); record != nil {
		return record.CustomTitle
	}
	typed := func(r *claudeRecord) bool {
		said := r.Message.Content.String()
		return r.Type == "user" && !r.IsMeta && !r.IsCompactSummary && said != "" &&
			!strings.HasPrefix(said, "<command-") && !strings.HasPrefix(said, "<local-command-")
	}
	if record, _ := search(forward, c.Path, titleScanBytes, `"user"`, typed); record != nil {
		return record.Message.Content.String()
	}
	return ""
}

// IsOpen implements Store. Claude Code takes no lock, but each of its processes registers itself.
func (s Claude) IsOpen(id string) (bool, error) {
	registry := filepath.Join(string(s), "sessions")
	entries, err := os.ReadDir(registry)
	if err != nil {
		return false, err
	}
	var unreadable error
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		path := filepath.Join(registry, entry.Name())
		open, err := registersSession(path, id)
		if open {
			return true, nil
		}
		if err != nil {
			unreadable = fmt.Errorf("%s: %w; delete that file if its Claude Code has ended", path, err)
		}
	}
	return false, unreadable
}

// A registration is one running, or killed, Claude Code.
type registration struct {
	PID                             int
	SessionID, ProcStart, PIDDomain string
}

func registersSession(path, id string) (bool, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil // its process has just ended
	} else if err != nil {
		return false, err
	}
	var r registration
	if err := json.Unmarshal(data, &r); err != nil {
		return false, err
	}
	switch session := strings.ToLower(r.SessionID); {
	case !IsID(session):
		return false, errors.New("it names no conversation")
	case session != id:
		return false, nil
	case r.PID <= 0:
		return false, errors.New("it names no process")
	}
	return r.alive()
}

// Holds implements Store.
func (Claude) Holds(c Conversation, nonce string) (bool, error) {
	record, err := claudeMessage(c, nonce)
	return record != nil, err
}

func claudeMessage(c Conversation, nonce string) (*claudeRecord, error) {
	return search(backward, c.Path, wholeFile, nonce, func(r *claudeRecord) bool {
		return r.Type == "user" && strings.Contains(r.Message.Content.String(), nonce)
	})
}

var errBrokenChain = errors.New("the chain of messages is broken")

// InActiveBranch implements Store. The active branch is the one that holds the newest
// last-prompt record's leaf; a killed call adds messages after that leaf without a new record.
func (Claude) InActiveBranch(c Conversation, nonce string) (bool, error) {
	message, err := claudeMessage(c, nonce)
	if message == nil || message.UUID == "" {
		return false, cmp.Or(err, errBrokenChain)
	}
	newest, err := search(backward, c.Path, wholeFile, `"uuid"`, func(r *claudeRecord) bool {
		return (r.Type == "user" || r.Type == "assistant") && !r.IsSidechain
	})
	if newest == nil {
		return false, cmp.Or(err, errBrokenChain)
	}
	prompt, err := search(backward, c.Path, wholeFile, `"leafUuid"`, func(r *claudeRecord) bool {
		return r.Type == "last-prompt" && r.LeafUUID != ""
	})
	if err != nil {
		return false, err
	}
	if prompt != nil {
		if held, _ := descends(c, prompt.LeafUUID, message.UUID); held {
			return true, nil
		}
		if continues, _ := descends(c, newest.UUID, prompt.LeafUUID); !continues {
			return descends(c, prompt.LeafUUID, message.UUID)
		}
	}
	return descends(c, newest.UUID, message.UUID)
}

// descends reports whether ancestor is uuid or one of its ancestors. A parent is always
// written before its child, so one backward pass follows the chain with no index.
func descends(c Conversation, uuid, ancestor string) (bool, error) {
	wanted := []byte(uuid)
	err := backward(c.Path, wholeFile, func(line []byte) bool {
		var link struct{ UUID, ParentUUID, LogicalParentUUID string }
		if uuid != ancestor && bytes.Contains(line, wanted) && json.Unmarshal(line, &link) == nil && link.UUID == uuid {
			uuid = cmp.Or(link.ParentUUID, link.LogicalParentUUID)
			wanted = []byte(uuid)
		}
		return uuid != ancestor && uuid != ""
	})
	if err == nil && uuid != ancestor && uuid != "" {
		err = errBrokenChain
	}
	return uuid == ancestor, err
}
