package mcp

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"palabre/engine"
)

func TestASilentAgentStillMakesProgressUntilTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent []string
		c := &console{notify: func(progress int, message string) { sent = append(sent, fmt.Sprint(progress, " ", message)) }}
		c.Step(engine.Step{Kind: engine.CallStarted, Key: engine.Key{Phase: "draft"}, Agent: "slow"})
		time.Sleep(2*heartbeat + time.Second)
		c.Close()
		time.Sleep(2 * heartbeat)
		if want := []string{"1 draft: asking slow", "2 draft: asking slow", "3 draft: asking slow"}; !slices.Equal(sent, want) {
			t.Errorf("got %q", sent)
		}
	})
}
