package acp

import (
	"context"
	"maps"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/driver/internal/guard"
)

func (a agent) CheckGrants(_ context.Context, req driver.Request) (unconfined bool, err error) {
	c := call.New(a.cfg, req)
	defer c.Close()
	err = checkGrants(c)
	if err == nil && req.Dir != "" {
		_, _, err = a.command(c)
	}
	return err == nil && req.Allow.Shell, err
}

func checkGrants(c *call.Call) error {
	if err := grant.Check(c, grant.NoSandbox); err != nil {
		return err
	}
	switch guard.Known(c.Config) {
	case "opencode":
		return guard.CheckOpenCodeGrants(c)
	case "gemini":
		return guard.CheckGeminiGrants(c)
	}
	return nil
}

// servers returns the granted MCP servers as the protocol writes them.
func servers(c *call.Call) ([]sdk.McpServer, error) {
	granted, err := grant.Servers(c)
	all := []sdk.McpServer{}
	for _, s := range granted {
		if s.URL != "" {
			remote := &sdk.McpServerHttpInline{Type: "http", Name: s.Name, Url: s.URL}
			for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
				remote.Headers = append(remote.Headers, sdk.HttpHeader{Name: name, Value: s.Headers[name]})
			}
			all = append(all, sdk.McpServer{Http: remote})
			continue
		}
		local := &sdk.McpServerStdio{Name: s.Name, Command: s.Command, Args: s.Args}
		for _, name := range slices.Sorted(maps.Keys(s.Env)) {
			local.Env = append(local.Env, sdk.EnvVariable{Name: name, Value: s.Env[name]})
		}
		all = append(all, sdk.McpServer{Stdio: local})
	}
	return all, err
}
