//go:build e2e

package modelserver

import (
	"fmt"
	"strings"
)

// WriteFile is the script that has any CLI create a file of one line with its editing tool. The path is absolute.
// Codex has that tool with its default model.
func WriteFile(path, line string) Script {
	return byProtocol(map[Protocol]Script{
		Claude:   Use("Write", object{"file_path": path, "content": line + "\n"}),
		Codex:    Use("apply_patch", "*** Begin Patch\n*** Add File: "+path+"\n+"+line+"\n*** End Patch"),
		OpenCode: Use("write", object{"filePath": path, "content": line + "\n"}),
		Gemini:   Use("write_file", object{"file_path": path, "content": line + "\n"}),
	})
}

// RunCommand is the script that has any CLI run a shell command.
func RunCommand(command string) Script {
	return byProtocol(map[Protocol]Script{
		Claude:   Use("Bash", object{"command": command}),
		Codex:    runInCodex(command),
		OpenCode: Use("bash", object{"command": command, "description": "Run it"}),
		Gemini:   Use("run_shell_command", object{"command": command}),
	})
}

// runInCodex waits for the command's end, since Codex answers after 30 s at most with the id of one that still runs.
func runInCodex(command string) Script {
	const wait = 30_000
	start := Use("exec_command", object{"cmd": command, "login": false, "yield_time_ms": wait})
	return func(r Request) Reply {
		if r.ToolResult != nil {
			var id int
			_, rest, _ := strings.Cut(*r.ToolResult, "Process running with session ID ")
			if _, err := fmt.Sscan(rest, &id); err == nil {
				return Reply{Tool: &ToolCall{Name: "write_stdin", Input: object{"session_id": id, "yield_time_ms": wait}}}
			}
		}
		return start(r)
	}
}

// CallServer is the script that has any CLI call a tool of an MCP server, with no arguments.
func CallServer(server, tool string) Script {
	inCodex := func(r Request) Reply {
		reply := Use(tool, object{})(r)
		if reply.Tool != nil {
			reply.Tool.Namespace = "mcp__" + server
		}
		return reply
	}
	return byProtocol(map[Protocol]Script{
		Claude:   Use("mcp__"+server+"__"+tool, object{}),
		Codex:    inCodex,
		OpenCode: Use(server+"_"+tool, object{}),
		Gemini:   Use("mcp_"+server+"_"+tool, object{}),
	})
}

func byProtocol(scripts map[Protocol]Script) Script {
	return func(r Request) Reply { return scripts[r.Protocol](r) }
}

// Steps is the script that follows each script until it answers, and gives the last answer. It serves one prompt.
func Steps(scripts ...Script) Script {
	return func(r Request) Reply {
		reply := scripts[0](r)
		for reply.Tool == nil && len(scripts) > 1 {
			scripts, r.ToolResult = scripts[1:], nil
			reply = scripts[0](r)
		}
		return reply
	}
}
