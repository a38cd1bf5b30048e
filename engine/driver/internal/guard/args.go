package guard

import (
	"slices"
	"strings"

	"palabre/engine/driver/internal/call"
	"palabre/engine/driver/internal/grant"
	"palabre/engine/internal/bans"
)

// A risk lists flags that can undo read-only. If unless is set, only values outside it are risky.
// If when is set, only a value that contains one of those words is risky.
type risk struct{ flags, unless, when string }

var risks = map[string][]risk{
	"claude": {
		{flags: "--dangerously-skip-permissions --allow-dangerously-skip-permissions --mcp-config --plugin-dir --plugin-url --agent --agents"},
		{flags: "--permission-mode", unless: "default dontAsk plan manual"},
		{flags: "--tools --allowedTools --allowed-tools", unless: "Read Glob Grep"},
		{flags: "--setting-sources", unless: "user"},
	},
	"codex": {
		{flags: "--full-auto --yolo --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust --approve-for-me --add-dir --trust"},
		{flags: "--sandbox -s", unless: "read-only"},
		{flags: "--enable", when: "hooks plugins apps memories"},
		{flags: "--config -c", when: "workspace-write danger-full-access permissions approvals_reviewer on-request mcp_servers notify hooks plugins apps"},
	},
	"opencode": {
		{flags: "--agent --auto --yolo --dangerously-skip-permissions --attach --dir --cwd --command"},
	},
	"gemini": {
		{flags: "--yolo -y --allowed-tools --admin-policy --policy --allowed-mcp-server-names"},
		{flags: "--approval-mode", unless: "default"},
		{flags: "--extensions -e", unless: "none"},
	},
}

func (r risk) riskyValue(value string) bool {
	if r.when != "" {
		return slices.ContainsFunc(strings.Fields(r.when), func(word string) bool { return strings.Contains(value, word) })
	}
	words := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
	return r.unless == "" || slices.ContainsFunc(words, func(word string) bool {
		tool, _, _ := strings.Cut(word, "(")
		return !slices.Contains(strings.Fields(r.unless), tool)
	})
}

// RiskyArgs warns of the agent's own args that can let the given CLI do more than read.
func RiskyArgs(c *call.Call, cli string) []string {
	var found []string
	for _, r := range risks[cli] {
		for flag := range strings.FieldsSeq(r.flags) {
			for _, value := range bans.FlagValues(c.Config.Args, flag) {
				if r.unless+r.when == "" {
					found = append(found, flag)
				} else if r.riskyValue(value) {
					// What follows = in a setting may be a secret.
					name, _, _ := strings.Cut(value, "=")
					found = append(found, flag+" "+name)
				}
			}
		}
	}
	if found == nil {
		return nil
	}
	return []string{c.Sentence("may not be read-only, since its args hold %s; remove that unless you mean it to write or run programs", strings.Join(found, " and "))}
}

// CheckFolderArgs refuses a call that may write when the agent's own args hold one of the flags, which give it another folder.
func CheckFolderArgs(c *call.Call, flags ...string) error {
	for _, flag := range flags {
		if grant.Writes(c) && bans.FlagValues(c.Config.Args, flag) != nil {
			return c.Refuse("could write outside its workspace, since its args hold %s; remove that, or seat an agent without it", flag)
		}
	}
	return nil
}
