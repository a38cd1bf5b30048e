package builtin_test

import (
	"context"
	"fmt"
	"log"

	"palabre/engine/driver"
	"palabre/engine/driver/builtin"
)

// A Config has the keys of an agent in palabre's config file.
func ExampleRegistry() {
	agent, err := builtin.Registry().Open(driver.Config{Name: "stand-in", Type: "script", Replies: []string{"A scripted reply."}})
	if err != nil {
		log.Fatal(err)
	}
	reply, err := agent.Ask(context.Background(), driver.Request{Prompt: "Tabs or spaces?"})
	fmt.Println(reply.Text, err)
	// Output: A scripted reply. <nil>
}
