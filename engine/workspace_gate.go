package engine

import (
	"context"
	"strings"
)

// openCopiesAtGate brings the folders up to date for a person, and has what that person changes in them rescued.
// One that is not there is built only if the prompt names the workspace.
func (f *frame) openCopiesAtGate(ctx context.Context, prompt string) error {
	if f.ws == nil {
		return nil
	}
	if f.copy.at != "" || strings.Contains(prompt, f.ws.layout.Folder) {
		if err := f.enterCopy(ctx, stepDrops); err != nil {
			return err
		}
		f.leaveCopy(stepDrops)
	}
	for _, c := range f.ws.sortedCopies() {
		if c.at == "" {
			continue
		}
		if err := c.folder.Begin(true); err != nil {
			return workspaceFailure(ctx, err)
		}
	}
	return nil
}

// rescueAfterGate keeps what a person has changed meanwhile. It is no step, so the run does not go on from it.
func (f *frame) rescueAfterGate(ctx context.Context) error {
	if f.ws == nil {
		return nil
	}
	for _, c := range f.ws.sortedCopies() {
		if c.at == "" {
			continue
		}
		state, err := c.commit(ctx, f.commitMessage("a person"))
		if state != nil {
			err = f.rescue(ctx, f.key, state.Commit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
