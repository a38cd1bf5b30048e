package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"palabre/engine"
	"palabre/modes"
)

const parentMode = `
inputs:
  tone: {type: [string, "null"], default: dry, flags: voice}
seats:
  a: {role: critic, description: The parent's.}
parts:
  note: from the parent
messages:
  hello: {en: Hello, fr: Bonjour}
start: one
phases:
  one: {ask: seats.a, prompt: "{{ parts.note }} {{ inputs.tone }} {{ t.hello }} {{ self.instruction[:8] }}", retry: 1, next: sub}
  sub: {call: inner, next: done}
  done: {end: success, result: "1"}
modes:
  inner:
    seats: {a: {}}
    start: two
    phases:
      two: {ask: seats.a, prompt: inner, next: done}
      done: {end: success}
`

func TestAChildChangesOnlyWhatItNames(t *testing.T) {
	const unchanged = "ann on from the parent dry Hello Press on|ann on inner"
	for name, c := range map[string]struct{ child, want string }{
		"nothing":         {"", unchanged},
		"an empty entry":  {"seats: {a: }\nphases:\n", unchanged},
		"a part":          {"parts: {note: mine}", "ann on mine dry Hello Press on|ann on inner"},
		"a role":          {"roles: {auditor: Attack it.}\nseats: {a: {role: auditor}}", "ann on from the parent dry Hello Attack i|ann on inner"},
		"a built-in role": {"roles: {critic: Be harsh.}", "ann on from the parent dry Hello Be harsh|ann on inner"},
		"a key removed":   {"seats: {a: {role: null}}", "ann on from the parent dry Hello Propose |ann on inner"},
		"a null default":  {"inputs: {tone: {default: null}}", "ann on from the parent  Hello Press on|ann on inner"},
		"one language":    {"messages: {hello: {en: Hi}}", "ann on from the parent dry Hi Press on|ann on inner"},
		"a private mode":  {"modes: {inner: {phases: {two: {prompt: mine}}}}", "ann on from the parent dry Hello Press on|ann on mine"},
		"a phase removed": {"phases: {one: {next: done}, sub: null}\nmodes: null", "ann on from the parent dry Hello Press on"},
		"another action":  {"phases: {one: {call: inner}}", "ann on inner|ann on inner"},
		"beyond an end":   {"phases: {done: {next: more}, more: {ask: seats.a, prompt: more, next: last}, last: {end: success}}", unchanged + "|ann on more"},
	} {
		t.Run(name, func(t *testing.T) {
			child := modeFrom(t, "child.yaml", "\nextends: parent.yaml\n"+c.child, "parent.yaml", parentMode)
			flat := modeFrom(t, "merged.yml", child.Merged())
			for _, mode := range []*engine.Mode{child, flat} {
				report, _ := played(t.Context(), t, planned(t, mode, engine.Options{}), nil, engine.Host{Ask: echo})
				var said []string
				for _, m := range report.Transcript {
					said = append(said, m.Text)
				}
				expect(t, "the replies", strings.Join(said, "|"), strings.TrimSpace(c.want))
				expect(t, "the name", mode.Name(), "child")
			}
		})
	}
}

func TestAChildsProgramIsNotIdempotentOnItsParentsWord(t *testing.T) {
	const parent = "\nstart: one\nphases: {one: {run: [make, test], idempotent: true, next: done}, done: {end: success}}"
	for child, want := range map[string]bool{"{timeout: 5}": true, "{run: [deploy]}": false, "{run: [make, lint], idempotent: true}": true} {
		mode := modeFrom(t, "child.yaml", "\nextends: parent.yaml\nphases: {one: "+child+"}", "parent.yaml", parent)
		expect(t, child, planned(t, mode, engine.Options{}).Programs()[0].Idempotent, want)
	}
}

func TestAMergedBuiltinLoadsAndMergesToItself(t *testing.T) {
	for _, name := range modes.Names() {
		merged := modeFrom(t, "child.yaml", "\nextends: "+name).Merged()
		again := modeFrom(t, "child.yaml", "\nextends: flat.yml", "flat.yml", merged).Merged()
		expect(t, name, again, merged)
	}
}

func TestFindingsPointIntoTheFileAtFault(t *testing.T) {
	const head = "version: 1\nname: m\n"
	const base = head + "seats: {a: {}}\nstart: one\nphases:\n" +
		"  one: {ask: seats.a, prompt: {file: one.md}, output: {$ref: '#/$defs/n', $defs: {n: {properties: {n: {type: integer}}, type: object}}}, next: done}\n" +
		"  done: {end: success, result: phases.one.output.n}\n"
	for name, c := range map[string]struct{ child, middle, prompt, want string }{
		"all are sound":              {},
		"the child's own text":       {child: "phases: {one: {prompt: '{{ nope }}'}}", want: "child.yaml:4"},
		"the parent's own text":      {prompt: "{{ nope }}", want: "lib/one.md:1"},
		"the child breaks the base":  {child: "phases: {one: {output: {type: string}}}", want: "child.yaml:3"},
		"the middle breaks the base": {middle: "phases: {one: {output: {type: string}}}", want: "middle.yaml:3"},
		"the child mends the middle": {middle: "phases: {one: {output: {type: string}}}", child: "phases: {done: {result: phases.one.output}}"},
		"a file outside the child's": {child: "phases: {one: {prompt: {file: ../one.md}}}", want: "child.yaml:4"},
		"a misspelt phase":           {child: "phases: {on3: {prompt: x}}", want: "child.yaml:4"},
		"a misspelt part":            {middle: "parts: {opening: x}", child: "parts: {openning: y}", want: "child.yaml:4"},
		"a misspelt key":             {child: "phases: {one: {promt: x}}", want: "child.yaml:4"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			for path, content := range map[string]string{
				"child.yaml": head + "extends: middle.yaml\n" + c.child, "middle.yaml": head + "extends: lib/base.yaml\n" + c.middle,
				"lib/base.yaml": base, "lib/one.md": c.prompt + " Go.",
			} {
				if err := os.MkdirAll("lib", 0o700); err != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
					t.Fatalf("cannot write %s", path)
				}
			}
			_, findings := engine.Loader{}.Mode("child.yaml")
			var places []string
			for _, finding := range findings {
				places = append(places, filepath.ToSlash(strings.Join(strings.SplitN(finding.String(), ":", 3)[:2], ":")))
			}
			expect(t, findings.String(), strings.Join(places, " "), c.want)
		})
	}
}
