package config

import (
	"fmt"
	"testing"

	"palabre/engine/driver"
)

func TestServers(t *testing.T) {
	file := File{Data: []byte(`{"agents": {"a": {"type": "claude", "role": "critic", "unconfinedShell": true}},
"mcpServers": {
"local": {"type": "stdio", "command": "npx", "args": ["notes"], "env": {"TOKEN": "${TOKEN}"}},
"remote": {"type": "http", "url": "https://example.com/mcp", "header": {}},
"a.b": {"command": "x"},
"both": {"command": "x", "url": "https://example.com"},
"none": {},
"bare": {"url": "example.com"},
"odd": {"command": "x", "env": {"A B": ""}},
"secret": {"command": "x", "env": {"TOKEN": "hunter2", "PORT": 1}},
"text": "npx"}}`)}
	var got []string
	for _, p := range file.Check() {
		got = append(got, fmt.Sprintf("%d:%d %s %s", p.Line, p.Column, p.Severity, p.Message))
	}
	same(t, got, []string{
		`4:72 warning mcpServers.remote.header is not a setting, so it has no effect`,
		`5:8 error mcpServers.a.b has a name that agents cannot use`,
		`6:33 error mcpServers.both.url cannot go with a command`,
		`7:9 error mcpServers.none.command is missing`,
		`8:17 error mcpServers.bare.url is not an address`,
		`9:40 error mcpServers.odd.env.A B is not the name of a variable`,
		`10:64 error mcpServers.secret.env.PORT cannot be 1`,
		`11:9 error mcpServers.text cannot be "npx"`,
	})

	c, err := file.Parse()
	same(t, err, nil)
	agent, err := c.Resolve(t.Context(), "a", Overrides{})
	same(t, err, nil)
	same(t, agent.UnconfinedShell, true)
	same(t, agent.MCPServers, map[string]driver.MCPServer{
		"local":  {Command: "npx", Args: []string{"notes"}, Env: map[string]string{"TOKEN": "${TOKEN}"}},
		"remote": {URL: "https://example.com/mcp"},
	})
}
