package schemas_test

import (
	"fmt"

	"palabre/schemas"
)

// A client can check each line of `palabre --json` against the schema that palabre itself uses.
func ExampleValidate() {
	fmt.Println(schemas.Validate("event", []byte(`{"v":1,"type":"notice","message":"Stored."}`)) == nil)
	fmt.Println(schemas.Validate("event", []byte(`{"v":1,"type":"notice"}`)) == nil)
	// Output:
	// true
	// false
}
