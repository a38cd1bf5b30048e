// This client drives a palabre chat over NDJSON, as an editor would: it sends each of
// its arguments as a message, prints the replies as they arrive, and ends with an export.
//
//	go run ./examples/ndjson-client "What does this project do?" "Where would you start?"
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// event holds the fields that this client uses. It ignores all others, and all other types.
type event struct {
	Type, Agent, Content, Message, OutputPath string
}

type command struct {
	V       int    `json:"v"`
	Type    string `json:"type"`
	Content string `json:"content,omitempty"`
}

func main() {
	if err := chat("palabre", os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func chat(program string, messages []string, out io.Writer) error {
	palabre := exec.Command(program, "chat", "--json", "--stream")
	palabre.Env = append(os.Environ(), "PALABRE_CLIENT=ndjson-example")
	stdin, stdinErr := palabre.StdinPipe()
	stdout, stdoutErr := palabre.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, palabre.Start()); err != nil {
		return err
	}

	// Commands are handled strictly in order, so they need not wait for the replies.
	go func() {
		defer stdin.Close()
		commands := json.NewEncoder(stdin)
		for _, message := range messages {
			if commands.Encode(command{V: 1, Type: "chat-send", Content: message}) != nil {
				return // palabre has ended, and its events say why
			}
		}
		_ = commands.Encode(command{V: 1, Type: "chat-end"})
	}()

	for events := json.NewDecoder(stdout); ; {
		var e event
		if events.Decode(&e) != nil {
			// The exit code decides: done comes after a failure too.
			return palabre.Wait()
		}
		switch e.Type {
		case "thinking-start":
			fmt.Fprintf(out, "%s: ", e.Agent)
		case "delta":
			fmt.Fprint(out, e.Content)
		case "thinking-end":
			fmt.Fprintln(out)
		case "notice", "warning", "error":
			fmt.Fprintf(out, "[%s] %s\n", e.Type, e.Message)
		case "done":
			fmt.Fprintln(out, "export:", e.OutputPath)
		}
	}
}
