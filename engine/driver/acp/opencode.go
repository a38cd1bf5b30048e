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

// Over this protocol, OpenCode ends a reply that reached the length limit as it does a whole one.
// And when its model stops for a reason that it does not know, it asks again without end.

var errRepeats = errors.New("the agent asks its model again and again")

// A repeatWatch counts the messages in a row that no tool call explains.
type repeatWatch struct {
	messageID string
	count     int
}

func (w *repeatWatch) see(u update) error {
	// Compacting a conversation takes one of its own.
	const most = 2
	switch {
	case u.SessionUpdate == "tool_call":
		w.count = 0
	case u.MessageID != "" && u.MessageID != w.messageID:
		w.messageID = u.MessageID
		w.count++
	}
	if w.count > most {
		return errRepeats
	}
	return nil
}

// openCodeStopReason asks OpenCode for the stored session. It is "" when that cannot be had.
func openCodeStopReason(ctx context.Context, c *call.Call, cmd proc.Command, id string) string {
	at := slices.Index(cmd.Args, "acp")
	if at < 0 {
		return ""
	}
	var stdout bytes.Buffer
	cmd.Args, cmd.Stdin, cmd.Stdout, cmd.Stderr = slices.Concat(cmd.Args[:at], []string{"export", id}), nil, &stdout, nil
	cmd.Timeout = time.Minute
	// The reply is paid for, so a cancellation does not keep it from being judged.
	_, _ = c.Run(context.WithoutCancel(ctx), cmd)
	messages := call.Decode[struct {
		Messages []struct{ Info struct{ Finish string } }
	}](stdout.Bytes()).Messages
	if len(messages) == 0 {
		return ""
	}
	return messages[len(messages)-1].Info.Finish
}
