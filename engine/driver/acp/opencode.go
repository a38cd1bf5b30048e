package acp

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"palabre/engine/driver/internal/call"
	"palabre/engine/internal/proc"
)

// Over this protocol, OpenCode ends a reply that hit the length limit in the same way as a complete one.
// And when its model stops for a reason that OpenCode does not know, it retries forever.

var errRepeats = errors.New("the agent asks its model again and again")

// A repeatDetector counts consecutive messages with no tool call between them.
type repeatDetector struct {
	messageID string
	count     int
}

func (d *repeatDetector) observe(u update) error {
	// Compacting a conversation adds one message.
	const maxMessages = 2
	switch {
	case u.SessionUpdate == "tool_call":
		d.count = 0
	case u.MessageID != "" && u.MessageID != d.messageID:
		d.messageID = u.MessageID
		d.count++
	}
	if d.count > maxMessages {
		return errRepeats
	}
	return nil
}

// openCodeStopReason reads the stop reason from OpenCode's stored session. It returns "" when that fails.
func openCodeStopReason(ctx context.Context, c *call.Call, cmd proc.Command, id string) string {
	at := slices.Index(cmd.Args, "acp")
	if at < 0 {
		return ""
	}
	var stdout bytes.Buffer
	cmd.Args = slices.Concat(cmd.Args[:at], []string{"export", id})
	cmd.Stdin, cmd.Stdout, cmd.Stderr = nil, &stdout, nil
	cmd.Timeout = time.Minute
	// In the copy, OpenCode would run a plugin that it has just written.
	if c.Copy != nil {
		var err error
		if cmd.Dir, err = c.Scratch(); err != nil {
			return ""
		}
	}
	// The reply is already paid for, so check it even after a cancellation.
	_, _ = c.Run(context.WithoutCancel(ctx), cmd)
	messages := call.Decode[struct {
		Messages []struct{ Info struct{ Finish string } }
	}](stdout.Bytes()).Messages
	if len(messages) == 0 {
		return ""
	}
	return messages[len(messages)-1].Info.Finish
}
