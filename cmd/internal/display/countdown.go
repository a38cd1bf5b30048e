package display

import (
	"fmt"
	"io"
	"time"

	"github.com/charmbracelet/x/ansi"

	"palabre/cmd/internal/render"
	"palabre/cmd/internal/terminal"
	"palabre/engine"
)

// A countdown shows on stderr how long a run still waits for a usage limit. The live view has its own.
type countdown struct {
	out io.Writer
	// redraws is set for a terminal, where one line is written over and over. A log gets a line now and then.
	redraws bool
	french  bool
	drawn   bool
	// logged holds, by agent, the time that was left at its latest line.
	logged map[string]time.Duration
}

const logEvery = 10 * time.Minute

func (c *countdown) show(step engine.Step) {
	line := terminal.Inline(step.Agent) + ": " + render.LimitWait(step.Left, c.french)
	if c.redraws {
		fmt.Fprint(c.out, "\r", line, ansi.EraseLineRight)
		c.drawn = true
		return
	}
	if before, known := c.logged[step.Agent]; !known || before-step.Left >= logEvery || step.Left > before+time.Second {
		c.logged[step.Agent] = step.Left
		fmt.Fprintln(c.out, line)
	}
}

// clear takes the line away before anything else is printed. It does nothing on nil.
func (c *countdown) clear() {
	if c != nil && c.drawn {
		fmt.Fprint(c.out, "\r", ansi.EraseLineRight)
		c.drawn = false
	}
}
