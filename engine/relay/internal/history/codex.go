package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Codex is the store of Codex, which calls a conversation a thread and its history a rollout.
type Codex string

// CodexStore returns the store that Codex would use.
func CodexStore() Codex { return Codex(root("CODEX_HOME", ".codex")) }

// A codexRecord is a line of a rollout, with the fields of all the kinds that are read.
type codexRecord struct {
	Type    string
	Payload struct {
		Type, ID, Role string
		Content        content
		ThreadID       string `json:"thread_id"`
		TurnID         string `json:"turn_id"`
		Metadata       struct {
			TurnID string   `json:"turn_id"`
			Kinds  []string `json:"content_item_kinds"`
		} `json:"internal_chat_message_metadata_passthrough"`
		Item struct {
			Type, Phase string
			Content     content
		}
		LastAgentMessage string `json:"last_agent_message"`
		Status           any
		Error            any

		Settings                 // of session_meta and turn_context
		ThreadSettings *Settings `json:"thread_settings"`
	}
}

// isUserInput reports whether the model gets the record as user input. That includes context that Codex adds.
func (r *codexRecord) isUserInput() bool {
	return r.Type == "response_item" && r.Payload.Type == "message" && r.Payload.Role == "user"
}

func (r *codexRecord) isEvent(kind string) bool {
	return r.Type == "event_msg" && r.Payload.Type == kind
}

func (r *codexRecord) isItem(kind string) bool {
	return r.isEvent("item_completed") && r.Payload.Item.Type == kind
}

// segmentMark follows the id in the name of each further file of a thread that Codex has split.
const segmentMark = "_"

// Files implements Store.
func (s Codex) Files() (map[string][]string, error) {
	files := map[string][]string{}
	for _, folder := range []string{"sessions", "archived_sessions"} {
		dir := filepath.Join(string(s), folder)
		err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			name, ok := strings.CutSuffix(entry.Name(), ".jsonl")
			name, _, _ = strings.Cut(name, segmentMark)
			if id := name[max(0, len(name)-idLength):]; ok && strings.HasPrefix(name, "rollout-") && IsID(id) {
				files[id] = append(files[id], filepath.Join(dir, path))
			}
			return nil
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
	}
	return files, nil
}

// Dir implements Store.
func (Codex) Dir(c Conversation) (string, error) {
	const firstLine = 1
	meta, err := search(forward, c.Path, firstLine, c.ID, func(r *codexRecord) bool {
		return r.Type == "session_meta" && r.Payload.ID == c.ID
	})
	if err != nil {
		return "", err
	}
	if meta == nil {
		return "", fmt.Errorf("%s does not open with the header of conversation %s", c.Path, c.ID)
	}
	return meta.Payload.Cwd, nil
}

// Title implements Store.
func (s Codex) Title(c Conversation) string {
	type entry struct {
		ID   string
		Name string `json:"thread_name"`
	}
	index := filepath.Join(string(s), "session_index.jsonl")
	if named, _ := search(backward, index, wholeFile, c.ID, func(e *entry) bool { return e.ID == c.ID && e.Name != "" }); named != nil {
		return named.Name
	}
	typed := func(r *codexRecord) bool { return r.isItem("UserMessage") }
	if record, _ := search(forward, c.Path, titleScanBytes, "UserMessage", typed); record != nil {
		return record.Payload.Item.Content.String()
	}
	return ""
}

// IsOpen implements Store. The lock file outlives a killed Codex; the lock does not.
func (s Codex) IsOpen(id string) (bool, error) {
	open, err := held(filepath.Join(string(s), "thread-writer-locks", id+".lock"))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return open, err
}

// Holds implements Store.
func (Codex) Holds(c Conversation, nonce string) (bool, error) {
	record, err := search(backward, c.Path, wholeFile, nonce, func(r *codexRecord) bool {
		return r.isUserInput() && strings.Contains(r.Payload.Content.String(), nonce)
	})
	return record != nil, err
}

// InActiveBranch implements Store. A rollout has one branch.
func (s Codex) InActiveBranch(c Conversation, nonce string) (bool, error) { return s.Holds(c, nonce) }

// Settings returns the settings that the conversation's next turn would use. They can change between turns.
func (Codex) Settings(c Conversation) (Settings, error) {
	var settings Settings
	err := backward(c.Path, wholeFile, func(line []byte) bool {
		var r codexRecord
		if !bytes.Contains(line, []byte("turn_context")) && !bytes.Contains(line, []byte("thread_settings")) ||
			json.Unmarshal(line, &r) != nil {
			return true
		}
		switch {
		case r.Type == "turn_context":
			settings = r.Payload.Settings
		case r.isEvent("thread_settings_applied") && r.Payload.ThreadSettings != nil:
			settings = *r.Payload.ThreadSettings
		default:
			return true
		}
		return false
	})
	return settings, err
}
