package builtin

import (
	"errors"
	"os"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/standin"
)

func TestCheckGrants(t *testing.T) {
	standin.Home(t)
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	shell, unknown := driver.Grants{Shell: true}, driver.Grants{MCP: []string{"nots"}}
	for _, c := range []struct {
		kind       string
		allow      driver.Grants
		accepts    bool
		unconfined bool
		refusal    string
	}{
		{kind: "claude", allow: unknown, refusal: "a cannot be given mcp:nots, since the config's mcpServers has only docs, notes"},
		{kind: "codex", allow: unknown, refusal: "only docs, notes"},
		{kind: "acp", allow: unknown, refusal: "only docs, notes"},
		{kind: "gemini", allow: driver.Grants{MCP: []string{"notes"}}, refusal: "seat another agent"},
		{kind: "gemini", allow: driver.Grants{Edit: true, Web: true}},
		{kind: "opencode", allow: driver.Grants{Edit: true, Web: true, MCP: []string{"notes"}}, accepts: true},
		{kind: "opencode", allow: shell, refusal: "unconfinedShell"},
		{kind: "gemini", allow: shell, refusal: "unconfinedShell"},
		{kind: "acp", allow: shell, refusal: "unconfinedShell"},
		{kind: "opencode", allow: shell, accepts: true, unconfined: true},
		{kind: "acp", allow: shell, accepts: true, unconfined: true},
		{kind: "cli", allow: driver.Grants{Edit: true, Shell: true, MCP: []string{"nots"}}},
		{kind: "cli-pty", allow: shell, accepts: true, unconfined: true},
		{kind: "script", allow: shell, accepts: true},
	} {
		d, err := Registry().Open(driver.Config{
			Name: "a", Type: c.kind, Command: self, Replies: []string{"Yes."}, UnconfinedShell: c.accepts,
			MCPServers: map[string]driver.MCPServer{"notes": {Command: "notes"}, "docs": {Command: "docs"}},
		})
		if err != nil {
			t.Fatal(err)
		}
		unconfined, err := d.(driver.Granter).CheckGrants(t.Context(), driver.Request{Allow: c.allow})
		if unconfined != c.unconfined || (err != nil) != (c.refusal != "") {
			t.Fatalf("%+v: got %v and %v", c, unconfined, err)
		}
		if err == nil {
			continue
		}
		standin.WantParts(t, err.Error(), c.refusal)
		_, askErr := d.Ask(t.Context(), standin.InWorkspace(t, c.allow))
		if failed, ok := errors.AsType[*driver.Error](askErr); !ok || failed.Kind != driver.KindSpawnFailed || failed.Message != err.Error() {
			t.Errorf("%+v: Ask gave %v", c, askErr)
		}
	}
}

func TestNothingIsWrittenOutsideAWorkspace(t *testing.T) {
	for _, kind := range []string{"claude", "codex", "opencode", "gemini", "acp"} {
		standin.Ask(t, Registry()[kind], driver.Config{Command: "absent"}, driver.Request{Allow: driver.Grants{Edit: true}}).
			Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "outside a workspace"})
	}
}
