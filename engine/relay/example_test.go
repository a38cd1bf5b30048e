package relay_test

import (
	"fmt"

	"palabre/engine/relay"
)

func ExampleParseRef() {
	ref, err := relay.ParseRef("codex:11111111-1111-4111-8111-111111111111")
	fmt.Println(ref.Agent, ref.Session, err)
	// Output: codex 11111111-1111-4111-8111-111111111111 <nil>
}
