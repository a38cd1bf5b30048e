package grant

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/bans"
	"palabre/engine/internal/lazy"
	"palabre/engine/internal/paths"
)

// A Server is an MCP server as a CLI is to start it or reach it.
type Server struct {
	Name string
	driver.MCPServer
}

// Servers returns those that the call is granted.
//
// Outside Windows, a command is replaced by a private script that sets its variables and starts it in the user's checkout.
// Not every CLI can be told a server's folder, or be given its variables other than on a command line.
func Servers(c *call.Call) ([]Server, error) {
	var servers []Server
	for i, name := range slices.Compact(slices.Sorted(slices.Values(c.Request.Allow.MCP))) {
		server := expanded(c, c.Config.MCPServers[name])
		if server.Command != "" && runtime.GOOS != "windows" {
			script, err := c.ScratchFile(fmt.Sprintf("server-%d.sh", i), launcher(server, paths.Real(c.AtOrigin().Dir)))
			if err != nil {
				return nil, err
			}
			server = driver.MCPServer{Command: "/bin/sh", Args: []string{script}}
		}
		servers = append(servers, Server{name, server})
	}
	return servers, nil
}

func launcher(server driver.MCPServer, dir string) []byte {
	script := fmt.Appendf(nil, "cd %s || exit\n", bans.ShellQuote(dir))
	for _, name := range slices.Sorted(maps.Keys(server.Env)) {
		script = fmt.Appendf(script, "export %s\n", bans.ShellQuote(name+"="+server.Env[name]))
	}
	script = append(script, "exec "+bans.ShellQuote(server.Command)...)
	for _, arg := range server.Args {
		script = append(script, " "+bans.ShellQuote(arg)...)
	}
	return append(script, '\n')
}

var reference = lazy.Regexp(`\$\{\w+\}`)

// expanded replaces each ${NAME} in the server's settings by that variable.
func expanded(c *call.Call, server driver.MCPServer) driver.MCPServer {
	expand := func(s string) string {
		return reference().ReplaceAllStringFunc(s, func(match string) string { return call.Getenv(c.Config, strings.Trim(match, "${}")) })
	}
	out := driver.MCPServer{Command: expand(server.Command), URL: expand(server.URL), Env: map[string]string{}, Headers: map[string]string{}}
	for _, arg := range server.Args {
		out.Args = append(out.Args, expand(arg))
	}
	for name, value := range server.Env {
		out.Env[name] = expand(value)
	}
	for name, value := range server.Headers {
		out.Headers[name] = expand(value)
	}
	return out
}
