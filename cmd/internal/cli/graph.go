package cli

import (
	"io"

	"palabre/cmd/internal/draw"
	"palabre/engine"
)

type graphCmd struct {
	Mode   string `arg:"" help:"The name or the file of a mode."`
	Format string `enum:"text,mermaid,dot" default:"text" help:"What to write: text, mermaid or dot."`
}

func (c graphCmd) Run(a *app) error {
	mode, _, err := a.Catalog().Mode(c.Mode)
	if err != nil {
		return err
	}
	format := map[string]func(*engine.Graph) string{"text": draw.Text, "mermaid": draw.Mermaid, "dot": draw.DOT}[c.Format]
	_, err = io.WriteString(a.Out, format(mode.Graph()))
	return err
}
