package driver_test

import (
	"context"
	"fmt"
	"strings"

	"palabre/engine/driver"
)

// shouter is a driver of one's own. A real one would call a model.
type shouter struct{}

func (shouter) Ask(_ context.Context, req driver.Request) (driver.Reply, error) {
	if req.Prompt == "" {
		// The kind decides whether the engine may retry, and is what a mode's onError sees.
		return driver.Reply{}, &driver.Error{Kind: driver.KindEmptyOutput, Message: "there was nothing to repeat"}
	}
	req.Report(driver.Progress{Activity: "Repeating"})
	return driver.Reply{Text: strings.ToUpper(req.Prompt)}, nil
}

func ExampleDriver() {
	var agent driver.Driver = shouter{}
	reply, _ := agent.Ask(context.Background(), driver.Request{Prompt: "hello", OnProgress: func(p driver.Progress) { fmt.Println(p.Activity) }})
	fmt.Println(reply.Text)
	// Output:
	// Repeating
	// HELLO
}
