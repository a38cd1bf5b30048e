package tui

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// A canvas redraws the bottom of the terminal, and prints above it.
//
// Between two draws the cursor rests on a blank line above the drawing. bubbletea's own renderer
// rests below and counts lines to get back, which leaves stale lines when a narrower window rewraps them.
type canvas struct {
	out           io.Writer
	width, height int
	drawn         []string
}

func newCanvas(out io.Writer) *canvas {
	c := &canvas{out: out}
	var columns, rows int
	if file, ok := out.(*os.File); ok {
		columns, rows, _ = term.GetSize(int(file.Fd()))
	}
	c.resize(columns, rows)
	return c
}

// usable leaves the last column free, where terminals disagree about wrapping.
func usable(columns int) int { return max(cmp.Or(columns, 80)-1, 1) }

func (c *canvas) resize(columns, rows int) {
	c.wipe()
	c.width, c.height = usable(columns), max(cmp.Or(rows, 24)-1, 1)
}

// wipe erases from the line below the cursor: from the top corner, some terminals would
// copy the drawing to the scrollback.
func (c *canvas) wipe() {
	if len(c.drawn) > 0 {
		c.write("\r\n" + ansi.EraseScreenBelow + ansi.CursorUp(1) + ansi.EraseEntireLine)
	}
	c.drawn = nil
}

// print adds lines to the scrollback. The drawing is gone until the next draw.
func (c *canvas) print(lines []string) {
	if len(lines) > 0 {
		c.wipe()
		c.write("\r" + strings.Join(lines, "\r\n") + "\r\n")
	}
}

func (c *canvas) draw(lines []string) {
	lines = lines[max(len(lines)-c.height, 0):]
	if len(lines) == 0 {
		c.wipe()
	}
	if slices.Equal(lines, c.drawn) {
		return
	}
	var b strings.Builder
	for i, line := range lines {
		b.WriteString("\r\n")
		if i >= len(c.drawn) || c.drawn[i] != line || i == len(lines)-1 {
			b.WriteString(ansi.Truncate(strings.TrimRight(line, " "), c.width, "") + ansi.EraseLineRight)
		}
	}
	c.write(b.String() + ansi.EraseScreenBelow + ansi.CursorUp(len(lines)) + "\r")
	c.drawn = lines
}

// write ignores errors: a run goes on, and is stored, when its terminal is gone.
func (c *canvas) write(s string) { _, _ = io.WriteString(c.out, s) }
