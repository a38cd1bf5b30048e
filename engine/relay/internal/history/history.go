// Package history reads what Claude Code and Codex store about their conversations.
//
// Neither format is a public schema, so whatever cannot be read for sure is an error, never a guess.
// Histories reach hundreds of megabytes; nothing here holds more than one line of one.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Store is the folder in which one CLI keeps its conversations.
type Store interface {
	// Files returns the history files, by conversation id.
	Files() (map[string][]string, error)
	// Dir returns the working directory of a conversation.
	Dir(Conversation) (string, error)
	// Title returns the name of a conversation, or else its first message.
	Title(Conversation) string
	// IsOpen reports whether a process is attached to a conversation. An error means that this is unknown.
	IsOpen(id string) (bool, error)
	// Holds reports whether a message from the user holds the nonce.
	Holds(c Conversation, nonce string) (bool, error)
	// InActiveBranch reports whether the conversation continues from the message that holds the nonce.
	InActiveBranch(c Conversation, nonce string) (bool, error)
}

// A Conversation is an id and its history file.
type Conversation struct{ ID, Path string }

// Find returns the conversation with that id, which must have exactly one history.
func Find(s Store, id string) (Conversation, error) {
	files, err := s.Files()
	if err != nil {
		return Conversation{}, err
	}
	// The first file of a split history has old settings, and never gets the message.
	if slices.ContainsFunc(files[id], func(path string) bool { return strings.Contains(filepath.Base(path), id+segmentMark) }) {
		return Conversation{}, fmt.Errorf("the history of conversation %s is split over several files, and following those is a Palabre feature "+
			"that is not in this program; send the message in Codex itself, or choose another conversation", id)
	}
	switch paths := files[id]; len(paths) {
	case 0:
		return Conversation{}, fmt.Errorf("no conversation %s in %v", id, s)
	case 1:
		return Conversation{ID: id, Path: paths[0]}, nil
	default:
		return Conversation{}, fmt.Errorf("conversation %s has %d histories, and only one can be right: %s",
			id, len(paths), strings.Join(paths, ", "))
	}
}

// IsID reports whether s is a UUID in lower case.
func IsID(s string) bool {
	if len(s) != idLength {
		return false
	}
	for i, c := range []byte(s) {
		if i == 8 || i == 13 || i == 18 || i == 23 {
			if c != '-' {
				return false
			}
		} else if strings.IndexByte("0123456789abcdef", c) < 0 {
			return false
		}
	}
	return true
}

const idLength = 36

// ErrClaimed reports that another relay is speaking to the conversation.
var ErrClaimed = errors.New("another relay is speaking to it")

// Claim keeps other relays out of a conversation until release is called or this process ends.
// The CLIs' own locks and registrations appear too late for that, and Codex's lock ends before its settings are restored.
func (c Conversation) Claim() (release func(), err error) {
	file, err := os.Open(c.Path)
	if err != nil {
		return nil, err
	}
	if !claim(file) {
		file.Close()
		return nil, ErrClaimed
	}
	return func() { file.Close() }, nil
}

// root returns the folder that a variable names, or else the default one in the home directory.
func root(variable, fallback string) string {
	dir := os.Getenv(variable)
	if dir == "" {
		home, _ := os.UserHomeDir() // without one, no conversation is found
		dir = filepath.Join(home, fallback)
	}
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}

// content is the text blocks of a message, which both CLIs store as a string or as a list of blocks.
type content []string

func (c *content) UnmarshalJSON(data []byte) error {
	var whole string
	if json.Unmarshal(data, &whole) == nil {
		*c = content{whole}
		return nil
	}
	var blocks []struct{ Text string }
	if json.Unmarshal(data, &blocks) == nil { // any other shape holds no text
		for _, block := range blocks {
			*c = append(*c, block.Text)
		}
	}
	return nil
}

func (c content) String() string { return strings.Join(c, "") }
