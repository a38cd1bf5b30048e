package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"palabre/engine/internal/workspace"
)

// This file is what a host sees of workspaces.

// Workspaces makes the private copies in which a run works. Get one from GitWorkspaces, ScratchWorkspaces or PreviewWorkspaces.
type Workspaces interface{ workspace.Provider }

// GitWorkspaces copies the git repository that holds Session.Dir. Each run gets a subfolder of folder,
// named after its Session.ID, which is required. folder must lie outside the repository.
func GitWorkspaces(folder string) Workspaces { return workspace.Git{Folder: folder} }

// ScratchWorkspaces is GitWorkspaces for runs that are too many to get a git branch each: the work of one is the ref palabre/<id>/main.
// New runs start from the commit base or, when that is empty, from the checkout as the first of them has found it.
func ScratchWorkspaces(folder, base string) Workspaces {
	return workspace.Git{Folder: folder, NoBranch: true, Base: &workspace.SharedBase{Commit: base}}
}

// PreviewWorkspaces makes no copy and runs no setup, for a Serial host that asks nobody. It serves one run, whose workspace seems to be at root.
func PreviewWorkspaces(root string) Workspaces {
	return workspace.NewMemory(filepath.Dir(root), filepath.Base(root), nil)
}

// A PlannedWorkspace is what each copy gets besides its commit.
type PlannedWorkspace struct {
	Copy  []string `json:"copy,omitempty"`
	Setup []string `json:"setup,omitempty"`
}

// Workspace returns nil for a mode that has none.
func (p *Plan) Workspace() *PlannedWorkspace {
	if !p.mode.HasWorkspace() {
		return nil
	}
	paths, setup, _ := p.workspaceWords() // checkConstants has passed them
	return &PlannedWorkspace{paths, setup}
}

func (p *Plan) checkWorkspace(ctx context.Context) error {
	planned := p.Workspace()
	if planned == nil {
		return nil
	}
	// A resumed run has its base, whatever has become of the checkout.
	if !p.restored {
		if err := workspace.Check(ctx, p.header.Session.Dir, planned.Copy); err != nil {
			return failf(KindSetupFailed, "%v", err)
		}
	}
	if planned.Setup == nil {
		return nil
	}
	return p.findCommand(planned.Setup, setupPhase)
}

// Work is what a run has changed in its workspace, or in the copy of one of its branches.
type Work struct {
	// Ref is its name in git. For the run itself that is usually a branch, and empty if the run has failed before its first step.
	Ref    string `json:"ref"`
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Files holds every path that differs from Base, from the top of the repository. Added and Removed are among them.
	Files   []string `json:"files,omitempty"`
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`
	// Diff is for reading: it leaves binary files out, and is cut after 1 MiB.
	Diff string `json:"diff,omitempty"`
	// Others is the work of the branches that have ended at another commit. After them come the edits that were undone, which have only a Ref.
	Others []Work `json:"others,omitempty"`
}

func (f *frame) work() *Work {
	if f.ws == nil {
		return nil
	}
	workOf := func(name string, state *snapshot) Work {
		return Work{
			Ref: f.ws.layout.Ref(f.ws.id, name), Base: f.ws.layout.Base, Commit: state.Commit,
			Files: state.Files, Added: state.Added, Removed: state.Removed, Diff: state.Diff,
		}
	}
	work := workOf(workspace.Main, f.state)
	if !f.hasBranch() {
		work.Ref = ""
	}
	for _, c := range f.ws.sortedCopies() {
		if c.changed && c.final.Commit != work.Commit {
			work.Others = append(work.Others, workOf(c.name, c.final))
		}
	}
	for _, ref := range f.ws.rescued {
		work.Others = append(work.Others, Work{Ref: ref})
	}
	return &work
}

// RefOf returns the whole name in git of the run's other work, given as a Ref or as the last part of one. For "" it is the run's own.
func (w *Work) RefOf(name string) string {
	if name == "" || name == workspace.Main {
		return w.Ref
	}
	return strings.TrimSuffix(w.Ref, "/"+workspace.Main) + "/" + path.Base(name)
}

// summary is the work without its diffs.
func (w Work) summary() Work {
	w.Diff, w.Others = "", slices.Clone(w.Others)
	for i := range w.Others {
		w.Others[i].Diff = ""
	}
	return w
}

// A Checkout is the user's working tree: the one that holds Dir.
type Checkout struct{ Dir string }

// workIn takes the Ref of one of the report's Others, or its last part, or "" for the run's own work.
func (c Checkout) workIn(report *Report, from string) (workspace.Work, error) {
	id := report.Plan.header.Session.ID
	switch {
	case report.Work == nil:
		return workspace.Work{}, fmt.Errorf("run %s has changed no file, since mode %q has no workspace", id, report.Plan.mode.Name())
	case report.Work.Base == "":
		return workspace.Work{}, fmt.Errorf("run %s was stopped before it had a workspace; resume it first", id)
	}
	return workspace.Work{Dir: c.Dir, ID: id, Base: report.Work.Base, Commit: report.Work.Commit, From: from}, nil
}

// WritePatch writes all that a run has changed, in a form that `git apply` takes.
// from is empty for the run's own work, or else the Ref of one of the others.
func (c Checkout) WritePatch(ctx context.Context, out io.Writer, report *Report, from string) error {
	work, err := c.workIn(report, from)
	if err != nil {
		return err
	}
	return work.WritePatch(ctx, out)
}

// Apply merges that work into the checkout's files, all or nothing, and returns those that it has changed. The index and HEAD stay as they are.
// A clash is a *Failure of KindConflict.
func (c Checkout) Apply(ctx context.Context, report *Report, from string) ([]string, error) {
	work, err := c.workIn(report, from)
	if err != nil {
		return nil, err
	}
	files, err := work.Apply(ctx)
	_, partial := errors.AsType[*workspace.PartialError](err)
	switch conflict, clashed := errors.AsType[*workspace.ConflictError](err); {
	case clashed:
		return nil, failf(KindConflict, "nothing was applied, since your checkout has changed too, and %v", conflict)
	case err != nil && !partial:
		return nil, fmt.Errorf("nothing was applied: %w", err)
	}
	return files, err
}

// Forget removes what GitWorkspaces(folder) keeps of a run: its copies and its refs. The run's branch stays if it holds any work,
// and is then returned. report is nil for a run that cannot be read.
func (c Checkout) Forget(ctx context.Context, folder, id string, report *Report) (branch string, err error) {
	base := ""
	if report != nil && report.Work != nil {
		base = report.Work.Base
	}
	stays, err := workspace.Git{Folder: folder}.Delete(ctx, c.Dir, id, base)
	if stays {
		branch = workspace.Branch(id)
	}
	return branch, err
}
