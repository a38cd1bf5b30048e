package cmdline

import (
	"io"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/alecthomas/kong"

	"palabre/cmd/internal/project"
)

// testGrammar has a later command, apply, and the later flags --format and -q.
type testGrammar struct {
	JSON bool `name:"json"`
	Run  struct {
		Words  []string `arg:"" optional:""`
		Mode   string
		Files  List
		Format string `later:""`
		Quiet  bool   `later:"" short:"q"`
	} `cmd:"" mode:""`
	Apply struct {
		ID string `arg:""`
	} `cmd:""`
	Relay struct {
		Send struct {
			Words []string `arg:"" optional:""`
			To    string
		} `cmd:"" default:"withargs" strict:""`
		List struct{} `cmd:"" strict:""`
	} `cmd:"" strict:""`
}

func TestEachArgumentGetsOneMeaning(t *testing.T) {
	dir := t.TempDir()
	own := "{version: 1, name: apply, inputs: {format: {type: boolean}, q: {type: integer}}, start: a, phases: {a: {end: success}}}"
	if err := os.CopyFS(dir, fstest.MapFS{".palabre/modes/apply.yaml": {Data: []byte(own)}}); err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string]string{
		"--turns 6 debate why":                  "debate --turns=6 -- why",
		"--no-summary codex-claude why -t2":     "run --no-summary --turns=2 -- why",
		"why --agents a b --mode ask":           "run --agents=a --agents=b --mode=ask -- why",
		"run --files a b --json -- -x":          "run --files=a --files=b --json -- -x",
		"--format text -q debate why":           "debate --format=text --quiet -- why",
		"debate -qt 3 why":                      "debate --quiet --turns=3 -- why",
		"debate -qt3 why":                       "debate --quiet --turns=3 -- why",
		"debate why -qt":                        "-t: it needs a value; one that starts with - is written after =",
		"debate --builtin:format text":          "debate --format=text --",
		"--format apply why -q 3":               "apply --format --q=3 -- why",
		"apply --builtin:format text --quiet x": "apply --builtin:format=text --quiet -- x",
		"--json builtin:apply id":               "apply --json -- id",
		"relay list --json":                     "relay list --json --",
		"relay list --to -x":                    "relay send --to=-x -- list",
		"relay hi --to=x":                       "--to cannot be written with =; put a space before its value",
		"relay hi --to a --to b":                "--to is given twice",
		"debate why --turns":                    "--turns: it needs a value; one that starts with - is written after =",
	} {
		parser := kong.Must(&testGrammar{})
		line := Reader{Model: parser.Model, Project: project.Project{Dir: dir}}.Read(Split(strings.Fields(typed)))
		got := strings.Join(line.ForKong(), " ")
		if line.Err != nil {
			got = line.Err.Error()
		} else if _, err := parser.Parse(line.ForKong()); err != nil {
			t.Errorf("%s: %v", typed, err)
		}
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", typed, got, want)
		}
	}
}

// Whatever is typed, kong selects the command that the reader has chosen.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"--turns 6 debate why", "debate -qt3 why -- -x", "--json builtin:apply id", "relay list --to -x", "help ask --files a b", "codex-claude --mode=ask"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, typed string) {
		// A path could name any file of this machine as the mode.
		if strings.ContainsAny(typed, `/\`) {
			t.Skip()
		}
		parser := kong.Must(&testGrammar{}, kong.Writers(io.Discard, io.Discard), kong.Exit(func(int) {}))
		line := Reader{Model: parser.Model, Project: project.Project{Dir: dir}}.Read(Split(strings.Fields(typed)))
		if line.Err != nil || line.Command == nil {
			return
		}
		if parsed, err := parser.Parse(line.ForKong()); err == nil && parsed.Selected() != line.Command {
			t.Errorf("%q is read as %s, and kong selects %s", typed, line.Command.Name, parsed.Command())
		}
	})
}
