package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"palabre/schemas"
)

func init() { commands["mcp"] = mcpCommand }

// clients holds the MCP client of each story.
var clients sync.Map

// An mcpClient talks to `palabre mcp`, whose stderr is in mcp.stderr. Progress goes to mcp.progress.
// The client breaks off at any line of stdout that is not the protocol.
type mcpClient struct {
	ts      *testscript.TestScript
	server  *exec.Cmd
	stdin   io.WriteCloser
	session *sdk.ClientSession
	begun   []begunCall
}

type begunCall struct {
	cancel context.CancelFunc
	done   chan *sdk.CallToolResult
}

// mcpCommand is a client of `palabre mcp`:
//
//	mcp start [FLAG...]     start the server
//	mcp tools               print each tool's name and input schema
//	[!] mcp call TOOL JSON  print the answer's text; ! expects a tool error
//	mcp begin TOOL JSON     call without waiting
//	[!] mcp finish          as call, for all that were begun
//	mcp cancel              cancel all that were begun
//	mcp hang-up | terminate close stdin or send SIGTERM, and expect a clean exit
//	mcp gone FILE           wait for the end of the process whose id is in FILE
func mcpCommand(ts *testscript.TestScript, mustFail bool, args []string) {
	if args[0] == "start" {
		clients.Store(ts, startClient(ts, args[1:]))
		return
	}
	stored, _ := clients.Load(ts)
	c := stored.(*mcpClient)
	switch args[0] {
	case "tools":
		for tool, err := range c.session.Tools(context.Background(), nil) {
			ts.Check(err)
			schema, err := json.Marshal(tool.InputSchema)
			ts.Check(err)
			fmt.Fprintf(ts.Stdout(), "%s %s\n", tool.Name, schema)
		}
	case "call":
		c.begin(args[1], args[2])
		c.finish(mustFail)
	case "begin":
		c.begin(args[1], args[2])
	case "finish":
		c.finish(mustFail)
	case "cancel":
		for _, call := range c.begun {
			call.cancel()
		}
		c.begun = nil
	case "hang-up":
		ts.Check(c.stdin.Close())
		ts.Check(c.server.Wait())
	case "terminate":
		ts.Check(c.server.Process.Signal(syscall.SIGTERM))
		ts.Check(c.server.Wait())
	case "gone":
		awaitExit(ts, ts.ReadFile(args[1]))
	default:
		ts.Fatalf("unknown action %s", args[0])
	}
}

func awaitExit(ts *testscript.TestScript, id string) {
	pid, err := strconv.Atoi(strings.TrimSpace(id))
	ts.Check(err)
	process, err := os.FindProcess(pid)
	ts.Check(err)
	for deadline := time.Now().Add(20 * time.Second); process.Signal(syscall.Signal(0)) == nil; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("process %d is still alive", pid)
		}
	}
}

func startClient(ts *testscript.TestScript, flags []string) *mcpClient {
	c := &mcpClient{ts: ts, server: exec.Command("palabre", append([]string{"mcp"}, flags...)...)}
	for _, name := range []string{"HOME", "USERPROFILE", "PATH", "OLLAMA_HOST", "GOCOVERDIR", "PALABRE_DEPTH"} {
		c.server.Env = append(c.server.Env, name+"="+ts.Getenv(name))
	}
	stderr, err := os.Create(ts.MkAbs("mcp.stderr"))
	ts.Check(err)
	progress, err := os.Create(ts.MkAbs("mcp.progress"))
	ts.Check(err)
	c.server.Dir, c.server.Stderr = ts.MkAbs("."), stderr
	c.stdin, err = c.server.StdinPipe()
	ts.Check(err)
	stdout, err := c.server.StdoutPipe()
	ts.Check(err)
	ts.Check(c.server.Start())
	ts.Defer(func() {
		c.stdin.Close()
		_ = c.server.Wait() // the story may have waited already
		stderr.Close()
		progress.Close()
	})
	client := sdk.NewClient(&sdk.Implementation{Name: "story"}, &sdk.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *sdk.ProgressNotificationClientRequest) {
			fmt.Fprintln(progress, req.Params.Progress, req.Params.Message)
		},
	})
	c.session, err = client.Connect(context.Background(), &sdk.IOTransport{Reader: stdout, Writer: c.stdin}, nil)
	ts.Check(err)
	return c
}

func (c *mcpClient) begin(tool, arguments string) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	c.ts.Defer(cancel)
	call := begunCall{cancel, make(chan *sdk.CallToolResult, 1)}
	params := &sdk.CallToolParams{Meta: sdk.Meta{"progressToken": len(c.begun)}, Name: tool, Arguments: json.RawMessage(arguments)}
	c.begun = append(c.begun, call)
	go func() {
		answer, _ := c.session.CallTool(ctx, params)
		call.done <- answer
	}()
}

func (c *mcpClient) finish(mustFail bool) {
	for _, call := range c.begun {
		answer := <-call.done
		if answer == nil {
			c.ts.Fatalf("the call got no answer: %s", c.ts.ReadFile("mcp.stderr"))
			return
		}
		for _, content := range answer.Content {
			fmt.Fprintln(c.ts.Stdout(), content.(*sdk.TextContent).Text)
		}
		if answer.IsError != mustFail {
			c.ts.Fatalf("isError is %v", answer.IsError)
		}
		if answer.StructuredContent != nil || !mustFail {
			structured, err := json.Marshal(answer.StructuredContent)
			c.ts.Check(err)
			c.ts.Check(schemas.Validate("mcp-result", structured))
		}
	}
	c.begun = nil
}
