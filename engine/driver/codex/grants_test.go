//go:build linux

package codex

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"palabre/engine/driver"
	"palabre/engine/driver/internal/standin"
)

var succeeded = standin.Outcome{Progress: "Done.", Reply: driver.Reply{Text: "Done."}}

// hasConfig is the app server's answer.
func hasConfig(config string) standin.Take {
	return standin.Take{Serves: true, Stdout: []byte(`{"id":1,"result":{"userAgent":"palabre/0.177.3 (x)"}}` + "\n" + `{"id":2,"result":{"config":` + config + "}}\n")}
}

func TestProfileWritesOnlyInTheCopy(t *testing.T) {
	req := standin.InWorkspace(t, driver.Grants{Shell: true})
	root, origin := req.Workspace.Root, req.Workspace.Origin
	standin.Write(t, filepath.Join(root, ".codex", "config.toml"), "")
	cfg, starts := standin.Replay(t, driver.Config{}, standin.Prints("net:[1]", 0), hasConfig(`{"default_permissions":"mine","permissions":{"mine":{"extends":":workspace",`+
		`"filesystem":{"/elsewhere":"write","`+origin+`/docs":"read",":workspace_roots":{".":"read",".env":"deny"}}}}}`), standin.Prints(done, 0))
	standin.Ask(t, New, cfg, req).Want(t, succeeded)
	if dir := starts()[1].Dir; dir != origin {
		t.Errorf("the config was read in %s", dir)
	}
	standin.WantParts(t, starts()[2].Line(), root+"'='write'", req.Workspace.Cache+"'='write'", root+"/.git'='read'", root+"/app/docs'='read'",
		"':workspace_roots'={'.env'='deny'}", origin+"/.env'='deny'", "!elsewhere", " --enable network_proxy ", " web_search=disabled ",
		root+"'={'trust_level'='untrusted'}", "'TMPDIR'='"+req.Workspace.Cache)
}

func TestNetworkStaysOffUnlessTheProxyIsolatesIt(t *testing.T) {
	own, err := os.Readlink("/proc/self/ns/net")
	if err != nil {
		t.Skip(err)
	}
	cfg, starts := standin.Replay(t, driver.Config{}, standin.Prints(own, 0), standin.Prints("", 0), hasConfig("{}"), standin.Prints(done, 0))
	standin.Ask(t, New, cfg, standin.InWorkspace(t, driver.Grants{Shell: true})).Want(t, succeeded)
	standin.WantParts(t, starts()[3].Line(), "'='write'", "!network")
}

func TestWithoutASandbox(t *testing.T) {
	broken := standin.Complains("no namespaces", 1)
	cfg, _ := standin.Replay(t, driver.Config{UnconfinedShell: true}, broken, broken)
	standin.Ask(t, New, cfg, standin.InWorkspace(t, driver.Grants{Edit: true})).
		Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "cannot be given edit"})

	cfg, _ = standin.Replay(t, driver.Config{UnconfinedShell: true}, broken, broken, hasConfig(`{"default_permissions":"mine","permissions":{"mine":{}}}`))
	standin.Ask(t, New, cfg, standin.InWorkspace(t, driver.Grants{Shell: true})).
		Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "would lose the bans of your permission profile"})
}

func TestAProjectsRulesAreNotLostInAWorkspace(t *testing.T) {
	const rule = `prefix_rule(pattern=["rm"], decision="forbidden")`
	req, own := standin.InWorkspace(t, driver.Grants{}), t.TempDir()
	standin.Write(t, filepath.Join(req.Workspace.Origin, ".codex", "rules", "team.rules"), rule)
	cfg, starts := standin.Replay(t, driver.Config{Env: []string{"CODEX_HOME=" + own}}, hasConfig("{}"), standin.Prints(done, 0))
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "copy that file into " + own})

	standin.Write(t, filepath.Join(own, "rules", "team.rules"), rule)
	standin.Ask(t, New, cfg, req).Want(t, succeeded)
	standin.WantParts(t, starts()[1].Line(), "!--ignore-rules", "!'write'")
}

func TestWebSearchThatTheUserSwitchedOffStaysOff(t *testing.T) {
	req := project(t, `web_search = "disabled"`)
	req.Allow.Web = true
	cfg, _ := standin.Replay(t, driver.Config{}, hasConfig(`{"web_search":"disabled"}`))
	standin.Ask(t, New, cfg, req).Want(t, standin.Outcome{Kind: driver.KindSpawnFailed, Message: "cannot be given web"})
}

func TestHeadersGoInVariablesThatCommandsLack(t *testing.T) {
	req := project(t, "")
	req.Allow.MCP = []string{"notes"}
	cfg, starts := standin.Replay(t, driver.Config{
		MCPServers: map[string]driver.MCPServer{"notes": {URL: "http://notes.test", Headers: map[string]string{"X-Key": "hunter2"}}},
	}, standin.Prints(done, 0))
	standin.Ask(t, New, cfg, req).Want(t, succeeded)
	standin.WantParts(t, starts()[0].Line(), "{'X-Key'='PALABRE_MCP_0_0'}", "set={'PALABRE_MCP_0_0'=''}", "!hunter2")
	standin.WantParts(t, strings.Join(starts()[0].Env, " "), "PALABRE_MCP_0_0=hunter2")
}
