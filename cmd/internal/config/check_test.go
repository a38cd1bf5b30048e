package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
	"palabre/presets"
	"palabre/schemas"
)

func TestCheckReportsEachFaultOnce(t *testing.T) {
	const source = `{
"language": "xx", "outputdir": "o", "mine": 1,
"defaults": {"interface": "gui", "agentA": "nobody", "turns": 0, "agentB": 2, "writer": "x"},
"context": {"maxFileBytes": -1},
"relay": {"allowedTasks": ["review", "push"], "reviewRepositories": ["all"]},
"agents": {
"text": "codex",
"typo": {"type": "olama", "role": "critc"},
"bare": {"type": "cli", "promptMode": "file", "timeoutMS": 1},
"local": {"type": "ollama", "role": "critic", "baseUrl": "ftp://h", "timeoutMs": "1s"},
"mute": {"type": "script", "role": "critic"}}}`
	var got []string
	for _, p := range (File{Data: []byte(source)}).Check() {
		if p.Fix == "" {
			t.Errorf("no fix for %s", p.Message)
		}
		got = append(got, fmt.Sprintf("%d:%d %s %s", p.Line, p.Column, p.Severity, p.Message))
	}
	same(t, got, []string{
		`2:13 error language cannot be "xx"`,
		`2:32 warning outputdir is not a setting, so it has no effect`,
		`2:45 warning mine is not a setting, so it has no effect`,
		`3:27 error defaults.interface cannot be "gui"`,
		`3:44 error defaults.agentA names the unknown agent "nobody"`,
		`3:63 error defaults.turns cannot be 0`,
		`3:76 error defaults.agentB cannot be 2`,
		`4:29 error context.maxFileBytes must be positive`,
		`5:27 error relay.allowedTasks cannot be "push"`,
		`5:69 error relay.reviewRepositories cannot hold "all"`,
		`7:9 error agents.text cannot be "codex"`,
		`8:18 error agents.typo.type cannot be "olama"`,
		`8:35 error agents.typo.role cannot be "critc"`,
		`9:9 error agents.bare.role is missing`,
		`9:9 error agents.bare.command is missing`,
		`9:39 error agents.bare.promptMode cannot be "file"`,
		`9:60 warning agents.bare.timeoutMS is not a setting, so it has no effect`,
		`10:10 error agents.local.model is missing`,
		`10:58 error agents.local.baseUrl is refused: the Ollama address "ftp://h" must use http or https`,
		`10:82 error agents.local.timeoutMs cannot be "1s"`,
		`11:9 error agents.mute is refused: agent "mute" is scripted but has no replies`,
	})
}

func TestEveryUnknownKeyIsAWarning(t *testing.T) {
	const source = `{"$schema": "config.schema.json", "_comment": "mine", "defaults": {"writer": "a", "reviewAgent": "a"},
"relay": {"view": "auto"}, "context": {"exclude": []}, "mcpServers": {"notes": {"command": "notes", "disabled": true}},
"agents": {"a": {"type": "claude", "role": "critic", "tier": "primary", "//": "a note", "env": {}, "timeout": 5, "apiKey": "secret", "rule": 1},
"b": {"type": "cli", "role": "critic", "comand": "ask"}}}`
	var got []string
	for _, p := range (File{Data: []byte(source)}).Check() {
		got = append(got, fmt.Sprintf("%s %s: %s", p.Severity, strings.Join(p.path, "."), p.Fix))
	}
	const remove = "remove it, or start its name with _ to keep it as a note"
	same(t, got, []string{
		`warning defaults.reviewAgent: did you mean "reviewAgents"?`,
		"warning context.exclude: " + remove,
		"warning mcpServers.notes.disabled: " + remove,
		"warning agents.a.env: " + remove,
		`warning agents.a.timeout: did you mean "timeoutMs"?`,
		`warning agents.a.apiKey: did you mean "apiKeyEnv"?`,
		"warning agents.a.rule: " + remove,
		`error agents.b.command: rename "comand" to "command"`,
	})
}

func TestWhatInitWritesIsValid(t *testing.T) {
	data := Detection{commands: map[string]string{"gemini": "gemini", "codex": "codex"}}.Config("en").root.indented()
	same(t, len(File{Data: data}.Check()), 0)
	same(t, schemas.Validate("config", data), nil)
}

func TestTheSchemaKnowsWhatTheCodeKnows(t *testing.T) {
	type object struct {
		Properties     map[string]object
		Defs           map[string]object `json:"$defs"`
		Enum, Examples []string
	}
	var schema object
	source, _ := schemas.Source("config")
	same(t, json.Unmarshal(source, &schema), nil)
	keys := func(o object) []string { return slices.Collect(maps.Keys(o.Properties)) }
	agent := schema.Defs["agent"]
	for _, pair := range [][2][]string{
		{keys(schema), keysOf[scalars]("defaults", "agents", "relay", "context", serversKey, rolesKey)},
		{keys(schema.Defs["mcpServer"]), keysOf[driver.MCPServer]("type")},
		{keys(schema.Properties["defaults"]), keysOf[Defaults]("councilAgents", "reviewAgents")}, // the two that only modes read
		{keys(schema.Properties["relay"]), keysOf[Relay]("view")},
		{keys(schema.Properties["context"]), keysOf[Context]()},
		{keys(agent), keysOf[driver.Config]("tier", fallbackKey)},
		{agent.Properties["type"].Enum, slices.Collect(maps.Keys(builtin.Registry()))},
		{agent.Properties["role"].Examples, presets.RoleNames()},
	} {
		same(t, slices.Sorted(slices.Values(pair[0])), slices.Sorted(slices.Values(pair[1])))
	}
}

func FuzzCheck(f *testing.F) {
	for _, seed := range []string{oneAgent, `{"agents":{"":null,"":[]},"defaults":7}`, "{\"a\":\"\\u", "\xff\xfe{\x00", "tru", "-"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, p := range (File{Data: data}).Check() {
			if p.Line < 1 || p.Column < 1 || strings.TrimSpace(p.Fix) == "" {
				t.Errorf("%+v", p)
			}
		}
	})
}

func TestTheConfigsInTheDocsAreValid(t *testing.T) {
	for _, page := range []string{"config.md", "runs.md"} {
		content, err := os.ReadFile(filepath.Join("..", "..", "..", "docs", page))
		examples := regexp.MustCompile("(?s)```json\n(.*?)```").FindAllSubmatch(content, -1)
		if len(examples) == 0 {
			t.Fatalf("no example in %s: %v", page, err)
		}
		for _, example := range examples {
			if problems, err := (File{Path: page, Data: example[1]}).Check(), schemas.Validate("config", example[1]); problems != nil || err != nil {
				t.Error(problems, err)
			}
		}
	}
}
