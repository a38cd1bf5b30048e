package terminal

import (
	"io"
	"os"
	"regexp"
	"sync"
)

// WithoutWorkflowCommands returns a terminal on which no text can pass for a command to GitHub Actions, whose runner reads
// those from both streams. Anywhere else it returns t.
func (t Terminal) WithoutWorkflowCommands() Terminal {
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		t.Out, t.Err = defuser{t.Out}, defuser{t.Err}
	}
	return t
}

// A defuser puts a space inside each mark that opens a command: :: at the start of a line, and ##[ anywhere.
type defuser struct{ w io.Writer }

var commandMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^([\s\p{Z}\p{Cf}]*:)(:)|(##)(\[)`) })

func (d defuser) Write(p []byte) (int, error) {
	if _, err := d.w.Write(commandMark().ReplaceAll(p, []byte("$1$3 $2$4"))); err != nil {
		return 0, err
	}
	return len(p), nil
}
