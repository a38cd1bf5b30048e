package modetest_test

import (
	"context"
	"fmt"
	"log"

	"palabre/engine"
	"palabre/engine/modetest"
)

// Run a mode's test file from Go.
func Example() {
	suite, diagnostics := modetest.Load(engine.Loader{}, "../../examples/refine/refine.test.yaml")
	if suite == nil {
		log.Fatal(diagnostics)
	}
	for _, result := range suite.Run(context.Background()) {
		fmt.Println(result.Name+":", len(result.Problems), "problems")
	}
	// Output:
	// shows the writer what to fix: 0 problems
	// asks again for a verdict that does not fit, and gives up after the last round: 0 problems
}
