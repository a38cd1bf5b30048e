package ollama

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/fault"
)

// A Model is one that a server offers.
type Model struct {
	Name string
	// LocalChat is false for a model that runs in a cloud, and for one that only embeds text.
	LocalChat bool
}

// List returns the models of the server at the agent's BaseURL, sorted by name. It gives up after 2 s or 1 MiB.
func List(ctx context.Context, agent driver.Config) ([]Model, error) {
	agent.Name, agent.MaxOutputBytes = "palabre", 1<<20
	s := session{call.New(agent, driver.Request{})}
	if err := s.LoadKey(); err != nil {
		return nil, err
	}
	ctx, cancel := s.withShortTimeout(ctx, 2*time.Second)
	defer cancel()
	entries, err := s.list(ctx, "/api/tags")
	var models []Model
	for _, e := range entries {
		models = append(models, Model{e.Name, !e.remote() && e.chats()})
	}
	return models, err
}

// Models is List for the names alone, and a server that needs no key.
func Models(ctx context.Context, baseURL string) ([]string, error) {
	models, err := List(ctx, driver.Config{BaseURL: baseURL})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(models))
	for i, model := range models {
		names[i] = model.Name
	}
	return names, nil
}

// An entry is a model as /api/tags or /api/ps gives it.
type entry struct {
	Name, Model  string
	RemoteHost   string `json:"remote_host"`
	Capabilities []string
	Details      struct{ Family string }
	// Window is the context size of a loaded model.
	Window int `json:"context_length"`
}

// chats reports whether the model can chat. For a server too old to list capabilities, it guesses from the name and the family.
func (e entry) chats() bool {
	if len(e.Capabilities) > 0 {
		return slices.Contains(e.Capabilities, "completion") && !slices.Contains(e.Capabilities, "embedding")
	}
	about := strings.ToLower(e.Name + " " + e.Details.Family)
	return !slices.ContainsFunc([]string{"embed", "bert", "minilm", "bge-", "rerank"}, func(word string) bool { return strings.Contains(about, word) })
}

// remote is true for a model whose requests Ollama passes on to a cloud.
func (e entry) remote() bool {
	return e.RemoteHost != "" || strings.HasSuffix(fullName(e.Name), ":cloud") || strings.HasSuffix(fullName(e.Name), "-cloud")
}

// list returns the entries of /api/tags or /api/ps, sorted by name.
func (s session) list(ctx context.Context, path string) ([]entry, error) {
	var listing struct{ Models []entry }
	if err := s.fetch(ctx, path, nil, &listing); err != nil {
		return nil, err
	}
	for i, e := range listing.Models {
		listing.Models[i].Name = fault.Quote(cmp.Or(e.Name, e.Model))
	}
	entries := slices.DeleteFunc(listing.Models, func(e entry) bool { return e.Name == "" })
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.Name, b.Name) })
	return entries, nil
}
