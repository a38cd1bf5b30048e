package text_test

import (
	"fmt"

	"palabre/engine/text"
)

func ExampleClean() {
	fmt.Printf("%q\n", text.Clean("\x1b[31mred\x1b[0m\r\nnext"))
	// Output: "red\nnext"
}

// Decode reads a file as people save it: here, UTF-16 with a byte order mark.
func ExampleDecode() {
	fmt.Println(text.Decode([]byte("\xff\xfed\x00\xe9\x00j\x00\xe0\x00")))
	// Output: déjà <nil>
}

func ExampleCommandLine() {
	fmt.Println(text.CommandLine([]string{"git", "commit", "-m", "Add a cache"}))
	// Output: git commit -m 'Add a cache'
}
