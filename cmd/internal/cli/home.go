package cli

import (
	"context"
	"errors"
)

// wantsHome reports whether a command line that says nothing about a run asks for the home screen.
func (a *app) wantsHome() bool {
	return a.interactive() && a.flags.Renderer == "" && !a.flags.JSON && !a.flags.Plain
}

func (a *app) openHome(context.Context) error {
	return errors.New(`give a subject, as in: palabre "Should we add a cache?"`)
}
