package modetest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"palabre/engine"
	"palabre/engine/internal/jsonval"
	"palabre/engine/internal/source"
	"palabre/engine/internal/spec"
	"palabre/engine/journal"
)

// FromRun writes a test file that repeats a stored run. It returns only a file that passes against the mode as it is now.
func FromRun(ctx context.Context, loader engine.Loader, j *journal.Journal) ([]byte, error) {
	report, err := engine.Inspect(j, time.Now())
	if err != nil {
		return nil, err
	}
	if report.Status == journal.Running || report.Status == journal.Cancelled {
		return nil, errors.New("the run stopped midway, so there is no ending to expect; resume it first")
	}
	effects := standing(withUnsent(report.Effects, j.Records()), j.Records())
	edits := recordedEdits(j.Records())
	recordings := []recording{{report, effects, edits}}
	// After a kill, nothing tells an attempt that a resume made from one that the phase allowed.
	if fewer := withoutOvercomeFailures(effects); len(fewer) < len(effects) {
		recordings = append(recordings, recording{report, fewer, edits})
	}
	// Most runs need little to be repeated, and a result that holds a time or a path cannot be.
	for _, try := range []detail{{result: true}, {result: true, surroundings: true}, {}, {surroundings: true}} {
		for _, r := range recordings {
			var file []byte
			if file, err = r.write(modeRef(loader, report.Plan.Mode()), try); err != nil {
				return nil, err
			}
			if err = passes(ctx, loader, file); err == nil {
				return file, nil
			}
		}
	}
	return nil, fmt.Errorf("the run cannot be repeated as a test; its mode may have changed since, or it depends on the clock, a stop or a resume:\n%w", err)
}

func passes(ctx context.Context, loader engine.Loader, file []byte) error {
	if len(file) > source.MaxFileBytes {
		return fmt.Errorf("its replies make a file of more than %d MiB", source.MaxFileBytes>>20)
	}
	suite, diagnostics := load(loader, source.NewFile("recorded.test.yaml", string(file)), "")
	if suite == nil {
		return errors.New(diagnostics.String())
	}
	for _, result := range suite.Run(ctx) {
		if result.Problems != nil {
			return errors.New(result.Problems[0].Message)
		}
	}
	return ctx.Err()
}

// modeRef is a name where one finds the mode, and otherwise a full path, since the file may be saved anywhere.
func modeRef(loader engine.Loader, mode *engine.Mode) string {
	absolute := func(path string) string {
		path, _ = filepath.Abs(path) // without a working directory the mode will not be found, which is reported
		return path
	}
	name, _, _ := strings.Cut(filepath.Base(strings.TrimPrefix(mode.Path(), engine.BuiltinPrefix)), ".")
	found, err := modeFiles{find: loader.Find}.Find(name)
	if err == nil && absolute(found) == absolute(mode.Path()) || strings.HasPrefix(mode.Path(), engine.BuiltinPrefix) {
		return name
	}
	return absolute(mode.Path())
}

type recording struct {
	*engine.Report
	effects []*engine.Effect
	edits   editScript
}

// A detail says how much of a run goes into its test. The surroundings are its files, usage, budget, pauses and other agents.
type detail struct{ result, surroundings bool }

type recordedTest struct {
	Name      string              `yaml:"name"`
	Inputs    map[string]any      `yaml:"inputs,omitempty"`
	Seats     map[string][]any    `yaml:"seats,omitempty"`
	Agents    map[string]string   `yaml:"agents,omitempty"`
	Files     map[string]string   `yaml:"files,omitempty"`
	Language  string              `yaml:"language,omitempty"`
	Budget    map[string]any      `yaml:"budget,omitempty"`
	Uncertain engine.Decision     `yaml:"uncertain,omitempty"`
	Workspace map[string]string   `yaml:"workspace,omitempty"`
	Replies   map[string][]any    `yaml:"replies,omitempty"`
	Programs  map[string][]any    `yaml:"programs,omitempty"`
	Relays    map[string][]any    `yaml:"relays,omitempty"`
	Merges    map[string][]string `yaml:"merges,omitempty"`
	Commands  []any               `yaml:"commands,omitempty"`
	Expect    struct {
		Path     []string `yaml:"path,flow"`
		Failure  string   `yaml:"failure,omitempty"`
		ExitCode int      `yaml:"exitCode"`
		Result   any      `yaml:"result,omitempty"`
	} `yaml:"expect"`
}

func (r recording) write(mode string, d detail) ([]byte, error) {
	t := r.setup(d)
	r.script(t, d)
	t.Expect.Path, t.Expect.ExitCode = r.Path, r.ExitCode
	if r.Failure != nil {
		t.Expect.Failure = string(r.Failure.Kind)
	}
	out := bytes.NewBufferString("# Scripted from a stored run. Read the replies before you share it.\n")
	if d.result {
		t.Expect.Result = r.Result
	} else {
		out.WriteString("# The result is left out, since it would not be the same again.\n")
	}
	if spec.IsPath(mode) {
		out.WriteString("# Saved beside its mode, this file needs only the mode's file name.\n")
	}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Mode  string
		Tests []*recordedTest
	}{mode, []*recordedTest{t}})
	return out.Bytes(), errors.Join(err, encoder.Close())
}

func (r recording) setup(d detail) *recordedTest {
	setup, mode := r.Plan.Setup(), r.Plan.Mode()
	t := &recordedTest{
		Name: strings.TrimSpace("repeats the run " + setup.Session.ID), Inputs: setup.Inputs,
		Seats: map[string][]any{}, Agents: map[string]string{}, Files: map[string]string{}, Budget: map[string]any{},
	}
	if setup.Session.Language != "en" {
		t.Language = setup.Session.Language
	}
	for _, seat := range mode.Seats() {
		for _, agent := range setup.Seats[seat.Name] {
			var pick any = agent.Name
			if agent.Model != "" || d.surroundings {
				pick = withoutZeros(map[string]any{"agent": agent.Name, "model": agent.Model, "role": agent.Role})
			}
			if seat.MemberOf == "" {
				t.Seats[seat.Name] = append(t.Seats[seat.Name], pick)
			}
		}
	}
	if d.surroundings {
		for _, agent := range r.Plan.Setup().Known {
			t.Agents[agent.Name] = cmp.Or(agent.Role, defaultRole)
		}
		for _, file := range setup.Files {
			t.Files[file.Path] = file.Content
		}
		t.Budget = withoutZeros(map[string]any{"calls": setup.Budget.Calls, "tokens": setup.Budget.Tokens, "cost": setup.Budget.Cost})
	}
	return t
}

func (r recording) script(t *recordedTest, d detail) {
	t.Replies, t.Programs, t.Relays = map[string][]any{}, map[string][]any{}, map[string][]any{}
	t.Merges, t.Workspace = map[string][]string{}, r.edits.start
	clock := r.Plan.Setup().Session.StartedAt
	for _, effect := range r.effects {
		name := scriptName(effect.Key)
		if effect.Failure != nil && effect.Failure.Kind == engine.KindUncertain {
			t.Uncertain = engine.DecisionFail
		}
		switch effect.Action {
		case spec.ActionAsk:
			t.Replies[name] = append(t.Replies[name], recordedReply(effect, d, r.edits.byEffect[effect.Key]))
		case spec.ActionRun:
			t.Programs[name] = append(t.Programs[name], withEdits(recordedProgram(effect), r.edits.byEffect[effect.Key]))
		case spec.ActionMerge:
			ending := mergeSucceeds
			if effect.Failure != nil {
				ending = mergeClashes
			}
			t.Merges[name] = append(t.Merges[name], ending)
		case spec.ActionRelay:
			t.Relays[name] = append(t.Relays[name], plain(effect.Relay))
		case spec.ActionWait:
			if pause := effect.EndedAt.Sub(clock).Truncate(time.Second); d.surroundings && pause > 0 {
				t.Commands = append(t.Commands, map[string]string{keyWait: pause.String()})
				clock = clock.Add(pause)
			}
			fields := map[string]any{"type": effect.Command.Name}
			maps.Copy(fields, effect.Command.Fields)
			t.Commands = append(t.Commands, fields)
		}
	}
}

// scriptName gives each item a script of its own, which serves all the visits to its fork.
func scriptName(key engine.Key) string {
	steps := strings.Split(key.Place(), "/")
	for i, step := range steps {
		if name, rest, revisited := strings.Cut(step, "#"); revisited {
			steps[i] = name + strings.TrimLeft(rest, "0123456789")
		}
	}
	return strings.Join(steps, "/")
}

func recordedReply(effect *engine.Effect, d detail, edits map[string]*string) any {
	var reply any = effect.Text
	if output, _ := jsonval.Decode(effect.Output); effect.Failure == nil && isPlainObject(output) {
		reply = output
	} else if effect.Trailer != nil {
		reply = effect.Text + "\n" + string(effect.Trailer)
	}
	fields := recordedFailure(effect)
	if fields == nil {
		fields = map[string]any{keyReply: reply}
	}
	if effect.Cut != "" {
		fields[keyCut] = effect.Cut
	}
	if d.surroundings && effect.Usage != nil {
		fields[keyUsage] = plain(effect.Usage)
	}
	if len(withEdits(fields, edits)) == 1 {
		return reply
	}
	return fields
}

func recordedProgram(effect *engine.Effect) map[string]any {
	if failure := recordedFailure(effect); failure != nil {
		return failure
	}
	return withoutZeros(plain(effect.Program).(map[string]any))
}

// recordedFailure is nil for an output that the engine refused too, since its text will be refused again.
func recordedFailure(effect *engine.Effect) map[string]any {
	failure := effect.Failure
	if failure == nil || failure.Kind == engine.KindInvalidOutput && (effect.Program != nil || failure.Details.Raw != nil) {
		return nil
	}
	return map[string]any{keyFail: string(failure.Kind), keyMessage: failure.Message}
}

func isPlainObject(value any) bool {
	fields, isObject := value.(map[string]any)
	return isObject && !slices.ContainsFunc(slices.Collect(maps.Keys(fields)), func(key string) bool { return strings.HasPrefix(key, "$") })
}

func withoutZeros(fields map[string]any) map[string]any {
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == "" || value == 0 || value == 0.0 })
	return fields
}
