package modetest

import (
	"io/fs"
	"slices"
	"strings"

	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
)

// This file scripts a workspace, which lives in memory.

// An edit gives a file its content, or removes it when that is nil.
type edit struct {
	path    string
	content *string
}

// The entries of `merges`.
const (
	mergeSucceeds = "merged"
	mergeClashes  = "conflict"
)

func (p *parser) needsWorkspace(n *source.Node, key string) {
	if n != nil && p.mode != nil && !p.mode.HasWorkspace() {
		p.Errorf(n.Pos, source.RuleBadTest, "mode %q has no workspace, so %s has no meaning", p.spec.Name, key)
	}
}

func (p *parser) workspace(n *source.Node) map[string]string {
	p.needsWorkspace(n, "workspace")
	files := map[string]string{}
	for _, file := range p.Entries(n, "workspace") {
		files[file.Key.Text] = p.String(file.Value, "a file's content")
	}
	return files
}

func (p *parser) edits(n *source.Node, ph *spec.Phase) (all []edit) {
	p.needsWorkspace(n, keyEdit)
	if n != nil && ph != nil && ph.Ask != nil && !ph.Ask.Writes() {
		p.Errorf(n.Pos, source.RuleBadTest, "phase %q does not allow edit, so its agent can change no file", ph.Name)
	}
	for _, file := range p.Entries(n, keyEdit) {
		if !fs.ValidPath(file.Key.Text) {
			p.Errorf(file.Key.Pos, source.RuleBadTest, "%q is no path from the top of the workspace; write one such as src/main.go", file.Key.Text)
		}
		e := edit{path: file.Key.Text}
		if !file.Value.IsNull() {
			e.content = new(p.String(file.Value, "a file's content"))
		}
		all = append(all, e)
	}
	return all
}

func (p *parser) merge(n *source.Node, _ *spec.Phase) answer {
	return answer{clashes: p.oneOf(n, "end of a merge", []string{mergeSucceeds, mergeClashes}) == mergeClashes}
}

func (tr *testRun) applyEdits(dir string, a answer) {
	for _, e := range a.edits {
		tr.workspace.Write(dir, e.path, e.content)
	}
}

// clashes answers for the merge under way. One that has no script succeeds.
func (tr *testRun) clashes() []string {
	if tr.scriptAt(selectorOf(tr.lastEntered)) != nil && tr.take(tr.lastEntered, spec.ActionMerge, message{}).clashes {
		return []string{"a scripted file"}
	}
	return nil
}

func (tr *testRun) checkChanged() {
	if tr.expect.changed == nil {
		return
	}
	want, got := slices.Sorted(slices.Values(words(tr.expect.changed))), tr.report.Work.Files
	if !slices.Equal(want, got) {
		tr.failf(tr.expect.changed.Pos, "the changed files differ %s", difference(strings.Join(want, "\n"), strings.Join(got, "\n")))
	}
}
