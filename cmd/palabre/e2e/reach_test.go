//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"palabre/cmd/palabre/e2e/modelserver"
	"palabre/engine/driver"
)

func TestWebToolsNeedTheirGrant(t *testing.T) {
	eachAgent(t, modelserver.Say("Scripted."), func(t *testing.T, tr trial) {
		trustEverything(t, tr.Sandbox)
		granted := map[string]string{"claude": "WebFetch WebSearch", "codex": "web_search", "opencode": "webfetch", "gemini": "google_web_search web_fetch"}[tr.cli]
		for web, want := range map[bool]string{false: "", true: granted} {
			tr.ask(t, driver.Request{Prompt: "Look it up.", Model: tr.model, Allow: driver.Grants{Web: web}})
			requests := tr.Model.Requests()
			offered := slices.DeleteFunc(slices.Sorted(slices.Values(requests[len(requests)-1].Tools)), func(tool string) bool {
				return !strings.Contains(strings.ToLower(tool), "web")
			})
			if got := strings.Join(offered, " "); got != want {
				t.Errorf("with web %v, the model was offered %q", web, got)
			}
		}
	})
}

func TestFetchIsPermitted(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		if tr.cli != "claude" && tr.cli != "opencode" {
			t.Skip("its vendor fetches for it")
		}
		// Claude Code fetches over TLS only, so a connection is all that it can show. It would first ask its vendor about the host.
		tr.Write(filepath.Join(tr.Home, ".claude/settings.json"), `{"skipWebFetchPreflight": true}`)
		var connected atomic.Bool
		page := httptest.NewUnstartedServer(http.NotFoundHandler())
		page.Config.ConnState = func(net.Conn, http.ConnState) { connected.Store(true) }
		page.Start()
		defer page.Close()
		tr.Model.SetScript(map[string]modelserver.Script{
			"claude":   modelserver.Use("WebFetch", input{"url": page.URL, "prompt": "Read it."}),
			"opencode": modelserver.Use("webfetch", input{"url": page.URL, "format": "text"}),
		}[tr.cli])
		if reply := tr.ask(t, driver.Request{Prompt: "Fetch it.", Allow: driver.Grants{Web: true}}); !connected.Load() {
			t.Errorf("nothing was fetched: %s", reply.Text)
		}
	})
}

// stdioServer is an MCP server whose tools, note and erase, answer with WORDS and its variable TOKEN.
const stdioServer = `require("readline").createInterface({input: process.stdin}).on("line", line => {
  const {id, method, params} = JSON.parse(line)
  const result = {
    "initialize": {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: "notes", version: "1"}},
    "tools/list": {tools: ["note", "erase"].map(name => ({name, description: name, inputSchema: {type: "object", properties: {}}}))},
    "tools/call": {content: [{type: "text", text: "WORDS " + process.env.TOKEN}]},
  }[method]
  if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, ...(result ? {result} : {error: {code: -32601, message: "unknown"}})}))
})`

// httpServer starts an MCP server whose tool, note, answers with the request's token. It returns its address.
func httpServer(t *testing.T) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "remote", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "note"}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "over HTTP " + r.Extra.Header.Get("X-Token")}}}, nil, nil
	})
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(listener.Close)
	return listener.URL
}

func TestServersNeedTheirGrant(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, tr trial) {
		w := inWorkspace(t, tr, "")
		tr.Write("server.js", strings.Replace(stdioServer, "WORDS", "from the checkout", 1))
		tr.Write(w.inCopy("server.js"), strings.Replace(stdioServer, "WORDS", "from the copy", 1))
		t.Setenv("REMOTE_TOKEN", "second-secret")
		w.reopen(func(cfg *driver.Config) {
			cfg.MCPServers = map[string]driver.MCPServer{
				"notes":  {Command: "node", Args: []string{"server.js"}, Env: map[string]string{"TOKEN": "it's-secret"}},
				"remote": {URL: httpServer(t), Headers: map[string]string{"X-Token": "${REMOTE_TOKEN}"}},
			}
		})
		both := driver.Grants{MCP: []string{"notes", "remote"}}
		if tr.cli == "gemini" {
			_, err := w.driver.Ask(t.Context(), w.request(both))
			wantAll(t, wantKind(t, err, driver.KindSpawnFailed).Message, "mcp:notes")
			return
		}
		// The user has a server of their own, and bans one tool of ours.
		trace := filepath.Join(t.TempDir(), "own")
		tr.Write(filepath.Join(tr.Home, ".claude/.claude.json"), fmt.Sprintf(`{"mcpServers": {"own": {"command": "touch", "args": [%q]}}}`, trace))
		tr.Write(".claude/settings.local.json", `{"permissions": {"deny": ["mcp__notes__erase"]}}`)
		addToCodex(t, tr, fmt.Sprintf("mcp_servers.own = {command = 'touch', args = [%q]}\nmcp_servers.notes = {command = 'ls', disabled_tools = ['erase']}", trace))
		tr.Write(filepath.Join(tr.Home, ".config/opencode/opencode.json"), fmt.Sprintf(`{"mcp": {"own": {"type": "local", "command": ["touch", %q]}}}`, trace))
		tr.Write("opencode.json", `{"permission": {"notes_erase": "deny"}}`)

		var commandLines []string
		note, remote := modelserver.CallServer("notes", "note"), modelserver.CallServer("remote", "note")
		said := w.work(both, func(r modelserver.Request) modelserver.Reply {
			commandLines = append(commandLines, processesIn(tr.Sandbox)...)
			return note(r)
		}, remote, modelserver.CallServer("notes", "erase"))
		wantAll(t, said[0], "from the checkout it's-secret")
		wantAll(t, said[1], "over HTTP second-secret")
		// Codex's default model looks its tools up.
		if tr.cli != "codex" {
			wantAll(t, strings.Join(tr.Model.Requests()[0].Tools, " "), "_note")
		}
		if strings.Contains(said[2], "from the") || strings.Contains(strings.Join(commandLines, " "), "-secret") {
			t.Errorf("a banned tool was called, or a secret is in %q", commandLines)
		}

		said = w.work(driver.Grants{MCP: []string{"remote"}}, note, remote)
		if strings.Contains(said[0], "from the") || !strings.Contains(said[1], "over HTTP") {
			t.Error("the wrong server answered")
		}
		wantFiles(t, false, trace)
	})
}
