package engine

import (
	"encoding/json"
	"strings"
	"time"
)

// Options fill a mode in. For each input and seat, Options come first, then the preset,
// then Defaults, then the mode's own default.
type Options struct {
	Inputs map[string]any
	Seats  map[string][]Pick
	Preset *Preset
	// Defaults looks up the keys that inputs and seats name under `config`. It may be nil.
	Defaults func(key string) (value json.RawMessage, found bool)
	// Agents are all the agents that a seat or the mode may name.
	Agents []Agent
	// Roles adds roles, each with its instruction. Those of the mode and of the preset win over them.
	Roles map[string]string
	// Fallbacks lists, by an agent's name, who takes its calls while it is out of quota, signed out or unavailable.
	Fallbacks map[string][]Pick
	Files     []File
	Budget    Budget
	Session   Session
}

// A Pick puts an agent in a seat. Without Agent, it gives its Model and Role to whoever sits there.
type Pick struct{ Agent, Model, Role string }

// An Agent is someone to ask.
type Agent struct {
	Name string `json:"name"`
	Role string `json:"role"`
	// Type is shown to clients; the Host chooses the driver.
	Type string `json:"type"`
	// Model replaces the agent's own when it is not empty.
	Model string `json:"model,omitempty"`
}

// Label names the agent with its model: "name", or "name:model".
func (a Agent) Label() string { return strings.TrimSuffix(a.Name+":"+a.Model, ":") }

// A File is context for the agents.
type File struct {
	Path    string `json:"path"`
	Size    int    `json:"size"`
	Content string `json:"content"`
}

// A Budget is checked before each agent call. A zero field leaves the preset's or the mode's bound in place.
type Budget struct {
	Calls  int `json:"calls,omitempty"`
	Tokens int `json:"tokens,omitempty"`
	// Duration counts the time that the run is at work, not the time that it waits or is stored.
	Duration time.Duration `json:"durationNs,omitempty"`
	// Cost is in US dollars.
	Cost float64 `json:"costUsd,omitempty"`
}

// A Session holds the facts about a run that modes read as `session`. Any may be left empty.
type Session struct {
	ID string `json:"id"`
	// StartedAt is in the user's time zone. Zero means the moment of planning.
	StartedAt time.Time `json:"startedAt"`
	TimeZone  string    `json:"timeZone"`
	// Dir is where agents and programs work.
	Dir string `json:"cwd"`
	// Language is a tag such as "fr", which chooses among messages; LanguageName is its English name, for prompts.
	Language     string `json:"language"`
	LanguageName string `json:"languageName"`

	Version       string `json:"version,omitempty"`
	Client        string `json:"client,omitempty"`
	ClientVersion string `json:"clientVersion,omitempty"`
	PullModels    bool   `json:"pullModels,omitempty"`
	// Config is the path of the config that defined the agents, kept for whoever resumes the run.
	Config string `json:"config,omitempty"`
}
