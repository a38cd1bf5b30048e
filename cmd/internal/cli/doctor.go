package cli

import (
	"context"
	"io"

	"palabre/cmd/internal/doctor"
)

type doctorCmd struct{}

func (doctorCmd) Run(ctx context.Context, a *app) (err error) {
	report := doctor.Examine(ctx, a.Project, a.Plain || a.Renderer == "plain")
	if a.JSON {
		err = a.PrintJSON(report)
	} else {
		_, err = io.WriteString(a.Out, report.Output)
	}
	if err == nil && !report.OK {
		return exitCode(1)
	}
	return err
}
