package relay

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/relay/internal/history"
	"palabre/engine/text"
)

// A Conversation is one that a Request can name.
type Conversation struct {
	// Ref is the value for Request.To.
	Ref       string    `json:"ref"`
	Provider  string    `json:"provider"`
	Title     string    `json:"title"`
	Dir       string    `json:"cwd"`
	UpdatedAt time.Time `json:"updatedAt"`
	Open      Fact      `json:"open"`
}

const maxTitle = 80

// List returns the latest conversations of Claude Code and Codex, newest first. Only those are opened.
// Each Ref names the agent that runs its CLI, or the CLI itself when no agent does. With an error, the list is partial.
func List(agents []driver.Config, limit int) ([]Conversation, error) {
	type stored struct {
		history.Conversation
		provider provider
		updated  time.Time
	}
	var all []stored
	var problems error
	for _, p := range providers() {
		files, err := p.store().Files()
		problems = errors.Join(problems, err)
		for id, paths := range files {
			if info, err := os.Stat(paths[0]); err == nil {
				all = append(all, stored{history.Conversation{ID: id, Path: paths[0]}, p, info.ModTime()})
			}
		}
	}
	slices.SortFunc(all, func(a, b stored) int { return cmp.Or(b.updated.Compare(a.updated), cmp.Compare(a.ID, b.ID)) })

	list := []Conversation{}
	for _, c := range all {
		if len(list) == limit {
			break
		}
		store := c.provider.store()
		if dir, _ := store.Dir(c.Conversation); dir != "" { // else nothing was ever said in it
			list = append(list, Conversation{
				Ref: Ref{agentOf(c.provider, agents), c.ID}.String(), Provider: c.provider.name(), Title: headline(store.Title(c.Conversation)),
				Dir: dir, UpdatedAt: c.updated.UTC().Truncate(time.Millisecond), Open: factOf(store.IsOpen(c.ID)),
			})
		}
	}
	return list, problems
}

func agentOf(p provider, agents []driver.Config) string {
	var first string
	for _, agent := range agents {
		if own := providerOf(agent); own != nil && own.name() == p.name() && (first == "" || agent.Name == p.name()) {
			first = agent.Name
		}
	}
	return cmp.Or(first, p.name())
}

func headline(s string) string {
	line := []rune(strings.Join(strings.Fields(text.Clean(s)), " "))
	if len(line) > maxTitle {
		return string(line[:maxTitle-1]) + "…"
	}
	return string(line)
}
