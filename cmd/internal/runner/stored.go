package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"palabre/cmd/internal/contextfiles"
	"palabre/cmd/internal/legacy"
	"palabre/cmd/internal/sessions"
	"palabre/engine"
	"palabre/engine/journal"
)

// Stored is a stored run, replayed as far as it goes.
type Stored struct {
	*engine.Report
	ID string
	// Journal lives in memory when the run is one of Palabre's checkpoints.
	Journal *journal.Journal
	// warnings are about a checkpoint's files.
	warnings []engine.Event
}

// Read replays a stored run, which may be in use. It calls nothing and needs no approval. ref is as for sessions.Store.Resolve.
func (r Runner) Read(ctx context.Context, ref string) (Stored, error) {
	id, err := r.Sessions().Resolve(ref)
	if err != nil {
		return Stored{}, err
	}
	file, err := r.Sessions().Read(id)
	if err != nil {
		return Stored{}, err
	}
	stored, err := r.replay(ctx, id, file)
	if err == nil && file.Checkpoint != nil {
		stored.Status = file.Checkpoint.Status
	}
	return stored, err
}

// Delete removes a run that is not in use, and its workspace. report is nil for one that cannot be read.
// It returns the git branch that still holds its work, if one does.
func (r Runner) Delete(ctx context.Context, id string, report *engine.Report) (branch string, err error) {
	if err := r.Sessions().Delete(id); err != nil || report != nil && report.Work == nil {
		return "", err
	}
	if branch, err = r.Checkout().Forget(ctx, r.WorkspacesFolder(), id, report); err != nil {
		return "", fmt.Errorf("run %s is deleted, but not all of its workspace: %w", id, err)
	}
	return branch, nil
}

func (r Runner) replay(ctx context.Context, id string, file sessions.Run) (stored Stored, err error) {
	stored.Journal = file.Journal
	if file.Checkpoint != nil {
		stored, err = r.importCheckpoint(ctx, file.Checkpoint)
	}
	if err == nil {
		stored.Report, err = engine.Inspect(stored.Journal, r.Now())
	}
	if err != nil {
		return Stored{}, fmt.Errorf("run %s cannot be opened: %w", id, err)
	}
	stored.ID = id
	return stored, nil
}

// importCheckpoint turns one of Palabre's checkpoints into a journal. It held no file's text, so that is read now.
func (r Runner) importCheckpoint(ctx context.Context, checkpoint *legacy.Checkpoint) (stored Stored, err error) {
	r.ConfigPath, r.Language = cmp.Or(r.ConfigPath, checkpoint.Config.Path), checkpoint.Language
	cfg := r.PeekConfig() // it gives only names and limits here, and is approved before anything runs
	session, err := r.NewSession(checkpoint.CreatedAt.Local(), nil)
	if err != nil {
		return Stored{}, err
	}
	session.ID, session.Config = checkpoint.ID, checkpoint.Config.Path
	var paths []string
	hashes := map[string]string{}
	for _, file := range checkpoint.Context {
		paths = append(paths, file.Path)
		hashes[file.Path] = file.SHA256
	}
	loaded, err := contextfiles.Load(ctx, r.Dir, nil, paths, contextfiles.Limits(cfg.Context))
	if err != nil {
		return Stored{}, err
	}
	for _, warning := range loaded.Warnings() {
		stored.warnings = append(stored.warnings, engine.Warning(warning))
	}
	for _, file := range loaded.Files {
		if data, err := os.ReadFile(file.AbsolutePath); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != hashes[file.Path] {
			stored.warnings = append(stored.warnings, engine.Warning(file.Path+" has changed since the run began; the agents get it as it is now"))
		}
	}
	stored.Journal, err = checkpoint.Import(ctx, engine.Options{Agents: Agents(cfg.Agents), Files: filesOf(loaded), Session: session})
	return stored, err
}
