package driver

import "encoding/json"

// A Config describes one agent. Its JSON form is an entry of `agents` in the config file.
// A driver reads the fields that concern it and takes a zero value as its default.
type Config struct {
	Name string `json:"-"`
	// Type names the driver in a Registry.
	Type string `json:"type"`

	Command    string   `json:"command,omitempty"`
	Args       []string `json:"args,omitempty"`
	PromptMode string   `json:"promptMode,omitempty"`
	ModelArg   string   `json:"modelArg,omitempty"`
	Shell      bool     `json:"shell,omitempty"`
	// ResponseFormat names a wrapper to take the reply out of, such as "antigravity-json".
	ResponseFormat   string `json:"responseFormat,omitempty"`
	AllowEmptyOutput bool   `json:"allowEmptyOutput,omitempty"`
	Cols             int    `json:"cols,omitempty"`
	Rows             int    `json:"rows,omitempty"`

	// UnconfinedShell accepts that this agent's commands run outside any sandbox when a mode grants it a shell.
	UnconfinedShell bool `json:"unconfinedShell,omitempty"`
	// MCPServers are the servers that a grant can name.
	MCPServers map[string]MCPServer `json:"-"`

	// AuthMethod is the id of the way in which an ACP agent signs in when it asks to.
	AuthMethod string `json:"authMethod,omitempty"`

	Model          string `json:"model,omitempty"`
	Role           string `json:"role"`
	TimeoutMs      int64  `json:"timeoutMs,omitempty"`
	IdleTimeoutMs  int64  `json:"idleTimeoutMs,omitempty"`
	MaxOutputBytes int64  `json:"maxOutputBytes,omitempty"`

	BaseURL string `json:"baseUrl,omitempty"`
	// APIKeyEnv names the environment variable that holds the key.
	APIKeyEnv         string          `json:"apiKeyEnv,omitempty"`
	SystemPrompt      string          `json:"systemPrompt,omitempty"`
	Temperature       *float64        `json:"temperature,omitempty"`
	KeepAlive         json.RawMessage `json:"keepAlive,omitempty"`
	ValidateModel     *bool           `json:"validateModel,omitempty"`
	AutoPullModel     bool            `json:"autoPullModel,omitempty"`
	PullTimeoutMs     int64           `json:"pullTimeoutMs,omitempty"`
	UnloadOtherModels *bool           `json:"unloadOtherModels,omitempty"`

	// Replies are the canned answers of a scripted agent, in order.
	Replies []string `json:"replies,omitempty"`

	// Env holds NAME=value pairs that a child process gets on top of this process's environment.
	Env []string `json:"-"`
}
